"""Tells a document's variety by naive Bayes over its forms, or by its cantillation."""

import re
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
_CHANTED_SHARE = 0.25
"""A policy: with cantillation on more of its tokens, a text is the Bible itself, and no comment on it."""
_has_cantillation = re.compile("[\u0591-\u05ae]").search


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
        is_chanted = np.fromiter(map(bool, map(_has_cantillation, corpus.words)), bool, len(corpus.words))
        sizes = np.diff(corpus.first)
        totals, filled = np.zeros((len(sizes), 3), np.int64), np.flatnonzero(sizes)
        by_token = (by_form[:, 0][corpus.form], by_form[:, 1][corpus.form], is_chanted[corpus.word])
        for column, values in enumerate(by_token):
            totals[filled, column] = np.add.reduceat(values, corpus.first[filled], dtype=np.int64)
        older, biblical, chanted = totals.T
        cases = [chanted > _CHANTED_SHARE * sizes, older <= _MODERN_PRIOR * STEPS, biblical > 0]
        found: list[str] = np.select(cases, ["biblical", "modern", "biblical"], "rabbinic").tolist()
        return found

    def files(self) -> Files:
        return {FILE: arrays_file({"log_odds": self.log_odds})}

    @classmethod
    def read(cls, files: Files) -> "VarietyClassifier":
        return cls(arrays_in(files[FILE])["log_odds"])
