"""Offers a further candidate for a rare form that may be two words with the space lost, as in ספרשירים.

No affix list allows that cut, so without it the ranker would be sure of a wrong answer.
"""

import re

import numpy as np

from duckseg.candidates.vocabulary import Vocabulary
from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.features import Spans
from duckseg.methods.ranker.letters import Letters
from duckseg.methods.ranker.lexicon import FREQUENCY_STEPS, RARE
from duckseg.methods.ranker.model import Ranker
from duckseg.methods.ranker.scoring import prior
from duckseg.text.document import Cuts, Document, joined_cuts
from duckseg.util.arrays import Floats, Ints, argmax, firsts, ranges

_is_plain = re.compile("[א-ת]{4,30}").fullmatch
_ENDINGS = frozenset(("ים", "ות", "ית", "יה", "יו", "יות", "יים", "יהם", "תם", "תי", "נו", "הם"))
_LEAST, _MOST = 0.02, 0.97

# A logistic regression on the 707 suspect forms of the training and dev gold, of which 49 are two words.
# Its bias is lowered by 1, since ordinary text loses fewer spaces than that gold did.
_HALVES, _LENGTH, _OWN_STEM, _BIAS = 0.93, 1.78, -2.58, -28.4
_LAST_LETTER = {**dict.fromkeys("ךםןףץ", 8.3), "ו": -2.3, **dict.fromkeys("כמנפצ", -np.inf)}
"""Of the first half. A final letter gives the space away, while ו also ends מיקרו and its like."""


def two_word_readings(ranker: Ranker, corpus: Corpus, tokens: Ints) -> dict[str, tuple[Cuts, float]]:
    """For each suspect form of the tokens: its space with each word's likeliest cuts, and how likely."""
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
    letters = Letters([vocabulary.forms[form] for form in forms.tolist()])
    rare = forms[_frequency(ranker, letters, letters.first[:-1], letters.first[1:]) <= RARE]
    suspects = np.array([form for form in rare.tolist() if _is_plain(vocabulary.forms[form])], np.int64)
    if not len(suspects):
        return {}
    spans = Spans(vocabulary, suspects)
    letters, lengths = spans.letters, np.diff(spans.letters.first)
    stems = np.maximum(
        *(_frequency(ranker, letters, spans.stem_start, end) for end in (spans.stem_end, spans.end))
    )
    by_form = _BIAS + _LENGTH * lengths + _OWN_STEM * np.maximum.reduceat(stems, spans.first[:-1])
    # Every place that leaves two letters on each side.
    suspect = np.repeat(np.arange(len(suspects)), lengths - 3)
    start, end = letters.first[suspect], letters.first[suspect + 1]
    place = ranges(letters.first[:-1] + 2, lengths - 3)
    left, right = _frequency(ranker, letters, start, place), _frequency(ranker, letters, place, end)
    scores = by_form[suspect] + _HALVES * (left + right)
    prefixes = set(map("".join, vocabulary.affixes.sequences))
    found: dict[str, tuple[int, float]] = {}
    for row in np.flatnonzero(np.minimum(left, right) > RARE).tolist():
        form, at = vocabulary.forms[suspects[suspect[row]]], int(place[row] - start[row])
        odds = float(np.exp(scores[row] + _LAST_LETTER.get(form[at - 1], 0)))
        probability = _MOST * odds / (1 + odds)
        is_affix = form[:at] in prefixes or form[at:] in _ENDINGS
        if not is_affix and probability > found.get(form, (0, _LEAST))[1]:
            found[form] = at, probability
    return found


def _frequency(ranker: Ranker, letters: Letters, start: Ints, end: Ints) -> Floats:
    levels: Floats = ranker.lexicon.frequencies[letters.keys(start, end)] / FREQUENCY_STEPS
    return levels
