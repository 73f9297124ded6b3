import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckseg.candidates.affixes import affixes_for, shipped_lists
from duckseg.context.corpus import Corpus
from duckseg.context.levels import LEVELS
from duckseg.methods.duck import duck, in_corpus
from duckseg.methods.duck.in_corpus import duck_over, duck_scores
from duckseg.model import shipped_model
from duckseg.pipeline import segment
from duckseg.text.document import Document

WORDS = st.sampled_from(re.split(" ", "בצל הבצל ובבצל הצל צל צלו דרך בדרכו דרכם לו בְּצֵל . \n 7"))
DOCUMENTS = st.lists(
    st.builds(
        Document,
        id=st.just("d"),
        text=st.lists(WORDS, max_size=15).map(lambda words: " ".join(["בצל", *words])),
        category=st.sampled_from("ab"),
        date=st.sampled_from(["", "2020-01", "2021"]),
    ),
    min_size=1,
    max_size=4,
)
WEIGHTS = np.random.default_rng(0).normal(size=duck.untrained_weights(affixes_for()).shape)


def duck_of(documents):
    corpus = Corpus(documents)
    return duck_over(corpus, np.arange(len(corpus)), LEVELS)


@given(DOCUMENTS)
def test_the_gradient_is_the_transpose_of_the_scores(documents):
    evidence = duck_of(documents)
    residuals = np.random.default_rng(1).normal(size=evidence.batch.first[-1])
    assert (evidence.gradient(residuals) * WEIGHTS).sum() == pytest.approx(
        evidence.scores(WEIGHTS) @ residuals
    )


@given(DOCUMENTS)
def test_scoring_in_blocks_changes_nothing(documents):
    corpus = Corpus(documents)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(in_corpus, "_BLOCK", 5)
        scores = duck_scores(corpus, np.arange(len(corpus)), LEVELS, WEIGHTS)
    assert scores == pytest.approx(duck_of(documents).scores(WEIGHTS))


@pytest.mark.parametrize("affixes", [affixes_for(), affixes_for().without_suffixes()])
@pytest.mark.parametrize(("witness", "cuts"), [("הבצל", ()), ("ובבצל", ()), ("הצל", (1,)), ("מהצל", (1,))])
def test_one_witness_decides_between_onion_and_shade(witness, cuts, affixes):
    text = f"ישבתי ואכלתי בצל. {witness}"
    [result] = segment([Document("d", text)], "duck", ("document",), affixes=affixes)
    assert result.cuts(2) == cuts


@pytest.mark.parametrize("level", ["category", "period"])
def test_a_witness_counts_only_in_its_own_category_or_period(level):
    def onion(category, date):
        witness = Document("w", "הבצל", category=category, date=date)
        [result] = segment([Document("d", "בצל", category="a", date="2020")], "duck", (level,), [witness])
        return result.probabilities[0]

    assert onion("a", "2020-05") > onion("b", "2021") + 0.1


def test_an_added_affix_gets_live_weights():
    lists = shipped_lists()
    lists["prefixes"][1].append("ד")
    affixes = affixes_for(lists)
    assert duck.named(shipped_model().duck.weights(affixes, ("document",)), affixes)["document"]["ד"] > 0


def test_a_step_favours_the_choice_and_does_not_grow_with_the_group():
    weights = shipped_model().duck.weights(affixes_for(), LEVELS)
    corpus = Corpus([Document("d", "בצל " * 50 + "הצל")])
    one, many = (duck_over(corpus, np.arange(count), LEVELS) for count in (1, 50))
    step = one.step(weights, np.zeros(1, int))
    assert one.probabilities(weights + step)[0] > one.probabilities(weights)[0]
    assert many.step(weights, np.zeros(50, int)) == pytest.approx(step)
    assert not one.step(weights, np.full(1, -1)).any()
