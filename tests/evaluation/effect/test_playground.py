import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckseg.errors import TooLarge
from duckseg.evaluation.effect.playground import MOST_CHARACTERS, examples, run_playground
from duckseg.pipeline import segment
from duckseg.text.document import Document

DOCUMENT = ("document",)


def with_witnesses(count):
    word, documents = examples()
    return run_playground(
        [" ".join([each.text, *each.additions[:count]]) for each in documents], word, DOCUMENT
    )


def test_one_witness_flips_the_onion_and_each_further_one_firms_it_up():
    steps = [with_witnesses(count) for count in range(4)]
    assert [kitchen.best.pieces for kitchen, _ in steps] == [["ב", "צל"], *[["בצל"]] * 3]
    for document in (0, 1):
        odds = [step[document].readings[document].probability for step in steps]
        assert odds == sorted(set(odds))
    assert [each.witnesses for each in steps[1][0].readings] == [["הבצל"], []]


def test_a_witness_that_lowers_the_odds_is_not_shown_as_support():
    bare, chained = run_playground(["בצל", "בצל כשהצל"], "בצל", DOCUMENT)
    shade = chained.readings[1]
    raised = shade.probability > bare.readings[1].probability
    assert (shade.witnesses, shade.against) == ((["כשהצל"], []) if raised else ([], ["כשהצל"]))


def test_its_odds_are_those_of_method_duck():
    text = "בצל הבצל והצל"
    [outcome], [segmented] = (
        run_playground([text], "בצל", DOCUMENT),
        segment([Document("", text)], "duck", DOCUMENT),
    )
    assert [each.probability for each in outcome.readings] == pytest.approx(segmented.probabilities[:2])


def test_the_other_text_speaks_only_at_the_corpus_level():
    texts = ["בצל", "הבצל"]
    assert run_playground(texts, "בצל", DOCUMENT)[0].readings[0].witnesses == []
    assert run_playground(texts, "בצל", ("corpus",))[0].readings[0].witnesses == ["הבצל"]


@given(
    st.lists(st.sampled_from(["בצל", "בְּצֵל", "הצל", "ה", " ", "\n", ".", "<b>", "\u200f", "7"])).map("".join)
)
def test_the_text_comes_back_whole(text):
    outcome, _ = run_playground([text, ""], "בצל", DOCUMENT)
    assert "".join(each.text for each in outcome.runs) == text
    assert all("".join(each.pieces) == each.text for each in outcome.runs if each.pieces)


def test_a_long_text_is_refused():
    with pytest.raises(TooLarge):
        run_playground(["א" * (MOST_CHARACTERS + 1)], "בצל", DOCUMENT)


def test_a_witness_under_a_long_chain_is_listed_as_the_text_has_it():
    [result] = run_playground(["בצל ומהבצל"], "בצל", DOCUMENT)
    assert [*result.readings[0].witnesses, *result.readings[0].against] == ["ומהבצל"]
    [result] = run_playground(["מהגן ומהגן"], "מהגן", DOCUMENT)
    [garden] = [each for each in result.readings if each.pieces == ["מ", "ה", "גן"]]
    assert garden.unweighted == ["ומהגן"]
