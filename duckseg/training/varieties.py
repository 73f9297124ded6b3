"""Counts the forms of each variety, for the classifier that tells them apart."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from duckseg.context.language import frequencies
from duckseg.methods.best.variety_classifier import BUCKETS, STEPS, VarietyClassifier, buckets_of
from duckseg.text.document import Document
from duckseg.text.forms import form_of, has_hebrew
from duckseg.text.tokenizer import tokens_of
from duckseg.util.arrays import Floats, sums
from duckseg.util.hashing import Spellings

# Policies, set by hand from trials on the dev files. Each question sets one mixture of sources against
# another. Medieval prose, of which there is no source, draws on the Bible as well as on the rabbis.
_QUESTIONS = (
    (
        {"rabbinic": 0.5, "biblical": 0.35, "literary": 0.15},
        {"modern": 0.45, "word list": 0.45, "literary": 0.1},
    ),
    ({"biblical": 1.0}, {"rabbinic": 0.85, "biblical": 0.05, "literary": 0.1}),
)
_QUOTED = 0.01
"""Any text may quote the other side, so no one word counts for much."""
_SMOOTHING = 5e-7


def train_varieties(documents: Mapping[str, Sequence[Document]]) -> VarietyClassifier:
    """From documents of each of `VARIETIES`, and `literary` ones, which are no variety of their own."""
    shares = {name: _shares(_word_counts(each)) for name, each in documents.items()}
    shares["word list"] = _shares(frequencies())
    columns = []
    for sides in _QUESTIONS:
        yes, no = (sum(weight * shares[name] for name, weight in side.items()) for side in sides)
        columns.append(np.log((yes + _QUOTED * no + _SMOOTHING) / (no + _QUOTED * yes + _SMOOTHING)))
    return VarietyClassifier(np.rint(np.column_stack(columns) * STEPS).astype(np.int8))


def _word_counts(documents: Sequence[Document]) -> Counter[str]:
    return Counter(word for each in documents for word in tokens_of(each).words(each.text))


def _shares(counts: Mapping[str, float]) -> Floats:
    """Each bucket's share of the Hebrew tokens."""
    words = list(filter(has_hebrew, counts))
    buckets = buckets_of(Spellings(list(map(form_of, words))))
    totals = sums(buckets, np.array([counts[word] for word in words], np.float64), BUCKETS)
    shares: Floats = totals / totals.sum()
    return shares
