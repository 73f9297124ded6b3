"""A MediaWiki XML export, streamed: the latest revision of each page of prose."""

import re
from typing import IO

import mwxml

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.source import Results, Source
from duckseg.formats.filetypes.wiki.wikitext import page_document
from duckseg.formats.limits import MAX_REVISION_BYTES, megabytes
from duckseg.messages import Message

# Files, interface messages, templates, categories and modules.
_NAMESPACES_WITHOUT_PROSE = {6, 8, 10, 14, 828}
# Nothing else may come before the root, so no entities can be defined.
_START = re.compile(
    rb"[\s\xef\xbb\xbf\xfe\xff]*+(?>(?:<\?xml[^>]*+>\s*+|<!--(?>(?:(?!--).)*)-->\s*+)*)<mediawiki", re.DOTALL
)


def read(source: Source) -> Results:
    stream = _Metered(source.file)
    is_empty = True
    for page in mwxml.Dump.from_file(stream).pages:
        latest = None
        for revision in page:
            stream.unused = 0
            if latest is None or revision.timestamp is None or revision.timestamp >= latest.timestamp:
                latest = revision
        if page.redirect or page.namespace in _NAMESPACES_WITHOUT_PROSE or not latest or not latest.text:
            continue
        is_empty = False
        try:
            document = page_document(source, latest.text, page.title)
        except UserError as error:
            yield source.problem(Message("page {title!r:.80}: {error}", title=page.title, error=error))
        else:
            document.date = latest.timestamp.strftime("%Y-%m-%d") if latest.timestamp else ""
            yield document
    if is_empty:
        raise UserError(Message("the export has no articles, only redirects, templates or empty pages"))


class _Metered:
    """Stops the XML parser from gathering one endless element."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._has_begun = file, False
        self.unused = 0
        """The bytes read since a revision was last taken."""

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        if not self._has_begun and not data:
            raise UserError(Message("the file is empty"))
        if not self._has_begun and not _START.match(data.replace(b"\0", b"")):
            raise UserError(
                Message("this is not a MediaWiki export, TEI or OSIS; save other XML as text or HTML")
            )
        self._has_begun = True
        self.unused += len(data)
        if self.unused > MAX_REVISION_BYTES:
            raise TooLarge(Message("a page is larger than {size}", size=megabytes(MAX_REVISION_BYTES)))
        return data
