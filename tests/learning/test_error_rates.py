import numpy as np
import pytest

from duckseg.learning.error_rates import ErrorRates, likely_range, predictors, unfamiliarity


def tokens(random, count, unfamiliar):
    doubt = np.exp(random.uniform(-10, -1, count))
    return doubt, predictors(doubt, random.random(count) < 0.5, np.full(count, unfamiliar))


@pytest.mark.parametrize("overconfidence", [0.5, 1.0, 3.0])
def test_answers_correct_the_estimate_and_narrow_the_range(overconfidence):
    random = np.random.default_rng(0)
    doubt, rows = tokens(random, 3000, 1.0)
    truth = 1 / (1 + 1 / (overconfidence * (doubt / (1 - doubt)) ** 0.7))
    fitted = ErrorRates.fit(rows, random.random(len(doubt)) < truth, np.ones(len(doubt)))
    assert fitted.risk(rows).sum() == pytest.approx(truth.sum(), rel=0.2)
    assert fitted.spread(rows) < ErrorRates().spread(rows) / 2


def test_before_any_answer_unfamiliar_text_gets_more_errors_and_a_wider_range():
    familiar, strange = (tokens(np.random.default_rng(0), 1000, each)[1] for each in (0.0, 1.0))
    rates = ErrorRates()
    assert rates.risk(strange).sum() > rates.risk(familiar).sum()
    assert rates.spread(strange) > rates.spread(familiar)


def test_a_few_doubtful_words_do_not_make_a_text_unfamiliar():
    assert unfamiliarity(np.array([0.4, 0.0])) < 0.3
    assert unfamiliarity(np.tile([0.4, 0.0], 500)) == 1


@pytest.mark.parametrize("errors", [0.01, 1, 50, 5000])
def test_the_range_holds_its_middle(errors):
    low, high = likely_range(errors, 0.3)
    assert 0 <= low < errors < high
