"""The text between tokens: as `# text` shows it, and as MISC entries that give it back exactly."""

from collections.abc import Sequence
from itertools import zip_longest
from unicodedata import combining, is_normalized, normalize

from duckseg.candidates.segmented import Segmented
from duckseg.formats.common.builder import default_gap
from duckseg.formats.filetypes.conllu import misc
from duckseg.text.document import Break

_USUAL = (" ", "")


class Spacing:
    def __init__(self, segmented: Segmented, gold_only: bool) -> None:
        text, tokens = segmented.document.text, segmented.tokens
        self._words, self._breaks, self._gold_only = segmented.words, tokens.breaks.tolist(), gold_only
        edges = zip([0, *tokens.ends.tolist()], [*tokens.starts.tolist(), len(text)], strict=True)
        self._leading, *self._gaps = [text[end:start] for end, start in edges]

    def of(self, sentence: Sequence[int]) -> tuple[list[str], list[str]]:
        """For each token: the space after it in `# text`, and its entries, each with a bar after it."""
        gaps, last = self._gaps, sentence[-1]
        found = [
            _USUAL if gaps[token] == " " and token != last else self._after(token, following)
            for token, following in zip_longest(sentence, sentence[1:])
        ]
        spaces, entries = [space for space, _ in found], [entry for _, entry in found]
        if sentence[0] == 0:
            entries[0] = _entry("SpacesBefore", self._leading) + entries[0]
        return [*spaces[:-1], ""], entries

    def _after(self, token: int, following: int | None) -> tuple[str, str]:
        gap = self._gaps[token]
        if token + 1 == len(self._words):
            return "", _entry("SpacesAfter", gap)
        if gap == default_gap(self._breaks[token + 1]) or following not in (None, token + 1):
            return _USUAL
        if not gap and (following or not self._gold_only) and self._may_touch(token):
            return "", "SpaceAfter=No|"
        return gap if gap and not gap.strip(" \xa0") else " ", _entry("SpacesAfter", gap)

    def _may_touch(self, token: int) -> bool:
        """Not across paragraphs, nor where the next token would combine with this one's last letter."""
        last, first = normalize("NFC", self._words[token][-1]), self._words[token + 1][0]
        combines = combining(first) or not is_normalized("NFC", last + normalize("NFC", first))
        return not combines and self._breaks[token + 1] != Break.PARAGRAPH


def _entry(name: str, spaces: str) -> str:
    return f"{name}={misc.escaped(spaces)}|" if spaces else ""
