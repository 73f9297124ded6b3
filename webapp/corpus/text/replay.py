"""A document's tokens and exclusions: the tokenizer's, with the log played over them."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, MutableSequence, Sequence
from itertools import chain

import numpy as np

from duckseg.text.document import Break, Document, Tokens
from duckseg.util.arrays import Mask
from webapp.corpus.storage.log import EXCLUSION_KINDS, KEPT, Entry
from webapp.corpus.text.line_patterns import excluded_lines
from webapp.corpus.text.opinions import Label, by_span, disputed_edits, labels_of, on_exclusion

_Column = MutableSequence[int]


def replay_tokens(tokens: Tokens, entries: Sequence[Entry]) -> Tokens:
    """The tokens with the entries' splits, joins and sentence edits applied. The last edit wins.

    A choice also makes its span a token, so gold outlives a change of tokenizer. No sentence starts where
    that is in dispute, so the disputed token keeps both halves out of releases.
    """
    if not entries:
        return tokens
    # Unlike NumPy's arrays these can be spliced, and unlike lists they are made with one copy.
    starts, ends, breaks = (
        array("i", column.astype(np.intc).tobytes()) for column in (tokens.starts, tokens.ends, tokens.breaks)
    )
    for entry in entries:
        if entry.kind in ("choice", "tokens") and entry.how != KEPT:
            for start, end in entry.spans:
                _impose(starts, ends, breaks, start, end)
    for at, said in _sentence_labels(entries).items():
        index = bisect_left(starts, at)
        given = [label.opens for label in said if label.opens is not None and label.how != KEPT]
        if given and 0 < index < len(starts) and starts[index] == at:
            opens = given[-1] and "sentence" not in disputed_edits(at, said)
            # A break that is put back is of the kind that it was: a paragraph's, or none in a glued token.
            if opens != (breaks[index] >= Break.SENTENCE):
                breaks[index] = Break.SENTENCE if opens else Break.NONE
    return Tokens(np.array(starts, np.int32), np.array(ends, np.int32), np.array(breaks, np.int8))


def _sentence_labels(entries: Sequence[Entry]) -> dict[int, list[Label]]:
    """By offset, the labels that may say whether a sentence starts there."""
    found = defaultdict(list)
    for entry in entries:
        if entry.kind == "break" or (entry.kind, entry.how) == ("choice", "adjudicated"):
            for label in labels_of(entry):
                found[label.start].append(label)
    return found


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
    source: Document, tokens: Tokens, patterns: Iterable[str], entries: Sequence[Entry]
) -> Mask:
    """Which tokens are excluded: by the file, then by the patterns, then by the entries in order.

    A token stays in while its exclusion or its sentence start is in dispute.
    """
    excluded = np.zeros(len(tokens), bool)
    changes = [(source.excluded, True)]
    changes += [(excluded_lines(source.text, source.wrapped, pattern), True) for pattern in patterns]
    changes += [(entry.spans, entry.kind == "exclude") for entry in entries if entry.kind in EXCLUSION_KINDS]
    for spans, value in changes:
        for first, last in np.searchsorted(tokens.starts, spans).tolist():
            excluded[first:last] = value
    if any(entry.kind in ("exclude", "break") for entry in entries):
        places = np.flatnonzero(excluded)
        spans = list(zip(tokens.starts[places].tolist(), tokens.ends[places].tolist(), strict=True))
        labels = by_span(chain.from_iterable(map(labels_of, entries)), spans) if spans else []
        for token, (start, _), said in zip(places.tolist(), spans, labels, strict=True):
            if len(said) > 1 and _is_held_in(start, said):
                excluded[token] = False
    return excluded


def _is_held_in(start: int, labels: Sequence[Label]) -> bool:
    """A choice counts against a person's exclusion, but not against the file's or a pattern's."""
    is_by_hand = any(label.kind == "exclude" and label.start <= start for label in labels)
    is_contested = is_by_hand and any(label.kind != "exclude" for label in on_exclusion(start, labels))
    return is_contested or "sentence" in disputed_edits(start, labels)
