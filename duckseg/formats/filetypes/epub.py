"""An e-book: one document, with its pages in reading order and each one's heading as its reference."""

import posixpath
import re
from collections import Counter
from urllib.parse import unquote

from duckseg.errors import UserError
from duckseg.formats.common.flow import Flow
from duckseg.formats.common.markup import Markup, left_out_note
from duckseg.formats.common.package import Parts
from duckseg.formats.common.source import Results, Source, text_of
from duckseg.formats.filetypes.html import title_and_text
from duckseg.messages import Message

_EMPTY_TAG = re.compile(r"<(title|script|style|textarea|iframe)\b[^<>]{0,2000}/>")
"""Closed in XHTML, while an HTML parser would take the rest of the page for its content."""
_NOTE_LINK = re.compile(r"""<a\b[^<>#]{0,500}#[^<>]{0,500}>\[?\d{1,4}\]?</a>""")
"""A number that links to a note, or back from it. It would be glued to the word beside it."""
_HEADING = re.compile(r"<h[1-3]\b")
_LONGEST_HEADING = 2_000
_NOTE_MARKS = frozenset({"noteref", "pagebreak"})


def read(source: Source) -> Results:
    parts = Parts(source.data(), "e-book")
    roots = Markup(parts["META-INF/container.xml"]).root.find("rootfiles", "rootfile")
    path = roots[0].get("full-path") if roots else "content.opf"
    package, locked = Markup(parts[path]), _locked(parts)
    items = {item.get("id"): item for item in package.root.find("manifest", "item")}
    flow, left_out = Flow(), Counter[str]()
    for number, entry in enumerate(package.root.find("spine", "itemref"), 1):
        item = items.get(entry.get("idref"), entry)
        name = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.get("href"))))
        if name in locked:
            raise UserError(Message("the e-book is locked against copying (DRM)"))
        if "nav" in item.get("properties").split():
            left_out[Message("tables of contents")] += 1
        elif "html" not in item.get("media-type") or (data := parts.get(name)) is None:
            left_out[Message("pages that are missing or no text")] += 1
        else:
            _write(flow, _NOTE_LINK.sub("", _EMPTY_TAG.sub("", text_of(data))), number)
    title = next(map(package.text_in, package.root.find("metadata", "title")), "")
    document = source.document(flow.text(), title=title)
    document.references, document.notes = flow.references, left_out_note(left_out)
    yield document


def _locked(parts: Parts) -> set[str]:
    """Books without DRM may list their fonts here."""
    root = Markup(parts.get("META-INF/encryption.xml") or b"<none/>").root
    return {unquote(each.get("URI")) for each in root.find("EncryptedData", "CipherData", "CipherReference")}


def _write(flow: Flow, page: str, number: int) -> None:
    heading = _HEADING.search(page)
    html = page[heading.start() : heading.start() + _LONGEST_HEADING].partition("</h")[0] if heading else ""
    flow.refer(title_and_text(html, _NOTE_MARKS)[1] or str(number))
    if text := title_and_text(page, _NOTE_MARKS)[1]:
        flow.add(text)
        flow.end_line()
