"""A document's tokens and exclusions: the tokenizer's, with the log played over them."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, MutableSequence, Sequence

import numpy as np
import regex

from duckseg.errors import UserError
from duckseg.text.document import Break, Document, Span, Tokens
from duckseg.util.arrays import Mask
from webapp.corpus.storage.log import EXCLUSION_KINDS, Step

_Column = MutableSequence[int]
_LINE = re.compile("[^\n\r]+")
_PARAGRAPH = re.compile(r"[^\n]+(?:\n(?=[^\S\n]*\S)[^\n]+)*")


def replay_tokens(tokens: Tokens, steps: Sequence[Step]) -> Tokens:
    """A choice insists on its span as a token, so gold outlives a change of tokenizer."""
    if not steps:
        return tokens
    # Unlike NumPy's arrays these can be spliced, and unlike lists they are made with one copy.
    starts, ends, breaks = (
        array("i", column.astype(np.intc).tobytes()) for column in (tokens.starts, tokens.ends, tokens.breaks)
    )
    for step in steps:
        if step.kind in ("choice", "tokens"):
            for start, end in step.spans:
                _impose(starts, ends, breaks, start, end)
        elif step.kind == "break":
            index = bisect_left(starts, step.body["at"])
            if 0 < index < len(starts) and starts[index] == step.body["at"]:
                breaks[index] = step.body["break"]
    return Tokens(np.array(starts, np.int32), np.array(ends, np.int32), np.array(breaks, np.int8))


def _impose(starts: _Column, ends: _Column, breaks: _Column, start: int, end: int) -> None:
    """Makes the span one token. What sticks out of the tokens that it overlaps stays as tokens."""
    first, last = bisect_right(ends, start), bisect_left(starts, end)
    if last == first + 1 and (starts[first], ends[first]) == (start, end):
        return
    spans = [(start, end)]
    before = Break.PARAGRAPH if first == 0 else Break.NONE
    if first < last:
        before = Break(breaks[first])
        spans = [(starts[first], start), (start, end), (end, ends[last - 1])]
        spans = [span for span in spans if span[0] < span[1]]
    starts[first:last], ends[first:last] = (array("i", column) for column in zip(*spans, strict=True))
    breaks[first:last] = array("i", [before, *[Break.NONE] * (len(spans) - 1)])


def replay_exclusions(
    source: Document, tokens: Tokens, patterns: Iterable[str], steps: Sequence[Step]
) -> Mask:
    excluded = np.zeros(len(tokens), bool)
    changes = [(source.excluded, True)]
    changes += [(matching_lines(source.text, source.wrapped, pattern), True) for pattern in patterns]
    changes += [(step.spans, step.kind == "exclude") for step in steps if step.kind in EXCLUSION_KINDS]
    for spans, value in changes:
        for first, last in np.searchsorted(tokens.starts, spans).tolist():
            excluded[first:last] = value
    return excluded


def matching_lines(text: str, wrapped: bool, pattern: str) -> list[Span]:
    """In a wrapped text a line is a whole paragraph, or the tail of a sentence could pass for a label."""
    search, lines = regex.compile(pattern).search, (_PARAGRAPH if wrapped else _LINE).finditer(text)
    try:
        return [line.span() for line in lines if search(line[0].replace("\n", " "), timeout=1)]
    except TimeoutError:
        raise UserError(f"The pattern {pattern} takes too long on some lines. Simplify it.") from None
