"""Keeps a ranker with little gold of its own in doubt where projects cut the same words differently."""

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.methods.ranker.features import Spans
from duckseg.training.ranker.labels import Gold
from duckseg.util.arrays import Floats, Keys, Mask, normalised, sums

# Policies.
_FEWEST_TOKENS, _CONSISTENT = 3, 0.8
_FROZEN_SHARE, _SECOND_READING_SHARE = 0.55, 0.2


def frozen_stems(gold: Gold, spans: Spans, is_used: Mask) -> Keys:
    """The words that these tokens of the gold keep in one piece, as they do לעולם and למעלה."""
    vocabulary = gold.corpus.vocabulary
    chosen = gold.counts(is_used).sum(axis=1)
    seen = sums(vocabulary.form, chosen)[vocabulary.form]
    stems, stem = np.unique(spans.stems, return_inverse=True)
    whole, possible = (sums(stem, each * (vocabulary.suffix_length == 0)) for each in (chosen, seen))
    return stems[(whole >= _FEWEST_TOKENS) & (whole >= _CONSISTENT * possible)]


def hedged(probabilities: Floats, batch: Batch, is_listed: Mask, is_frozen: Mask) -> Floats:
    """Gives a share to each listed reading of a form, and then to a stem that the borrowed gold keeps whole.

    The masks are over the batch's candidates. A frozen stem counts only where it takes in a likelier prefix.
    """
    prefix = batch.vocabulary.prefix_length[batch.candidate]
    takes_in = is_frozen & (prefix < sums(batch.token, probabilities * prefix)[batch.token] - 0.5)
    for marks, share in ((is_listed, _SECOND_READING_SHARE), (takes_in, _FROZEN_SHARE)):
        counts = np.maximum(sums(batch.token, marks.astype(np.float32)), 1)[batch.token]
        probabilities = normalised((1 - share) * probabilities + share * marks / counts, batch.first)
    return probabilities
