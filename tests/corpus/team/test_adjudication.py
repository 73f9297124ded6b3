import pytest

from duckseg.errors import Conflict, UserError
from tests.support.store import ONION, add, choose, spans_of, verdicts_of
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.storage import log
from webapp.corpus.team import adjudication, disputes
from webapp.corpus.team.readings import Reading
from webapp.corpus.text.copies import open_copy


def sides(dispute):
    return {name: option.reading for option in dispute.options for name in option.people}


def test_a_dispute_over_cuts_shows_both_sides_and_is_resolved_and_undone(team, blind):
    choose(team.avi, blind, "ב|צל")
    choose(team.bat, blind, "בצל")
    assert not disputes.page(team.judge, 10)
    team.finish(blind)
    [dispute] = disputes.page(team.judge, 10)
    assert (dispute.kinds, dispute.word) == (["cuts"], "בצל")
    assert sides(dispute) == {
        "Avi": Reading((("ב", "צל"),), (False,)),
        "Bat": Reading((("בצל",),), (False,)),
    }
    adjudication.resolve(team.judge, blind, dispute.span, *sides(dispute)["Bat"])
    assert verdicts_of(team.avi, blind) == {6: "בצל"}
    assert team.owner.db.column("SELECT how FROM gold") == ["adjudicated"]
    undo.undo_last(team.judge)
    assert disputes.waiting(team.judge) == {"disputed": 1}


@pytest.mark.parametrize(("winner", "gold"), [("Avi", {10: "ב", 11: "שוק"}), ("Bat", {10: "ב|שוק"})])
def test_a_dispute_over_tokens_is_one_item(team, blind, winner, gold):
    choose(team.bat, blind, "ב|שוק")
    edits.edit(team.avi, "split", blind, spans_of(team.avi, blind, "בשוק"), ["ב", "שוק"])
    choose(team.avi, blind, "שוק")
    team.finish(blind)
    [dispute] = disputes.page(team.judge, 10)
    assert dispute.kinds == ["tokens"]
    adjudication.resolve(team.judge, blind, dispute.span, *sides(dispute)[winner])
    assert verdicts_of(team.owner, blind) == gold
    undo.undo_last(team.judge)
    assert [sides(each) for each in disputes.page(team.judge, 10)] == [sides(dispute)]


@pytest.mark.parametrize(("winner", "sentences"), [("Avi", 4), ("Bat", 3)])
def test_a_dispute_over_a_sentence_stands_until_it_is_adjudicated(team, blind, winner, sentences):
    edits.edit(team.avi, "split-sentence", blind, spans_of(team.avi, blind, "ובצל"))
    team.finish(blind)
    choose(team.avi, blind, "ו|בצל")
    choose(team.bat, blind, "ו|בצל")
    [dispute] = disputes.page(team.judge, 10)
    assert dispute.kinds == ["sentence"]
    adjudication.resolve(team.judge, blind, dispute.span, *sides(dispute)[winner])
    assert len(open_copy(team.owner, blind).table.tokens.sentences()) == sentences
    assert not disputes.waiting(team.judge)


def test_an_unsure_token_comes_with_its_note_and_the_candidates(team):
    document = add(team.owner, ONION)
    decisions.remark(team.avi, "unsure", document, [(6, 9)], "onion?")
    [dispute] = disputes.page(team.judge, 10)
    assert (dispute.kinds, dispute.unsure, dispute.notes) == (["unsure"], ["Avi"], [("Avi", "onion?")])
    assert sum(option.probability for option in dispute.options) == pytest.approx(1)


def test_a_stale_or_misshapen_adjudication_is_refused(team):
    document, seen = add(team.owner, ONION), log.Request(revision=log.head(team.owner.db))
    choose(team.avi, document, "ב|צל")
    with pytest.raises(Conflict):
        adjudication.resolve(team.judge, document, (6, 9), [["ב"], ["צל"]], False, request=seen)
    for span, tokens in (((6, 8), [["בצ"]]), ((0, 9), [["קניתי בצל"]]), ((6, 9), [["שום"]]), ((6, 9), [])):
        with pytest.raises(UserError):
            adjudication.resolve(team.judge, document, span, tokens, False)
    assert verdicts_of(team.owner, document) == {6: "ב|צל"}
