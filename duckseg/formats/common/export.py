"""What all writers share: the options of an export, and the sentences and cuts that it writes."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import getitem

from duckseg.candidates.segmented import Segmented
from duckseg.text.document import Break, Cuts

MOST_CACHED_WORDS = 50_000
"""A writer spells a word with its cuts once, for all its tokens."""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class LeftOut:
    sentences: int = 0
    """How many sentences `gold_only` left out as incomplete."""


@dataclass
class Export:
    """The options of one export, and its count of what was left out."""

    marked: bool = False
    gold_only: bool = False
    left_out: LeftOut = field(default_factory=LeftOut)

    def sentences(self, segmented: Segmented) -> Iterator[tuple[bool, Sequence[int]]]:
        """For each sentence to write: whether it opens a paragraph, and its tokens."""
        opens_paragraph, is_opening = False, (segmented.tokens.breaks == Break.PARAGRAPH).tolist()
        for sentence in segmented.tokens.sentences():
            opens_paragraph |= is_opening[sentence.start]
            tokens: Sequence[int] = sentence
            if self.gold_only:
                tokens = [token for token in sentence if token not in segmented.excluded]
                if not segmented.is_complete(tokens):
                    self.left_out.sentences += bool(tokens)
                    continue
            if tokens:
                yield opens_paragraph, tokens
                opens_paragraph = False


def all_cuts(segmented: Segmented) -> list[Cuts]:
    """`segmented.cuts` of every token, several times as fast."""
    cuts: list[Cuts] = list(map(getitem, segmented.options, segmented.choices))
    for token, known in chain(segmented.from_file.items(), segmented.gold.items()):
        if known is not None:
            cuts[token] = known
    return cuts


def escaped(text: str, quotes: bool = True) -> str:
    """For XML, which has no way to write most control characters: each becomes U+FFFD."""
    if text.isalpha():
        return text
    text = _NOT_IN_XML.sub("\ufffd", html.escape(text, quote=False))
    return text.replace('"', "&quot;") if quotes else text


def one_line(text: str) -> str:
    """With each run of whitespace as one space, and none at the ends."""
    return " ".join(text.split())
