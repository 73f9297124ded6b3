"""Word (.docx), through HTML: body, tables, text boxes and notes, with tracked changes accepted."""

import re
from io import BytesIO
from zipfile import ZipFile

import mammoth

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.archive import open_zip, unpacked
from duckseg.formats.common.source import Results, Source
from duckseg.formats.filetypes.html import title_and_text
from duckseg.formats.limits import MAX_MARKUP_BYTES, MAX_TAGS, megabytes

_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_MEDIA = re.compile(r".*\.(png|jpe?g|gif|tiff?|bmp|emf|wmf|wdp|bin|odttf)", re.IGNORECASE)
_LINK_BACK_FROM_NOTE = re.compile(r'<a href="#(?:foot|end)note-ref-\d+">↑</a>')


def read(source: Source) -> Results:
    data = source.data()
    if data.startswith(_OLD_OFFICE_SIGNATURE):
        raise UserError("this is an old .doc or has a password; save it from Word as a .docx without one")
    result = mammoth.convert_to_html(
        _without_media(data), convert_image=lambda image: [], include_embedded_style_map=False
    )
    yield source.document(title_and_text(_LINK_BACK_FROM_NOTE.sub("", result.value))[1])


def _without_media(data: bytes) -> BytesIO:
    """A copy with only parts that were measured, since mammoth builds a tree of whatever it is pointed to."""
    archive, copy, size, tags = open_zip(data), BytesIO(), 0, 0
    with ZipFile(copy, "w") as parts:
        for entry in {entry.filename: entry for entry in archive.infolist()}.values():
            if _MEDIA.fullmatch(entry.filename):
                continue
            part = unpacked(archive, entry, MAX_MARKUP_BYTES)
            size, tags = size + len(part), tags + part.count(b"<")
            if size > MAX_MARKUP_BYTES or tags > MAX_TAGS:
                limit = f"{megabytes(MAX_MARKUP_BYTES)} or {MAX_TAGS:,} tags"
                raise TooLarge(f"the Word file unpacks to more than {limit}; split it, or save it as text")
            if b"<!ENTITY" in part.replace(b"\0", b""):
                raise UserError("the Word file defines XML entities, which Word never writes")
            parts.writestr(entry.filename, part)
    return copy
