"""The stretches of text that the encoder reads around the tokens that it is asked about."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.text.document import Cuts
from duckseg.text.stops import STOPS, sentence_openings
from duckseg.util.arrays import Ints

REACH = 6
"""Policy, for speed: the encoder sees at least this many tokens on each side, within the sentence."""
_LONGEST = 40
"""The most tokens in a passage. Attention takes time by the square of its length."""


class Passage(NamedTuple):
    forms: list[str]
    asked: list[int]
    """The places in `forms` of the tokens to score."""
    candidates: list[tuple[Cuts, ...]]
    """For each of those, counted in its form's letters."""

    @property
    def size(self) -> int:
        """How many candidates it asks about."""
        return sum(map(len, self.candidates))

    def key(self) -> int:
        """A 64-bit hash of all that the encoder's answers depend on, the same in every process."""
        return int.from_bytes(hashlib.blake2s(ascii(self).encode(), digest_size=8).digest(), signed=True)


def passages(corpus: Corpus, tokens: Ints, reach: int = REACH, longest: int = _LONGEST) -> Iterator[Passage]:
    """For ascending tokens, in their order. Those whose surroundings overlap share a passage."""
    vocabulary = corpus.vocabulary
    is_stop = np.array([form in STOPS for form in vocabulary.forms], bool)[corpus.form]
    bounds = np.append(np.flatnonzero(sentence_openings(corpus.breaks, is_stop)), len(corpus))
    sentence = np.searchsorted(bounds, tokens, "right")
    starts = np.maximum(tokens - reach, bounds[sentence - 1]).tolist()
    ends = np.minimum(tokens + reach + 1, bounds[sentence]).tolist()
    head = 0
    for following in range(1, len(tokens) + 1):
        start, end = starts[head], ends[following - 1]
        if following == len(tokens) or starts[following] >= end or ends[following] - start > longest:
            asked = tokens[head:following]
            yield Passage(
                [vocabulary.forms[form] for form in corpus.form[start:end].tolist()],
                (asked - start).tolist(),
                [vocabulary.patterns[form].cuts for form in corpus.form[asked].tolist()],
            )
            head = following


def batches(lengths: Sequence[int], size: int) -> list[list[int]]:
    """Numbers of passages of like length, with about `size` subwords to a batch, to spare padding."""
    found: list[list[int]] = []
    for number in np.argsort(lengths, kind="stable").tolist():
        if not found or (len(found[-1]) + 1) * lengths[number] > size:
            found.append([])
        found[-1].append(number)
    return found
