"""Tells a document's variety by naive Bayes over its forms. Vowel points and punctuation have no say."""

from dataclasses import dataclass

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.util.arrays import Ints
from duckseg.util.files import Files, arrays_file, arrays_in
from duckseg.util.hashing import Spellings

FILE = "varieties.npz"
BUCKETS = 1 << 20
STEPS = 16
"""Log odds are kept as whole numbers, this many to the nat, so that a sum is the same in any batch."""
_MODERN_PRIOR = 6
"""A policy, in nats: a sentence or two stay modern unless their words leave no doubt."""


def buckets_of(spellings: Spellings) -> Ints:
    """Each form's row in the classifier's table."""
    return (spellings.keys(np.arange(len(spellings.lengths))) % np.uint64(BUCKETS)).astype(np.int64)


@dataclass(frozen=True, eq=False)
class VarietyClassifier:
    """Two questions in turn: is the text older than modern Hebrew, and if so, is it biblical?"""

    log_odds: Ints
    """A row for each bucket of forms: what one token adds to the answer to each question."""

    def varieties(self, corpus: Corpus) -> list[str]:
        """For each document, by its own words alone."""
        by_form = self.log_odds[buckets_of(corpus.vocabulary.spellings)]
        totals = np.zeros((len(corpus.documents), 2), np.int64)
        filled = np.flatnonzero(np.diff(corpus.first))
        for column, weights in enumerate(by_form.T):
            totals[filled, column] = np.add.reduceat(
                weights[corpus.form], corpus.first[filled], dtype=np.int64
            )
        return [
            "modern" if older <= _MODERN_PRIOR * STEPS else "biblical" if biblical > 0 else "rabbinic"
            for older, biblical in totals.tolist()
        ]

    def files(self) -> Files:
        return {FILE: arrays_file({"log_odds": self.log_odds})}

    @classmethod
    def read(cls, files: Files) -> "VarietyClassifier":
        return cls(arrays_in(files[FILE])["log_odds"])
