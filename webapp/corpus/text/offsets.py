"""Where the unchanged tokens of one version of a text lie in another."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from duckseg.text.changes import unchanged
from duckseg.text.document import Document, Span
from duckseg.text.tokenizer import tokens_of


class OffsetMap:
    """From the old text's offsets to the new one's. It goes by the tokens as they were before any edit."""

    def __init__(self, old: Document, new: Document, edited: Span | None = None) -> None:
        """`edited` is the one span of the old text that was replaced, if that is known."""
        before, after = (tokens_of(replace(each, gold={})) for each in (old, new))
        self.old_text, self.new_text = old.text, new.text
        self._starts: list[int] = before.starts.tolist()
        self._ends: list[int] = before.ends.tolist()
        if edited is None:
            words = before.words(old.text), after.words(new.text)
            to = unchanged(*words, before.sentences(), after.sentences())
        else:
            shift = (len(new.text) - len(old.text)) * (before.starts >= edited[1])
            to = np.searchsorted(after.starts, before.starts + shift).clip(max=len(after) - 1)
            is_same = (after.starts[to] == before.starts + shift) & (after.ends[to] == before.ends + shift)
            to[~is_same | ((before.ends > edited[0]) & (before.starts < edited[1]))] = -1
        self._to: list[int] = to.tolist()
        self._shifts: list[int] = (after.starts[to] - before.starts).tolist()
        self._matched: list[int] = np.flatnonzero(to >= 0).tolist()
        self.in_common = len(self._matched) / min(len(before), len(after))
        """The share of the shorter text's tokens that are unchanged."""
        self.likeness = len(self._matched) / max(len(before), len(after))
        """The same share of the longer text's, which is low for an excerpt."""

    def _under(self, span: Span) -> range:
        return range(bisect_right(self._ends, span[0]), bisect_left(self._starts, span[1]))

    def span(self, span: Span) -> Span | None:
        """The span in the new text, or None if anything in it has changed."""
        tokens = self._under(span)
        if not tokens:
            return None
        shift = self._shifts[tokens[0]]
        if any(self._to[token] < 0 or self._shifts[token] != shift for token in tokens):
            return None
        start, end = span[0] + shift, span[1] + shift
        return (start, end) if self.new_text[start:end] == self.old_text[slice(*span)] else None

    def runs(self, span: Span) -> Iterator[tuple[Span, Span | None]]:
        """The span in parts that are each unchanged or changed throughout, with the new span if any."""
        to = self._to
        for step, group in groupby(self._under(span), lambda at: to[at] - at if to[at] >= 0 else None):
            tokens = list(group)
            start, end = max(span[0], self._starts[tokens[0]]), min(span[1], self._ends[tokens[-1]])
            moved = start + self._shifts[tokens[0]], end + self._shifts[tokens[-1]]
            yield (start, end), None if step is None else moved

    def near(self, offset: int) -> int:
        """The new offset that follows the last unchanged token before this one."""
        before = bisect_left(self._matched, bisect_right(self._ends, offset))
        token = self._matched[before - 1] if before else None
        return 0 if token is None else self._ends[token] + self._shifts[token]

    def forget(self, span: Span) -> bool:
        """Counts the tokens under the span as changed. False if they all were already."""
        tokens = [token for token in self._under(span) if self._to[token] >= 0]
        for token in tokens:
            self._to[token] = -1
        return bool(tokens)

    def reached(self) -> Iterator[Span]:
        """The spans of the new text that unchanged tokens go to."""
        for start, end, to, shift in zip(self._starts, self._ends, self._to, self._shifts, strict=True):
            if to >= 0:
                yield start + shift, end + shift
