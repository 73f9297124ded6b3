"""What the model knows of words from outside the text at hand."""

from dataclasses import dataclass

import numpy as np

from duckseg.methods.ranker.letters import Letters, key_of, with_prefix
from duckseg.methods.ranker.tables import Table
from duckseg.util.arrays import Ints

FREQUENCY_STEPS = 4
"""Frequencies are kept as this many times log(1 + occurrences in 100 million words)."""
RARE = 2.5
"""A form with no higher log frequency, about once in ten million words, is as good as unknown."""
USAGE_STEPS = 8
"""Usage vectors are kept as whole numbers, this many to the unit."""

PREFIXES = ("", "ו", "ה", "ב", "ל", "מ", "כ", "ש", "וה", "שה", "מה", "וב", "ול", "כש", "שב")
_ENDINGS = ("ה", "ת", "ו", "י", "ים", "ות", "ם", "נו", "יו", "יה", "יהם", "תי", "ית")
# By the letters taken off a stem's start and end: what to put before and after the rest.
_RELATIVES = {
    (0, 0): [*((p, "") for p in PREFIXES), *(("", e) for e in _ENDINGS), ("ה", "ים"), ("ה", "ות")],
    (0, 1): [
        *(("", ending) for ending in ("", "ה", "ת", "ות", "ים", "י", "ו", "ם")),
        *(("ה", ending) for ending in ("", "ה", "ים")),
    ],
    (0, 2): [*(("", ending) for ending in ("", "ה", "ים", "ות", "ת")), ("ה", "ה")],
    (1, 0): [(start, "") for start in ("", "מ", "י", "ת", "ל", "ה", "נ")],
    (2, 0): [("מ", ""), ("י", "")],
}


@dataclass(frozen=True)
class Lexicon:
    """The ranker's look-up tables, by the keys of `Letters`."""

    frequencies: Table
    usage: Table
    """From raw text: a form's log count, how much it leans to one genre, and a vector of its neighbours."""
    memory: Table
    """How often each source of labels has a cut, stem or host: see `features.memory_keys`."""
    tags: Table
    """From dictionaries: a bit for each part of speech that a form can be. See `training.ranker.tags`."""

    def profiles(self, letters: Letters, start: Ints, end: Ints) -> Ints:
        """For each stem, the frequency of its relatives: itself, with each prefix, then inflected."""
        columns = []
        for (off_start, off_end), frames in _RELATIVES.items():
            left = np.minimum(start + off_start, end)
            right = np.maximum(end - off_end, left)
            core, shift = letters.keys(left, right), letters.shifts(left, right)
            for before, after in frames:
                keys = core + shift * key_of(after) if after else core
                columns.append(with_prefix(before, keys) if before else keys)
        return np.ascontiguousarray(self.frequencies[np.concatenate(columns)].reshape(len(columns), -1).T)
