"""A document that is a zip of XML files, such as an e-book, read within one limit for all its parts."""

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.archive import open_zip, unpacked
from duckseg.formats.limits import MAX_MARKUP_BYTES, MAX_TAGS, megabytes
from duckseg.messages import Message


class Parts:
    def __init__(self, data: bytes, kind: str) -> None:
        self._archive, self._kind = open_zip(data), kind
        self._entries = {entry.filename.lower(): entry for entry in self._archive.infolist()}
        self._size = self._tags = 0

    def get(self, path: str) -> bytes | None:
        entry = self._entries.get(path.lower())
        if entry is None:
            return None
        part = unpacked(self._archive, entry, MAX_MARKUP_BYTES)
        self._size, self._tags = self._size + len(part), self._tags + part.count(b"<")
        if self._size > MAX_MARKUP_BYTES or self._tags > MAX_TAGS:
            limit = f"{megabytes(MAX_MARKUP_BYTES)} or {MAX_TAGS:,} tags"
            raise TooLarge(
                Message(
                    "the {kind} unpacks to more than {limit}; split it, or save it as text",
                    kind=self._kind,
                    limit=limit,
                )
            )
        return part

    def __getitem__(self, path: str) -> bytes:
        part = self.get(path)
        if part is None:
            raise UserError(
                Message("the {kind} is damaged: it has no {path:.80}", kind=self._kind, path=path)
            )
        return part
