"""A document as readers produce it. Offsets count code points, end excluded."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from typing import Any

import numpy as np

from duckseg.text.references import Reference
from duckseg.util.arrays import Ints

Span = tuple[int, int]
Cuts = tuple[int, ...]
"""Ascending offsets inside a token, counted from its start."""
VARIETIES = ("modern", "rabbinic", "biblical")
"""The kinds of Hebrew that a model has a ranker for."""


class Break(IntEnum):
    """What lies between a token and the one before it."""

    GLUED = -1  # The file gave the two as one token, which our tokenizer splits.
    NONE = 0
    SENTENCE = 1
    PARAGRAPH = 2


@dataclass(frozen=True)
class Tokens:
    """A document's tokens, as parallel arrays of offsets into its text."""

    starts: Ints
    ends: Ints
    breaks: Ints
    """A `Break` for each token. The first token's is PARAGRAPH."""

    @classmethod
    def of(cls, rows: Iterable[tuple[int, int, int]]) -> "Tokens":
        """From a start, an end and a `Break` for each token."""
        starts, ends, breaks = np.array(list(rows), np.int32).reshape(-1, 3).T
        return cls(starts.copy(), ends.copy(), breaks.astype(np.int8))

    def __len__(self) -> int:
        return len(self.starts)

    def spans(self) -> list[Span]:
        return list(zip(self.starts.tolist(), self.ends.tolist(), strict=True))

    def words(self, text: str) -> list[str]:
        return [text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)]

    def sentences(self) -> list[range]:
        """The token indices of each sentence."""
        bounds = [*np.flatnonzero(self.breaks >= Break.SENTENCE).tolist(), len(self)]
        return [range(first, last) for first, last in pairwise(bounds)]


@dataclass
class Document:
    """A text, with whatever its file says of it. Only `id` and `text` are needed."""

    id: str
    text: str
    title: str = ""
    category: str = ""
    date: str = ""
    """YYYY, YYYY-MM or YYYY-MM-DD. Its year is the period."""
    wrapped: bool = False
    """Line breaks come from the page layout, so only a blank line ends a sentence."""
    tokens: Tokens | None = None
    """The file's own tokens, if it brings them."""
    gold: dict[Span, Cuts] = field(default_factory=dict)
    own_cuts: dict[Span, Cuts | None] = field(default_factory=dict)
    """How the file cuts its tokens, as gold or not. None where a treebank's words give no cuts."""
    excluded: list[Span] = field(default_factory=list)
    """The tokens that the file marks as no part of the corpus."""
    links: dict[Span, int] = field(default_factory=dict)
    """Partial labels from wiki-links, never gold: how many of a token's characters precede the title."""
    treebank: dict[str, Any] | None = None
    """What a CoNLL-U file holds besides text, tokens and cuts, as JSON, for its writer alone."""
    references: list[Reference] = field(default_factory=list)
    """Where each stretch of the text stands in its source, by ascending offset."""
    markup: bytes | None = field(default=None, repr=False)
    """The TEI file that it came from, for that format's writer alone."""
    origin: str = field(default="", compare=False)
    """The file that it came from, for messages."""
    notes: list[str] = field(default_factory=list)
    """What the reader has to tell the user, such as gold that it could not use."""
    variety: str = ""
    """One of `VARIETIES`. Without it, the document's words decide."""


def pieces_of(word: str, cuts: Cuts) -> list[str]:
    if len(cuts) < 2:  # Nine tokens in ten, and five times as fast.
        return [word[: cuts[0]], word[cuts[0] :]] if cuts else [word]
    return [word[start:end] for start, end in pairwise((0, *cuts, len(word)))]


def cuts_of(pieces: Iterable[str]) -> Cuts:
    """The inverse of `pieces_of`."""
    cuts, offset = [], 0
    for piece in pieces:
        offset += len(piece)
        cuts.append(offset)
    return tuple(cuts[:-1])


def joined_cuts(left: Cuts, split: int, right: Cuts) -> Cuts:
    """The cuts of two parts as those of one token, which is also cut where they meet."""
    return (*left, split, *(split + cut for cut in right))
