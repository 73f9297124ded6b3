"""The reading text of one TEI element, and where in the file each part of it lies."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from duckseg.formats.common.flow import WORDS_AND_SPACES, Flow
from duckseg.formats.common.markup import Element, Markup
from duckseg.formats.filetypes.tei.indentation import indentation
from duckseg.formats.filetypes.tei.labels import Labels
from duckseg.text.document import Break, Span

LACUNA = "…"
_BLOCKS = {
    *("ab", "argument", "byline", "castItem", "cell", "closer", "dateline", "div", "entry", "epigraph"),
    *("head", "item", "l", "lg", "opener", "p", "row", "salute", "signed", "sp", "speaker", "stage", "text"),
    *("titlePart", "trailer", "u", *(f"div{level}" for level in range(1, 8))),
}
_APART = {"label", "space", "s", "caesura"}
_LINE_ENDS = {"lb", "pb", "cb", "gb", "milestone"}
_SKIPPED = {
    *("binaryObject", "certainty", "del", "desc", "figDesc", "formula", "fs", "fw", "include", "index"),
    *("interp", "interpGrp", "listApp", "listWit", "metamark", "note", "noteGrp", "spanGrp", "surplus"),
    *("wit", "witDetail"),
}
_ALTERNATIVES = {"choice", "app", "rdgGrp"}
_PREFERRED = {"abbr", "am", "orig", "corr", "lem"}
_WITHOUT_TEXT = {*_ALTERNATIVES, "subst"}
"""White space directly inside these only lays out the file."""
_HYPHENS = "-\u00ad\u2010¬"


class Run(NamedTuple):
    """Characters of the reading text that lie together in one event, from its character `skip` on."""

    start: int
    end: int
    event: int
    skip: int


@dataclass
class Word:
    """One of the file's `w` or `pc` elements, with the `m` and `w` inside it."""

    element: Element
    span: Span
    inner: list[tuple[Element, Span]] = field(default_factory=list)


class ReadingText:
    """Walks the `text` of a `TEI` element."""

    def __init__(self, markup: Markup, tei: Element) -> None:
        self.flow = Flow()
        self.runs: list[Run] = []
        self.audible: set[int] = set()
        """The events that gave a character, a space or a line break."""
        self.words: list[Word] = []
        self.sentences: dict[int, Break] = {}
        self.has_sentences = False
        self.left_out = Counter(each.name for each in tei.children if each.name not in ("teiHeader", "text"))
        self._markup, self._labels = markup, Labels()
        self._word: Word | None = None
        self._unbegun: list[Element] = []
        self._starts: dict[Element, int] = {}
        self._unread: set[Element] = set()
        self._indented: set[int] = set()
        self._before_indentation: set[int] = set()
        for text in tei.find("text"):
            self._walk(text)
        self.text = self.flow.text()

    def _walk(self, text: Element) -> None:
        number, inside = text.opens, text
        while number <= text.closes:
            event = self._markup.events[number]
            if isinstance(event, str):
                if event.strip() or inside.name not in _WITHOUT_TEXT:
                    self._take(number, event)
            elif number == event.closes:
                self._close(event)
                inside = event.parent or event
            elif event.name in _SKIPPED or event in self._unread:
                self.left_out[event.name] += 1
                number = event.closes
            elif event.name == "gap" or (event.name == "unclear" and event.closes == number + 1):
                self._lacuna(number)
                number = event.closes
            else:
                self._open(event)
                inside = event
            number += 1

    def _take(self, event: int, characters: str) -> None:
        if self._word and not characters.strip():
            return
        for match in WORDS_AND_SPACES.finditer(characters):
            is_first, is_last = match.start() == 0, match.end() == len(characters)
            if match[1]:
                self.runs.append(Run(self._add(match[1]), self.flow.length, event, match.start()))
            elif (is_first and event in self._indented) or (is_last and event in self._before_indentation):
                continue
            elif not (self._word and (is_first or is_last)):
                self.flow.space()
            self.audible.add(event)

    def _add(self, characters: str) -> int:
        start = self.flow.add(characters)
        if self._unbegun:
            self._starts |= dict.fromkeys(self._unbegun, start)
            self._unbegun = []
        return start

    def _lacuna(self, event: int) -> None:
        """The letters on its two sides must not pass for one word."""
        self._space(event)
        self._add(LACUNA)
        self._space(event)

    def _space(self, event: int) -> None:
        if not self._word:
            self.flow.space()
            self.audible.add(event)

    def _open(self, element: Element) -> None:
        name = element.name
        self._unread.update(_unread_children(element))
        first, last = indentation(self._markup, element)
        self._indented.update(first)
        self._before_indentation.update(last)
        if self._labels.open(element):
            self.flow.refer(str(self._labels))
        self._edge(element, element.opens)
        if name in _LINE_ENDS:
            if element.get("break") == "no" or element.get("type") == "worddiv":
                self._drop_hyphen()
                self.flow.glue()
            elif name != "milestone":
                self._space(element.opens)
        if name in ("w", "pc") or (name == "m" and self._word):
            if element.get("join") in ("left", "both"):
                self.flow.glue()
            self._word = self._word or Word(element, (0, 0))
            self._unbegun.append(element)

    def _close(self, element: Element) -> None:
        if self._labels.close(element):
            self.flow.refer(str(self._labels))
        self._edge(element, element.closes)
        if self._word and element.name in ("w", "pc", "m"):
            span = self._starts.pop(element, self.flow.length), self.flow.length
            if element is not self._word.element:
                self._word.inner += [(element, span)] * (element.name != "pc")
                return
            if span[0] < span[1]:
                self.words.append(Word(element, span, self._word.inner))
            self._word, self._unbegun = None, []
            if element.get("join") in ("right", "both"):
                self.flow.glue()

    def _edge(self, element: Element, event: int) -> None:
        if element.name in _BLOCKS and not self._word:
            self.flow.end_line()
            self.audible.add(event)
            self.sentences[self.flow.length] = Break.PARAGRAPH
        elif element.name in _APART:
            self._space(event)
            if element.name == "s":
                self.has_sentences = True
                self.sentences.setdefault(self.flow.length, Break.SENTENCE)

    def _drop_hyphen(self) -> None:
        """A hyphen before a line break inside a word is no part of the word."""
        flow = self.flow
        if not self.runs or self.runs[-1].end != flow.length or flow.parts[-1][-1] not in _HYPHENS:
            return
        if len(flow.parts[-1]) > 1 and flow.parts[-1][-2].isspace():
            return
        run = self.runs.pop()
        flow.parts[-1], flow.length = flow.parts[-1][:-1], flow.length - 1
        if not flow.parts[-1]:
            flow.parts.pop()
        if run.start < flow.length:
            self.runs.append(run._replace(end=flow.length))
        if self.words and self.words[-1].span[1] > flow.length:
            word = self.words.pop()
            word.span = word.span[0], flow.length
            self.words += [word] * (word.span[0] < flow.length)


def _unread_children(element: Element) -> list[Element]:
    """All but one side of a choice; and beside an inscription's edition, its translation and the like."""
    if element.name in _ALTERNATIVES:
        sides = [child for child in element.children if child.name not in _SKIPPED]
        read = min(sides, key=lambda side: side.name not in _PREFERRED, default=None)
        return [side for side in sides if side is not read]
    if element.name == "body" and any(child.get("type") == "edition" for child in element.children):
        return [child for child in element.find("div") if child.get("type") != "edition"]
    return []
