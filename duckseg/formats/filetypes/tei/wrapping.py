"""Where tags can go around some of the reading text, so that the file stays well-formed and valid."""

from bisect import bisect_right
from collections.abc import Collection
from typing import NamedTuple

from duckseg.formats.common.markup import Element, Markup
from duckseg.formats.filetypes.tei.text import ReadingText
from duckseg.text.document import Span

# From the content models of TEI P5.
IN_MORPHEME = frozenset(
    {
        *("addSpan", "anchor", "app", "c", "cb", "certainty", "damageSpan", "delSpan", "fw", "g", "gap"),
        *("gb", "hi", "index", "lb", "metamark", "milestone", "note", "pb", "seg", "space", "witDetail"),
    }
)
IN_WORD = IN_MORPHEME | {
    *("abbr", "add", "am", "choice", "corr", "damage", "del", "ex", "expan", "handShift", "mod", "orig"),
    *("pc", "reg", "restore", "retrace", "secl", "sic", "subst", "supplied", "surplus", "unclear"),
}
_HOLD_NO_WORDS = {
    *(
        "am",
        "app",
        "c",
        "choice",
        "code",
        "depth",
        "dim",
        "ex",
        "g",
        "geo",
        "height",
        "ident",
        "idno",
        "locus",
    ),
    *(
        "m",
        "measureGrp",
        "meeting",
        "oRef",
        "pc",
        "postBox",
        "postCode",
        "rdgGrp",
        "series",
        "subst",
        "width",
    ),
}


class Piece(NamedTuple):
    """Some of one text event: where it lies in the reading text, and in the file."""

    span: Span
    event: int
    start: int
    end: int


class Fragment(NamedTuple):
    """The bytes that one element can enclose, and the reading text in them."""

    start: int
    end: int
    span: Span
    prefix: str


class Wrapping:
    def __init__(self, markup: Markup, reading: ReadingText, removed: Collection[Element]) -> None:
        """The tags of the `removed` elements count as gone."""
        self._markup, self._reading, self._removed = markup, reading, removed
        self._ends = [run.end for run in reading.runs]
        self._encoded = -1, 0, 0
        """The last event, character and byte that `_byte` found."""
        self._parents: list[Element] = []
        """The element that each event lies in."""
        inside = [markup.root]
        for number, event in enumerate(markup.events):
            if isinstance(event, Element) and event not in removed and number == event.closes:
                inside.pop()
            self._parents.append(inside[-1])
            if isinstance(event, Element) and event not in removed and number == event.opens:
                inside.append(event)

    def fragments(self, span: Span, allowed: Collection[str]) -> list[Fragment] | None:
        """One, or several where the span crosses the file's own tags. None if no tag can go there."""
        pieces = self.pieces(span)
        if not pieces or any(piece.event in self._markup.in_cdata for piece in pieces):
            return None if pieces else []
        if whole := self._enclosing(pieces[0], pieces[-1], allowed):
            return [whole]
        found: list[Fragment] = []
        first = 0
        for last, piece in enumerate(pieces):
            if last + 1 == len(pieces) or pieces[last + 1].event > piece.event + 1:
                if not (fragment := self._enclosing(pieces[first], piece, allowed)):
                    return None
                found.append(fragment)
                first = last + 1
        return found

    def pieces(self, span: Span) -> list[Piece]:
        """Where the span's characters lie in the file, but for its spaces."""
        pieces, runs = [], self._reading.runs
        for index in range(bisect_right(self._ends, span[0]), len(runs)):
            run = runs[index]
            if run.start >= span[1]:
                break
            start, end = max(span[0], run.start), min(span[1], run.end)
            first, last = (self._byte(run.event, run.skip + each - run.start) for each in (start, end))
            pieces.append(Piece((start, end), run.event, first, last))
        return pieces

    def _byte(self, event: int, character: int) -> int:
        """A character reference is an event of its own, so within an event the text is as in the file."""
        text, starts = str(self._markup.events[event]), self._markup.starts
        if character in (0, len(text)):
            return starts[event + bool(character)]
        # Counting from the last answer keeps the time linear on one long line.
        _, known, byte = self._encoded if self._encoded[0] == event else (event, 0, starts[event])
        byte += len(text[known:character].encode()) - len(text[character:known].encode())
        self._encoded = event, character, byte
        return byte

    def _enclosing(self, first: Piece, last: Piece, allowed: Collection[str]) -> Fragment | None:
        """Moves each end out of the elements that it lies in, while that takes in no other text."""
        starts, audible = self._markup.starts, self._reading.audible
        left, right, start, end = first.event, last.event, first.start, last.end
        while (outer := self._parents[left]) is not self._parents[right] or outer.name in _HOLD_NO_WORDS:
            if outer is self._parents[right] or outer.closes < right:
                if start > starts[left] or not audible.isdisjoint(reversed(range(outer.opens, left))):
                    return None
                left, start = outer.opens, starts[outer.opens]
            else:
                closes = self._parents[right].closes
                if end < starts[right + 1] or not audible.isdisjoint(range(right + 1, closes + 1)):
                    return None
                right, end = closes, starts[closes + 1]
        for number in range(left, right + 1):
            event = self._markup.events[number]
            is_child = self._parents[number] is outer and event not in self._removed
            if isinstance(event, Element) and is_child and event.name not in allowed:
                return None
        return Fragment(start, end, (first.span[0], last.span[1]), outer.prefix)
