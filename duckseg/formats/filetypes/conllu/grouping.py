"""Finds the written tokens of a sentence that lists its words with no range lines, as some parsers do."""

from collections.abc import Sequence

from duckseg.formats.filetypes.conllu import misc
from duckseg.formats.filetypes.conllu.projection import project
from duckseg.formats.filetypes.conllu.rows import FORM, ID, MISC, Row, is_word, token_row
from duckseg.text.tokenizer import tokenize

_MOST_WORDS = 8
"""In one token. ובביתם is five in the Hebrew Treebank."""


def text_by_spacing(tokens: Sequence[list[Row]]) -> str:
    """What `SpaceAfter` says of the sentence's text."""
    rows = map(token_row, tokens)
    return "".join(row[FORM] + " " * (not misc.has(row[MISC], "SpaceAfter=No")) for row in rows)


def grouped(tokens: Sequence[list[Row]], text: str) -> list[list[Row]] | None:
    """The same rows, with a range over the words of each token. None if they do not spell the text."""
    alignment = _Alignment([token_row(rows)[FORM] for rows in tokens], text)
    found, first, start = [], 0, 0
    while first < len(tokens):
        start = alignment.after_space(start)
        step = alignment.spelled(first, start) or alignment.unspelled(first, start)
        if step is None:
            return None
        last, end = step
        found.append(_with_range(tokens[first:last], text[start:end]))
        first, start = last, end
    return None if text[start:].strip() else found


def _with_range(tokens: Sequence[list[Row]], form: str) -> list[Row]:
    if len(tokens) == 1:
        return tokens[0]
    rows = [row for each in tokens for row in each]
    words = list(filter(is_word, rows))
    spacing = [entry for entry in words[-1][MISC].split("|") if entry.startswith("Space")]
    whole = [f"{words[0][ID]}-{words[-1][ID]}", form, *"_______", "|".join(spacing) or "_"]
    rows.insert(rows.index(words[0]), whole)
    return rows


class _Alignment:
    """A step takes the words from `first` and the text from `start`, and says where each goes on."""

    def __init__(self, words: list[str], text: str) -> None:
        self.words, self.text = words, text
        tokens = tokenize(text)
        self._ends = tokens.ends
        self._inside = bytearray(len(text) + 1)
        for start, end in tokens.spans():
            self._inside[start + 1 : end] = b"\1" * (end - start - 1)

    def after_space(self, offset: int) -> int:
        while offset < len(self.text) and self.text[offset].isspace():
            offset += 1
        return offset

    def spelled(self, first: int, start: int) -> tuple[int, int] | None:
        """The fewest words that spell the text up to the end of a token."""
        end = start
        for last in self._lasts(first):
            if not self.text.startswith(self.words[last - 1], end):
                return None
            end += len(self.words[last - 1])
            if not self._inside[end] and not self._is_pronoun_next(last):
                return last, end
        return None

    def unspelled(self, first: int, start: int) -> tuple[int, int] | None:
        """Words that differ from their token: those that project onto it, or else those before the next."""
        token = int(self._ends.searchsorted(self._ends.dtype.type(start), "right"))
        if token == len(self._ends):
            return None
        end = int(self._ends[token])
        lasts = [last for last in self._lasts(first) if last > first + 1 and not self._is_pronoun_next(last)]
        for last in lasts:
            if project(self.text[start:end], self.words[first:last]) is not None:
                return last, end
        following = self.after_space(end)
        for last in lasts:
            if self.spelled(last, following) or (last, following) == (len(self.words), len(self.text)):
                return last, end
        return None

    def _lasts(self, first: int) -> range:
        return range(first + 1, min(first + _MOST_WORDS, len(self.words)) + 1)

    def _is_pronoun_next(self, last: int) -> bool:
        """The Hebrew Treebank writes a suffix as `_הוא`, at times after an unwritten את."""
        following = self.words[last : last + 2]
        following = following[1:] if following[:1] == ["את"] else following
        return bool(following) and following[0].startswith("_") and bool(following[0].strip("_"))
