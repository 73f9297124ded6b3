"""The tokens and cuts that a TEI file marks by itself, and the status that an export gives them."""

from dataclasses import dataclass

from duckseg.formats.common.markup import Element
from duckseg.formats.filetypes.conllu.projection import project
from duckseg.formats.filetypes.tei.text import ReadingText, Word
from duckseg.text.document import Cuts, Span

STATUS = "duck:"
"""What a status begins with, among the values of `ana`."""
UNCUT = "unmarked"
"""The status of a word whose cuts the file does not give."""


@dataclass
class OwnToken:
    """One word, or several that `part` joins."""

    span: Span
    words: list[Word]

    @property
    def status(self) -> str:
        """Empty unless DUCK wrote it."""
        values = self.words[0].element.get("ana").split()
        return next((value.removeprefix(STATUS) for value in values if value.startswith(STATUS)), "")

    @property
    def inner(self) -> list[Element]:
        return [element for word in self.words for element, _ in word.inner]

    def cuts(self, text: str) -> Cuts | None:
        start, end = self.span
        if self.status == UNCUT:
            return None
        inner = [each for word in self.words for each in word.inner]
        if len(inner) > 1 and all(each.get("norm") and a == b for each, (a, b) in inner):
            return project(text[start:end], [each.get("norm") for each, _ in inner])  # As in ParlaMint.
        edges = {a for each, (a, b) in inner if a < b and each.get("part") not in ("M", "F")}
        edges |= {b for each, (a, b) in inner if a < b and each.get("part") not in ("I", "M")}
        return tuple(sorted(edge - start for edge in edges if start < edge < end))


def own_tokens(reading: ReadingText) -> list[OwnToken]:
    tokens: list[OwnToken] = []
    for word in reading.words:
        last = tokens[-1] if tokens else None
        is_open = last and last.words[-1].element.get("part") in ("I", "M")
        goes_on = is_open and word.element.get("part") in ("M", "F")
        if last and goes_on and reading.text[last.span[1] : word.span[0]] in ("", " "):
            last.span = last.span[0], word.span[1]
            last.words.append(word)
        else:
            tokens.append(OwnToken(word.span, [word]))
    return tokens


def tag_for(word: str, cuts: Cuts) -> str:
    return "w" if cuts or any(map(str.isalnum, word)) else "pc"
