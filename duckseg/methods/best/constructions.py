"""The constructions on which segmentation schemes differ, such as whether an infinitive's ל is cut.

The ranker is sure of its own scheme there, so its doubt never brings them up. The queue asks about each
early, and the reranker has a feature for each, so that a few answers move all the words of its kind.
"""

import json
import re
from enum import IntFlag
from functools import lru_cache

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.languages import HEBREW
from duckseg.util.arrays import Ints

SURE_OF_CONSTRUCTION = 0.9
"""A policy: overruling a less sure suggestion says little of the project's scheme."""
_WORDS = json.loads((HEBREW / "constructions.json").read_text("utf-8"))
_FROZEN, _PREPOSITIONS = frozenset(_WORDS["frozen"].split()), frozenset(_WORDS["prepositions"].split())
_is_infinitive = re.compile("ל(?!.*(?:ים|ית|י|ה)$)(?:תת|[א-ת]{3,})").fullmatch
"""By shape alone: the endings that it rules out are those of nouns and adjectives."""


class Construction(IntFlag):
    INFINITIVE = 1
    FROZEN_EXPRESSION = 2
    SUFFIXED_PREPOSITION = 4
    OTHER_SUFFIX = 8


def constructions(batch: Batch, choices: Ints) -> Ints:
    """Each token's `Construction` flags, if it is cut as the chosen one of its candidates."""
    vocabulary = batch.vocabulary
    chosen, token = np.unique(vocabulary.first[batch.form] + choices, return_inverse=True)
    forms = map(vocabulary.forms.__getitem__, vocabulary.form[chosen].tolist())
    lengths = (vocabulary.prefix_length, vocabulary.last_prefix_length, vocabulary.suffix_length)
    found = np.fromiter(map(_of_reading, forms, *(each[chosen].tolist() for each in lengths)), np.uint8)
    return found[token]


@lru_cache(50_000)
def _of_reading(form: str, prefixes: int, last_prefix: int, suffix: int) -> int:
    end = len(form) - suffix
    stem, found = form[prefixes:end], 0
    if stem in _FROZEN or form[prefixes - last_prefix : end] in _FROZEN:
        found = Construction.FROZEN_EXPRESSION.value
    elif _is_infinitive(stem):
        found = Construction.INFINITIVE.value
    if suffix:
        found |= (
            Construction.SUFFIXED_PREPOSITION if stem in _PREPOSITIONS else Construction.OTHER_SUFFIX
        ).value
    return found
