"""One file as a reader meets it, and the way that a reader reports a fault and goes on."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from io import BufferedReader, StringIO
from typing import IO, cast

from charset_normalizer import from_bytes

from duckseg.errors import TooLarge, UserError
from duckseg.formats.limits import MAX_LINES, MAX_UPLOAD_BYTES, megabytes
from duckseg.messages import Message, about, message_of
from duckseg.text.document import Document

_SMALL_FILE = 65_536
_HEBREW_IN_UTF8 = re.compile(rb"(?:[\xd6\xd7][\x90-\xbf] ?){4}")
_CONTROL = re.compile(rb"[\x00-\x08]")
"""Binary data has these, and so has UTF-16."""
_ENDING = re.compile(r"\.(?:[A-Za-z][A-Za-z0-9]*|7z)\Z")


@dataclass(frozen=True)
class Problem:
    """Why a file, or a part of one, could not be read."""

    file: str
    cause: str

    @property
    def message(self) -> Message:
        return about(self.file, self.cause)

    def __str__(self) -> str:
        return str(self.message)


Results = Iterator[Document | Problem]


@dataclass
class Source:
    """An open file, its name, and which of its labels are wanted."""

    label: str
    """What messages call the file."""
    name: str
    """Its path within the corpus, with forward slashes. The folder is its category."""
    file: IO[bytes]
    gold: bool = False
    links: bool = False
    """With `gold`: a wiki page's links may stand in for it."""
    given_category: str = ""
    """What the user named for these files, in place of their folders."""
    note: str = ""
    """To tell the user, with the file's first document."""

    @cached_property
    def ending(self) -> str:
        """Empty for none. What follows the dot in "פרק 1.2" or "ד. כהן" is none."""
        match = _ENDING.search(self.name)
        return match[0].lower() if match else ""

    @property
    def id(self) -> str:
        """Its name without the ending."""
        return self.name[: len(self.name) - len(self.ending)]

    @property
    def category(self) -> str:
        return self.given_category or posixpath.dirname(self.name)

    def data(self, limit: int = MAX_UPLOAD_BYTES) -> bytes:
        """Its bytes. Raises TooLarge beyond the limit."""
        # `read` sets aside all that it is asked for, which costs more than reading a small file.
        data = self.file.read(min(_SMALL_FILE, limit + 1))
        data += self.file.read(limit + 1 - len(data)) if len(data) == _SMALL_FILE else b""
        if len(data) > limit:
            raise TooLarge(Message("the file is larger than {size}; split it", size=megabytes(limit)))
        return data

    def text(self, limit: int = MAX_UPLOAD_BYTES) -> str:
        return text_of(self.data(limit))

    def beginning(self) -> bytes:
        """Its first few thousand bytes, which are left to be read."""
        if not self.file.seekable():
            return cast(BufferedReader, self.file).peek(_SMALL_FILE)
        position, data = self.file.tell(), self.file.read(_SMALL_FILE)
        self.file.seek(position)
        return data

    def lines(self) -> StringIO:
        return lines_of(self.text())

    def document(
        self, text: str, id: str = "", title: str = "", category: str = "", date: str = ""
    ) -> Document:
        """A document of this file, which lends its name and folder where the document has none."""
        title = title or id or posixpath.basename(self.id)
        return Document(id or self.id, text, title, category or self.category, date)

    def problem(self, cause: object) -> Problem:
        return Problem(self.label, message_of(cause))


def text_of(data: bytes) -> str:
    _refuse_damaged_utf8(data)
    return decoded(data)


def lines_of(text: str) -> StringIO:
    """The text's lines, each ending in a plain line feed whatever the file has."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise TooLarge(Message("the file has more than {most:,} lines; split it", most=MAX_LINES))
    return StringIO(text, newline=None)


def _refuse_damaged_utf8(data: bytes) -> None:
    """It would otherwise be called binary, or pass as nonsense in an older encoding."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        if _HEBREW_IN_UTF8.search(data):
            line = data.count(b"\n", 0, error.start) + 1
            is_cut = error.reason == "unexpected end of data"
            fault = (
                Message("ends in the middle of a character")
                if is_cut
                else Message("has bytes that are not UTF-8")
            )
            raise UserError(
                Message(
                    "this UTF-8 file is damaged: line {line} {fault}; mend that line, and save it as UTF-8",
                    line=line,
                    fault=fault,
                )
            ) from None


def decoded(data: bytes) -> str:
    """Text from UTF-8, UTF-16 or a legacy Hebrew encoding."""
    # The detector weighs how the text looks, and may prefer cp862 for UTF-8 with little Hebrew.
    if not _CONTROL.search(data):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    # A table that mixes Hebrew with Latin codes and bars looks too messy for the default of 0.2.
    encodings, most_mess = ["utf_8", "utf_16", "cp1255", "cp862"], 0.2 if _CONTROL.search(data) else 0.5
    match = from_bytes(data, cp_isolation=encodings, threshold=most_mess).best()
    if match is None:
        raise UserError(
            Message("this is binary data, or text in an encoding that is not Hebrew; save it as UTF-8")
        )
    return str(match)
