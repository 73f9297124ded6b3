from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckseg.candidates.affixes import affixes_for
from duckseg.context.corpus import Corpus
from duckseg.context.language import frequencies, language_relatives
from duckseg.methods.duck.duck import untrained_weights
from duckseg.methods.duck.explanation import find_witnesses
from duckseg.methods.duck.in_corpus import duck_over
from duckseg.methods.duck.published import formulas
from duckseg.pipeline import segment
from duckseg.text.document import Document
from tests.support.witnesses import WORDS, plain_witnesses

AFFIXES = affixes_for()
WEIGHTS = np.random.default_rng(0).normal(size=untrained_weights(AFFIXES).shape)
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=25)


def explain_first(words, level="document", counts=None):
    duck = duck_over(Corpus([Document("d", " ".join(words))]), np.array([0]), (level,))
    return duck, find_witnesses(duck, 0, level, counts or Counter(words), WEIGHTS)


@given(TEXTS)
def test_witnesses_are_those_of_a_plain_count(words):
    _, found = explain_first(words)
    assert [{each.form: each.count for each in own} for own in found] == plain_witnesses(words[0], words)


@given(TEXTS)
def test_their_terms_add_up_to_the_scores(words):
    duck, found = explain_first(words)
    totals = [duck.bias(index, WEIGHTS) + sum(each.term for each in own) for index, own in enumerate(found)]
    assert totals == pytest.approx(duck.scores(WEIGHTS).tolist())


@given(TEXTS)
def test_the_filled_formula_gives_the_odds_of_method_published(words):
    [formula] = formulas(AFFIXES.candidates(words[0]), {"document": explain_first(words)[1]})
    [result] = segment([Document("d", " ".join(words))], "published", ("document",))
    for term in formula.terms if formula.total else []:
        cuts = AFFIXES.options(words[0])[term.candidate]
        assert term.probability == pytest.approx(dict(result.ranked(0))[cuts])


def test_the_formula_stops_at_the_first_level_with_a_witness():
    sentence, document = ["בצל"], ["בצל", "הבצל", "והבצל", "הצל", "הבצל", "בצלו"]
    witnesses = {"sentence": explain_first(sentence)[1], "document": explain_first(document)[1]}
    narrow, wide = formulas(AFFIXES.candidates("בצל"), witnesses)
    assert (narrow.decides, wide.decides) == (False, True)
    assert [term.probability for term in narrow.terms] == [None, None]
    assert [(term.prefix, term.host, term.witnesses, term.probability) for term in wide.terms] == [
        ("", "בצל", {"הבצל": 2, "והבצל": 1}, 0.75),
        ("ב", "צל", {"הצל": 1}, 0.25),
    ]


@pytest.mark.parametrize("word", ["בצל", "מהגן", "דרכו", "סקופים", "לשמנו"])
def test_the_languages_witnesses_are_listed_words_and_make_up_the_scores(word):
    duck, found = explain_first([word], "language", language_relatives(word, AFFIXES))
    for index, own in enumerate(found):
        assert all(each.count == round(frequencies()[each.form] * 1e9) for each in own)
        total = duck.bias(index, WEIGHTS) + sum(each.term for each in own)
        assert total == pytest.approx(duck.scores(WEIGHTS)[index], abs=0.05)
