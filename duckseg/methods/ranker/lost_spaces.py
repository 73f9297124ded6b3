"""A further candidate for a rare form that may be two words with the space lost, as in ספרשירים.

No affix list allows that cut, so without it the ranker would be sure of a wrong answer. A logistic
regression, which `duck train` fits, gives its probability.
"""

import re
from typing import NamedTuple

import numpy as np

from duckseg.candidates.vocabulary import Vocabulary
from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.features import Spans
from duckseg.methods.ranker.letters import Letters
from duckseg.methods.ranker.lexicon import FREQUENCY_STEPS, RARE, Lexicon
from duckseg.methods.ranker.model import LostSpaceWeights, Ranker
from duckseg.methods.ranker.scoring import prior
from duckseg.text.document import Cuts, Document, joined_cuts
from duckseg.util.arrays import Floats, Ints, argmax, firsts, ranges
from duckseg.util.final_letters import FINALS, MEDIALS

_is_plain = re.compile("[א-ת]{4,30}").fullmatch
_ENDINGS = frozenset(("ים", "ות", "ית", "יה", "יו", "יות", "יים", "יהם", "תם", "תי", "נו", "הם"))
"""Inflections that the frequency list also has as words. They are never taken for a second word."""
_BIAS_SHIFT = -2.0
"""Policy: added to the fitted log odds, since ordinary text has fewer lost spaces and more long names."""
_MIN_PROBABILITY = 0.02
"""Policy: a less likely reading is not worth a reviewer's glance."""
_MAX_PROBABILITY = 0.97
"""Policy: the regression rests on a few dozen cases, so its reading never counts as sure."""


class Splits(NamedTuple):
    """Each place where a rare form falls into two known words."""

    places: list[tuple[str, int]]
    """The form, and the length of its first word."""
    features: Floats
    """A row for each place, and a column for each field of `LostSpaceWeights`."""


def two_word_readings(ranker: Ranker, corpus: Corpus, tokens: Ints) -> dict[str, tuple[Cuts, float]]:
    """For each form of the tokens that may be two words: the cuts of that reading, and its probability.

    Of the corpus only the forms and the affix lists are read, so a form gets the same result in any text.
    """
    spaces = _likeliest_spaces(ranker, corpus.vocabulary, np.flatnonzero(np.bincount(corpus.form[tokens])))
    if not spaces:
        return {}
    texts = [Document("", f"{form[:at]} {form[at:]}") for form, (at, _) in spaces.items()]
    halves = Corpus(texts, corpus.vocabulary.affixes)
    choices = argmax(prior(ranker, halves), firsts(halves.vocabulary.sizes[halves.form]))
    cuts = [halves.options[word][choice] for word, choice in zip(halves.word, choices, strict=True)]
    readings = {
        form: (joined_cuts(left, at, right), probability)
        for (form, (at, probability)), left, right in zip(spaces.items(), cuts[::2], cuts[1::2], strict=True)
    }
    listed = corpus.vocabulary.affixes.options
    return {form: reading for form, reading in readings.items() if reading[0] not in listed(form)}


def _likeliest_spaces(ranker: Ranker, vocabulary: Vocabulary, forms: Ints) -> dict[str, tuple[int, float]]:
    splits = possible_splits(ranker.lexicon, vocabulary, forms)
    # Not a matrix product, whose rounding depends on the number of rows.
    log_odds = (splits.features * ranker.lost_spaces).sum(axis=1) + _BIAS_SHIFT
    probabilities = _MAX_PROBABILITY * np.exp(-np.logaddexp(0, -log_odds))
    found: dict[str, tuple[int, float]] = {}
    for (form, at), probability in zip(splits.places, probabilities.tolist(), strict=True):
        if probability > found.get(form, (0, _MIN_PROBABILITY))[1]:
            found[form] = at, probability
    return found


def possible_splits(lexicon: Lexicon, vocabulary: Vocabulary, forms: Ints) -> Splits:
    """The regression's inputs for these forms of the vocabulary, in training and in use alike."""
    letters = Letters([vocabulary.forms[form] for form in forms.tolist()])
    rare = forms[_frequency(lexicon, letters, letters.first[:-1], letters.first[1:]) <= RARE]
    suspects = np.array([form for form in rare.tolist() if _is_plain(vocabulary.forms[form])], np.int64)
    if not len(suspects):
        return Splits([], np.zeros((0, len(LostSpaceWeights._fields))))
    spans = Spans(vocabulary, suspects)
    letters, lengths = spans.letters, np.diff(spans.letters.first)
    stems = [_frequency(lexicon, letters, spans.stem_start, end) for end in (spans.stem_end, spans.end)]
    best_stem = np.maximum.reduceat(np.maximum(*stems), spans.first[:-1])
    # Every place that leaves two letters on each side.
    suspect = np.repeat(np.arange(len(suspects)), lengths - 3)
    start, end = letters.first[suspect], letters.first[suspect + 1]
    place = ranges(letters.first[:-1] + 2, lengths - 3)
    left, right = _frequency(lexicon, letters, start, place), _frequency(lexicon, letters, place, end)
    prefixes = set(map("".join, vocabulary.affixes.sequences))
    places, rows = [], []
    for row in np.flatnonzero(np.minimum(left, right) > RARE).tolist():
        form, at = vocabulary.forms[suspects[suspect[row]]], int(place[row] - start[row])
        if form[:at] in prefixes or form[at:] in _ENDINGS or form[at - 1] in MEDIALS:
            continue
        places.append((form, at))
        rows.append(
            LostSpaceWeights(
                bias=1,
                word_frequencies=left[row] + right[row],
                length=len(form),
                stem_frequency=best_stem[suspect[row]],
                final_letter=form[at - 1] in FINALS,
                vav=form[at - 1] == "ו",
            )
        )
    return Splits(places, np.array(rows, np.float64).reshape(-1, len(LostSpaceWeights._fields)))


def _frequency(lexicon: Lexicon, letters: Letters, start: Ints, end: Ints) -> Floats:
    levels: Floats = lexicon.frequencies[letters.keys(start, end)] / FREQUENCY_STEPS
    return levels
