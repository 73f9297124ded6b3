"""What the library returns: a text's tokens and sentences, as views of the pipeline's arrays."""

import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from duckseg.candidates.segmented import Segmented
from duckseg.text.document import Cuts, pieces_of


class Candidate(NamedTuple):
    """One way to cut a token, and its probability."""

    pieces: tuple[str, ...]
    p: float


class Token:
    """A word, number or sign. It is `text[start:end]` of the input, counted in code points."""

    __slots__ = ("_index", "_segmented", "end", "start", "text")

    def __init__(self, segmented: Segmented, index: int, start: int, end: int) -> None:
        self._segmented, self._index = segmented, index
        self.text: str = segmented.words[index]
        self.start, self.end = start, end

    @property
    def cuts(self) -> Cuts:
        """Where the likeliest candidate cuts the token, as offsets from its start."""
        return self._segmented.cuts(self._index)

    @property
    def pieces(self) -> tuple[str, ...]:
        """The likeliest candidate's prefixes, stem and suffix. They join back to `text`."""
        return tuple(pieces_of(self.text, self.cuts))

    @property
    def p(self) -> float:
        """The probability of `pieces`."""
        segmented, index = self._segmented, self._index
        return float(segmented.probabilities[segmented.first[index] + segmented.choices[index]])

    @property
    def candidates(self) -> list[Candidate]:
        """All that were weighed, likeliest first. Their probabilities add up to 1."""
        ranked = self._segmented.ranked(self._index)
        return [Candidate(tuple(pieces_of(self.text, cuts)), p) for cuts, p in ranked]

    def __repr__(self) -> str:
        return f"Token(start={self.start}, end={self.end}, p={self.p:.3f}, pieces={self.pieces})"


@dataclass(frozen=True)
class Sentence:
    """`text[start:end]` of the input, from its first token to its last."""

    text: str
    start: int
    end: int
    tokens: list[Token]

    def __repr__(self) -> str:
        return f"Sentence(start={self.start}, end={self.end}, text={reprlib.repr(self.text)})"


class Segmentation:
    """A segmented text. Its token objects are made when first asked for."""

    def __init__(self, segmented: Segmented) -> None:
        self._segmented = segmented

    @property
    def text(self) -> str:
        """The input, unaltered."""
        return self._segmented.document.text

    @property
    def variety(self) -> str:
        """What the text was read as: modern, rabbinic or biblical."""
        return self._segmented.variety

    @cached_property
    def tokens(self) -> list[Token]:
        """In order. Between them lie only whitespace and invisible marks."""
        spans = enumerate(self._segmented.tokens.spans())
        return [Token(self._segmented, index, start, end) for index, (start, end) in spans]

    @cached_property
    def sentences(self) -> list[Sentence]:
        """In order. Each token is in exactly one."""
        runs = (self.tokens[run.start : run.stop] for run in self._segmented.tokens.sentences())
        return [Sentence(self.text[r[0].start : r[-1].end], r[0].start, r[-1].end, r) for r in runs]

    def marked(self, separator: str = "|") -> str:
        """The text with the separator at each cut."""
        offsets = tuple(token.start + cut for token in self.tokens for cut in token.cuts)
        return separator.join(pieces_of(self.text, offsets))

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)

    def __len__(self) -> int:
        return len(self._segmented.tokens)

    def __repr__(self) -> str:
        return f"Segmentation(tokens={len(self)}, text={reprlib.repr(self.text)})"
