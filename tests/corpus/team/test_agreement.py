import numpy as np
import pytest

from tests.support.store import ONION, SHADE, add, choose, spans_of
from webapp.corpus.library import filing
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.team import agreement


def test_kappa_gives_the_published_example():
    # The 100 dialogue acts in the survey of inter-coder agreement by Artstein and Poesio (2008).
    assert agreement.kappa(np.array([[46, 6, 0], [0, 32, 0], [0, 6, 10]])) == pytest.approx(0.8013, abs=5e-5)


@pytest.mark.parametrize(
    ("table", "kappa"), [([[5, 0], [0, 2]], 1), ([[0, 4], [4, 0]], -1), ([[9, 3], [3, 1]], 0)]
)
def test_kappa_runs_from_opposite_through_chance_to_perfect(table, kappa):
    assert agreement.kappa(np.array(table)) == pytest.approx(kappa)


def test_kappa_is_undefined_when_nobody_ever_cuts():
    assert agreement.figures(((3, 3, 9, *[0] * 15),)).kappa == (None, None)


def test_figures_match_a_count_by_hand(team):
    document = team.make_blind(add(team.owner, "בצל הבית.\nבצל הבית."))
    for space, reading in ((team.avi, "ב|צל"), (team.bat, "בצל")):
        choose(space, document, reading)
        choose(space, document, "ה|בית")
    choose(team.avi, document, "ב|צל", 1)
    assert not agreement.report(team.owner).pairs
    team.finish(document)

    report = agreement.report(team.owner)
    [pair] = report.pairs
    assert pair.names == ("Avi", "Bat")
    everything, ambiguous = pair.figures["all"], pair.figures["ambiguous"]
    assert (everything.tokens, everything.observed) == (3, (2 / 3, None))
    assert (ambiguous.tokens, ambiguous.observed) == (2, (1 / 2, None))
    # Of 8 letters they agree on 7. Avi has a sentence, 2 cuts and 5 blanks; Bat a sentence, 1 cut and 6.
    chance = (1 * 1 + 2 * 1 + 5 * 6) / 64
    assert everything.kappa.value == pytest.approx((7 / 8 - chance) / (1 - chance))
    assert report.kinds == [("prefix", "ב", 1, [("בצל", 1)])]


def test_disputes_over_tokens_and_sentences_count(team, blind):
    edits.edit(team.avi, "split", blind, spans_of(team.avi, blind, "בשוק"), ["ב", "שוק"])
    edits.edit(team.avi, "split-sentence", blind, spans_of(team.avi, blind, "למרק"))
    for reading in ("ב", "שוק", "ל|מרק"):
        choose(team.avi, blind, reading)
    for reading in ("ב|שוק", "ל|מרק"):
        choose(team.bat, blind, reading)
    team.finish(blind)
    report = agreement.report(team.owner)
    assert {kind.name: kind.forms for kind in report.kinds} == {
        "token": [("בשוק", 1)],
        "sentence": [("למרק", 1)],
    }
    assert report.pairs[0].figures["ambiguous"].observed.value == 0


def test_nothing_after_the_opening_changes_it(team, blind):
    choose(team.avi, blind, "ב|צל")
    choose(team.bat, blind, "בצל")
    decisions.remark(team.bat, "unsure", blind, spans_of(team.bat, blind, "בשוק"))
    team.finish(blind)
    before = agreement.report(team.owner)
    assert before.pairs[0].unsure == 1
    undo.undo_last(team.avi)
    choose(team.avi, blind, "בצל")
    choose(team.judge, blind, "בצל", how="adjudicated")
    assert agreement.report(team.owner) == before
    filing.delete(team.owner, blind)
    assert not agreement.report(team.owner).pairs


def test_the_pull_is_counted_apart_for_hidden_suggestions(team):
    for text in (ONION, SHADE):
        document = team.make_blind(add(team.owner, text, text[:5]), hidden_from=1)
        word = "בשוק" if text is ONION else "העץ"
        choose(team.avi, document, f"{word[:-1]}|{word[-1]}")
        choose(team.bat, document, f"{word[0]}|{word[1:]}")
        team.finish(document)
    assert agreement.report(team.owner).pull == {"hidden": (0, 2), "shown": (2, 2)}


def test_intervals_widen_when_disagreement_clusters_in_documents():
    def width(wrong):
        rows = tuple((100, 100 - n, 300, n, 0, 0, 0, 100 - n, *[0] * 10) for n in wrong)
        found = agreement.figures(rows)
        assert found.observed.value == 0.9
        assert found.kappa.interval[0] <= found.kappa.value <= found.kappa.interval[1]
        return np.ptp(found.observed.interval)

    assert width([10] * 20) == 0
    # The standard error of the mean of twenty documents at 0 or 20% is 0.1 / sqrt(20).
    assert width([0, 20] * 10) == pytest.approx(2 * 1.96 * 0.1 / 20**0.5, rel=0.15)
