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
from duckseg.util.final_letters import fold_finals, with_final
from duckseg.util.hashing import Substrings, code_points

_CACHE_KEY = "wordfreq 3.1.1, table 2"
_WORDS = 1e9
"""Frequencies count as occurrences in a text of this many words."""


def language_witnesses(affixes: Affixes, tokens: int) -> Witnesses:
    """The language level's counts, for a batch of this many tokens."""
    return Witnesses(*_table(affixes), np.zeros(tokens, np.int64))


def in_language(vocabulary: Vocabulary) -> Mask:
    """Whether the language level has each form."""
    cells, _ = _table(vocabulary.affixes)
    whole = vocabulary.cells[vocabulary.reading_first[:-1]]
    found: Mask = cells.take(np.searchsorted(cells, whole), mode="clip") == whole
    return found


def language_relatives(form: str, affixes: Affixes) -> dict[str, int]:
    """The listed words that are this form under another prefix or suffix, with their counts per billion."""
    prefixes = {"".join(sequence) for sequence in affixes.sequences}
    spellings: set[str] = set()
    for candidate in affixes.candidates(form):
        base = form.removesuffix(candidate.suffix)
        spellings.update(prefix + candidate.host for prefix in prefixes)
        spellings.update((base, with_final(base)))
        spellings.update(fold_finals(base) + suffix for suffix in affixes.lists["suffixes"])
    words, (keys, counts) = list(spellings), _word_counts()
    wanted = _word_keys(words)
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return {words[index]: int(counts[at[index]]) for index in np.flatnonzero(keys[at] == wanted).tolist()}


@lru_cache(1)
def _word_counts() -> Keys:
    """Two rows: the sorted keys of the listed words, and their counts. It spares loading the list itself."""

    def build() -> Keys:
        keys = _word_keys(list(frequencies()))
        counts = np.rint(np.fromiter(frequencies().values(), np.float64) * _WORDS).astype(np.uint64)
        return np.stack([keys, counts]).take(np.argsort(keys), axis=1)

    return cached_array("words", _CACHE_KEY, build)


def _word_keys(words: list[str]) -> Keys:
    """Unlike a cell, such a key tells a final letter from its medial shape."""
    codes, first = code_points(words)
    return Substrings(codes).keys(first[:-1], first[1:])


@lru_cache(4)
def _table(affixes: Affixes) -> tuple[Keys, Floats]:
    key = _CACHE_KEY + json.dumps(affixes.lists, sort_keys=True)
    table = cached_array("language", key, lambda: _build(affixes))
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
