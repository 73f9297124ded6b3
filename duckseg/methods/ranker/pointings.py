"""How likely a word's points are under each of its readings, by what the pointed dictionaries hold.

The log-linear model has only seen words in which a final וֹ is nearly always a suffix, and so rules out
קַסְטְרוֹ as one word. But points that fit an affix speak for it only as far as a stem would not have them too.
The tables go by these keys, so a change here needs `duck train`.
"""

from typing import NamedTuple

import numpy as np

from duckseg.methods.ranker.features import Spans
from duckseg.methods.ranker.letters import joined
from duckseg.methods.ranker.tables import Table
from duckseg.methods.ranker.vowels import DAGESH, VOWEL, Vowels
from duckseg.util.arrays import Floats, Ints, Keys, Mask, sums, take_rows

CERTAIN = 255
"""The tables hold probabilities as bytes, and this is 1."""
_LOOKALIKE_WEIGHT = 0.3
"""Policy, chosen on dev: headwords end like a suffix more often than the words of a text do."""


class Pointing(NamedTuple):
    """Keys for some letters, without their points and with them."""

    letters: Keys
    pointed: Keys


class Affix(NamedTuple):
    """For each pair of readings, the affix on one side that the first has in its stem and the second cuts."""

    exists: Mask
    keys: Pointing


class Pairs(NamedTuple):
    """Readings of one word, of which the second cuts all that the first does, and more."""

    less_cut: Ints
    more_cut: Ints
    affixes: tuple[Affix, Affix]

    @classmethod
    def of(cls, spans: Spans, vowels: Vowels) -> "Pairs":
        more, sizes = take_rows(spans.first, np.repeat(np.arange(len(vowels.words)), np.diff(spans.first)))
        less = np.repeat(np.arange(len(sizes)), sizes)
        start, end, last = spans.stem_start, spans.stem_end, spans.end
        is_within = (start[more] >= start[less]) & ((end[more] == end[less]) | (end[less] == last[less]))
        is_pair = is_within & ((start[more] != start[less]) | (end[more] != end[less]))
        less, more = less[is_pair], more[is_pair]
        first, start, end, last = start[less], start[more], end[more], end[less]
        prefix, suffix = joined(spans.letters.keys(first, start), 1), joined(spans.letters.keys(end, last), 2)
        # A prefix shows in the dagesh after it too, and a suffix in the vowel before it.
        onset = joined(_points(vowels, first, np.maximum(start, first + 1)), vowels.points[start] & DAGESH)
        ending = joined(vowels.keys(end, last), vowels.points[end - 1] & VOWEL)
        affixes = (
            Affix(first < start, Pointing(prefix, _pointed(prefix, onset))),
            Affix(end < last, Pointing(suffix, _pointed(suffix, ending))),
        )
        return cls(less, more, affixes)


def reading_keys(spans: Spans, vowels: Vowels) -> Pointing:
    """For each candidate."""
    form = spans.letters.keys(spans.start, spans.end)
    letters = joined(joined(form, spans.stem_start - spans.start), spans.end - spans.stem_end)
    return Pointing(letters, _pointed(letters, _points(vowels, spans.start, spans.end)))


def likelihoods(spans: Spans, vowels: Vowels, fit: Floats, readings: Table, lookalikes: Table) -> Floats:
    """For each candidate, given the log-linear model's probabilities as `fit`.

    `lookalikes` has how often a stem is pointed like an affix, beside how often the affix is. `readings` has
    1 for a known reading with its points, and for its letters how often those turn out to have other points.
    """
    pairs = Pairs.of(spans, vowels)
    inherited = _LOOKALIKE_WEIGHT * fit[pairs.more_cut]
    for affix in pairs.affixes:
        inherited *= np.where(affix.exists, lookalikes[affix.keys.pointed] / CERTAIN, 1)
    found = fit + sums(pairs.less_cut, inherited, len(fit))
    otherwise, known = (readings[keys] / CERTAIN for keys in reading_keys(spans, vowels))
    is_against = (otherwise > 0) & np.repeat(vowels.is_full, np.diff(spans.first))
    return np.where(known == 1, 1, found * np.where(is_against, otherwise, 1))


def _points(vowels: Vowels, start: Ints, end: Ints) -> Keys:
    """The first letter's dagesh depends on what comes before it, so it is left out, unless it is a shuruk."""
    first = vowels.points[start]
    return joined(vowels.keys(start + 1, end), np.where(first & VOWEL, first & ~DAGESH, first))


def _pointed(letters: Keys, points: Keys) -> Keys:
    return joined(joined(letters, points), 1)
