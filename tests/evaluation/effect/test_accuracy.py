import pytest

from duckseg.evaluation.effect.accuracy import Gain, accuracy_on
from duckseg.evaluation.scores import evaluate
from duckseg.formats.reading import read_paths
from tests.support.gold import gold_document

KITCHEN = "בצל ה|בצל ש|ה|בצל מ|ה|בצל"


def test_only_fully_labelled_documents_are_scored():
    found = accuracy_on([gold_document(KITCHEN), gold_document("ב|צל ה|צל?")])
    assert (found.documents, found.tokens["ambiguous"].right["document"].total) == (1, 4)
    assert accuracy_on([gold_document("ב|צל ה|צל?")]) is None


def test_the_document_fixes_the_onion():
    curve = accuracy_on([gold_document(KITCHEN)]).tokens["ambiguous"]
    gain = curve.document["alone"]
    assert gain.fixed > 0
    assert gain.fixed - gain.broken == curve.right["document"].count - curve.right["none"].count


def test_gold_that_is_no_candidate_counts_as_wrong():
    right = accuracy_on([gold_document("בצ|ל")]).tokens["ambiguous"].right
    assert {(share.count, share.total) for share in right.values()} == {(0, 1)}


@pytest.mark.parametrize(("date", "has_period"), [("", False), ("2020", True)])
def test_the_period_is_a_step_only_with_dates(date, has_period):
    right = accuracy_on([gold_document(KITCHEN, date=date)]).tokens["ambiguous"].right
    assert ("period" in right) == has_period


@pytest.mark.parametrize(
    ("fixed", "broken", "verdict"),
    [(0, 0, "no clear difference"), (5, 0, "no clear difference"), (30, 10, "helps"), (10, 30, "hurts")],
)
def test_a_gain_is_claimed_only_beyond_chance(fixed, broken, verdict):
    assert Gain(fixed, broken, 100).verdict == verdict


def test_a_step_is_what_evaluate_gives_for_its_levels(shared):
    documents = list(read_paths([shared / "data/gold/wiki-dev.conllu"], gold=True))
    right = accuracy_on(documents).tokens["ambiguous"].right
    levels = tuple(right)[1:]
    for last in ("document", "language"):
        report = evaluate(documents, "duck", levels[: levels.index(last) + 1], words=False)
        # `evaluate` splits the few gold tokens that our tokenizer would.
        assert 100 * right[last].rate == pytest.approx(report["tokens"]["ambiguous"]["percent"], abs=0.2)
