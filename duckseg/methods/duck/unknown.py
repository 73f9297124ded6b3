"""Re-segments words that the language level lacks, by their other forms across the whole corpus.

DUCK scales a large corpus down and strips one side at a time. Here every form counts in full, and prefixes
and suffix come off together, so that לקלאסטרו is a witness for ה|קלאסטר.
"""

from collections import Counter

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.context.language import in_language
from duckseg.util.arrays import Floats, Ints, normalised, sums

_MOST_AFFIXES = 4
_SHORTEST_STEM = 3


def resegmented(corpus: Corpus, tokens: Ints, probabilities: Floats) -> Floats:
    """Multiplies each candidate of an unknown word by one more than the other forms of its stem."""
    vocabulary, batch = corpus.vocabulary, corpus.batch(tokens)
    off_start, off_end = vocabulary.prefix_length, vocabulary.suffix_length
    affixes = np.array([len(cuts) for pattern in vocabulary.patterns for cuts in pattern.cuts], int)
    length = vocabulary.spellings.lengths[vocabulary.form] - off_start - off_end
    counts = (affixes <= _MOST_AFFIXES) & (length >= _SHORTEST_STEM)
    _, stem = np.unique(vocabulary.spellings.keys(vocabulary.form, off_start, off_end), return_inverse=True)
    # A form is in the vocabulary once for each variety that has it.
    entries = np.array(list(map(Counter(vocabulary.forms).__getitem__, vocabulary.forms)))[vocabulary.form]
    other_forms = np.where(counts, sums(stem, counts / entries)[stem] - 1, 0).clip(0)
    factor = np.where(in_language(vocabulary)[vocabulary.form], 1, 1 + other_forms)
    return normalised(probabilities * factor[batch.candidate], batch.first)
