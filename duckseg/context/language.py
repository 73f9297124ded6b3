"""The language level: witnesses among the Hebrew word frequencies of `wordfreq`."""

import json
import logging
from functools import lru_cache

import numpy as np

from duckseg.candidates.affixes import Affixes
from duckseg.candidates.vocabulary import Vocabulary
from duckseg.context.witnesses import Witnesses
from duckseg.util.arrays import Floats, Keys, Mask
from duckseg.util.cache import cached_array

_RECIPE = "wordfreq 3.1.1, table 2"
_WORDS = 1e9
"""Frequencies count as occurrences in a text of this many words."""


def language_witnesses(affixes: Affixes, tokens: int) -> Witnesses:
    return Witnesses(*_table(affixes), np.zeros(tokens, np.int64))


def in_language(vocabulary: Vocabulary) -> Mask:
    """Whether the language level has each form."""
    cells, _ = _table(vocabulary.affixes)
    whole = vocabulary.cells[vocabulary.reading_first[:-1]]
    found: Mask = cells.take(np.searchsorted(cells, whole), mode="clip") == whole
    return found


@lru_cache(4)
def _table(affixes: Affixes) -> tuple[Keys, Floats]:
    recipe = _RECIPE + json.dumps(affixes.lists, sort_keys=True)
    table = cached_array("language", recipe, lambda: _build(affixes))
    return table[0], table[1].view(np.float64)


def _build(affixes: Affixes) -> Keys:
    logging.getLogger(__name__).warning("Indexing Hebrew word frequencies. This takes a few seconds, once.")
    vocabulary = Vocabulary(list(frequencies()), affixes)
    counts = np.fromiter(frequencies().values(), np.float64) * _WORDS
    table = Witnesses.tally(vocabulary.cells, counts[vocabulary.reading_form], np.zeros(0, np.int64))
    return np.stack([table.cells, table.counts.view(np.uint64)])


def frequencies() -> dict[str, float]:
    """Each word's share of running text, commonest first."""
    from wordfreq import get_frequency_dict  # Slow to import, and most runs need only the cached table.

    return get_frequency_dict("he", "large")
