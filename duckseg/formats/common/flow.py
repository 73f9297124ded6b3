"""Gathers the text of a marked-up file: single spaces, a line for each paragraph, and references."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from duckseg.formats.common.checks import check_length
from duckseg.text.document import Break, Span, Tokens
from duckseg.text.references import Reference, add_reference
from duckseg.text.tokenizer import tokenize

WORDS_AND_SPACES = re.compile(r"([^ \t\r\n]+)|[ \t\r\n]+")


class Flow:
    """A space, a line break or a label takes effect only once more text follows."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.length = 0
        self.references: list[Reference] = []
        self._gap = ""
        self._is_glued = False
        self._label: str | None = None

    def add(self, word: str) -> int:
        """Appends the characters as they are, and returns their offset."""
        gap = self._gap if self.parts else ""
        start = self.length + len(gap)
        self.parts.append(gap + word)
        self.length, self._gap, self._is_glued = start + len(word), "", False
        check_length(self.length)
        if self._label is not None:
            add_reference(self.references, start, self._label)
            self._label = None
        return start

    def write(self, text: str) -> None:
        """Appends text in which any run of white space is one space."""
        for match in WORDS_AND_SPACES.finditer(text):
            if match[1]:
                self.add(match[1])
            else:
                self.space()

    def space(self) -> None:
        if not self._is_glued:
            self._gap = self._gap or " "

    def glue(self) -> None:
        """The word goes on, whatever spaces lie on either side."""
        self._gap, self._is_glued = self._gap.strip(" "), True

    def end_line(self) -> None:
        self._gap = "\n"

    def refer(self, label: str) -> None:
        self._label = label

    def text(self) -> str:
        return "".join(self.parts)


def tokens_around(text: str, own: Iterable[Span], sentences: Mapping[int, Break] | None = None) -> Tokens:
    """The file's own tokens, and ours for the text between them.

    Sentences are found as in any text, unless the file gives the offsets where they begin.
    """
    ours = tokenize(text)
    spans: list[Span] = []
    position = 0
    for start, end in [*own, (len(text), len(text))]:
        if text[position:start].strip():
            spans += ((position + a, position + b) for a, b in tokenize(text[position:start]).spans())
        spans.append((start, end))
        position = end
    starts, ends = np.array(spans[:-1], np.int32).reshape(-1, 2).T
    breaks = np.zeros(len(starts) + 1, np.int8)
    if sentences:
        np.maximum.at(breaks, np.searchsorted(starts, list(sentences)), list(sentences.values()))
    else:
        np.maximum.at(breaks, np.searchsorted(starts, ours.starts), ours.breaks)
    breaks[0] = Break.PARAGRAPH
    return Tokens(starts.copy(), ends.copy(), breaks[:-1])
