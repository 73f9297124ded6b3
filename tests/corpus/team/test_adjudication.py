import time

import pytest

from duckseg.errors import Conflict, UserError
from tests.support.store import ONION, add, choose, spans_of, verdicts_of
from webapp.corpus.library import filing, maintenance
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.storage import log
from webapp.corpus.team import adjudication, disputes
from webapp.corpus.team.adjudication import Period
from webapp.corpus.text.copies import open_copy


def sides(dispute):
    return {name: option.reading for option in dispute.options for name in option.people}


def test_a_dispute_over_cuts_shows_both_sides_and_is_settled_and_undone(team, blind):
    choose(team.avi, blind, "ב|צל")
    choose(team.bat, blind, "בצל")
    assert not disputes.page(team.judge, 10)
    team.finish(blind)
    [dispute] = disputes.page(team.judge, 10)
    assert (dispute.kind, dispute.word) == ("cuts", "בצל")
    assert sides(dispute) == {"Avi": ((("ב", "צל"),), False), "Bat": ((("בצל",),), False)}
    adjudication.resolve(team.judge, blind, dispute.span, *sides(dispute)["Bat"])
    assert verdicts_of(team.avi, blind) == {6: "בצל"}
    assert team.owner.db.column("SELECT how FROM gold") == ["adjudicated"]
    undo.undo_last(team.judge)
    assert disputes.waiting(team.judge) == {"disputed": 1}


@pytest.mark.parametrize(("winner", "gold"), [("Avi", {10: "ב", 11: "שוק"}), ("Bat", {10: "ב|שוק"})])
def test_a_dispute_over_tokens_is_one_item(team, blind, winner, gold):
    choose(team.bat, blind, "ב|שוק")
    edits.edit(team.avi, "split", blind, spans_of(team.avi, blind, "בשוק"), ["ב", "שוק"])
    team.finish(blind)
    [dispute] = disputes.page(team.judge, 10)
    assert dispute.kind == "tokens"
    adjudication.resolve(team.judge, blind, dispute.span, *sides(dispute)[winner])
    assert verdicts_of(team.owner, blind) == gold
    undo.undo_last(team.judge)
    assert [sides(each) for each in disputes.page(team.judge, 10)] == [sides(dispute)]


@pytest.mark.parametrize(("winner", "sentences"), [("Avi", 4), ("Bat", 3)])
def test_a_dispute_over_a_sentence_stands_until_it_is_adjudicated(team, blind, winner, sentences):
    edits.edit(team.avi, "split-sentence", blind, spans_of(team.avi, blind, "ובצל"))
    team.finish(blind)
    choose(team.avi, blind, "ו|בצל")
    [dispute] = disputes.page(team.judge, 10)
    assert dispute.kind == "sentence"
    adjudication.resolve(team.judge, blind, dispute.span, *sides(dispute)[winner])
    assert len(open_copy(team.owner, blind).table.tokens.sentences()) == sentences
    assert not disputes.waiting(team.judge)


def test_an_unsure_token_comes_with_its_note_and_the_candidates(team):
    document = add(team.owner, ONION)
    decisions.remark(team.avi, "unsure", document, [(6, 9)], "onion?")
    [dispute] = disputes.page(team.judge, 10)
    assert (dispute.kind, dispute.unsure, dispute.notes) == ("unsure", ["Avi"], [("Avi", "onion?")])
    assert sum(option.probability for option in dispute.options) == pytest.approx(1)


def test_a_stale_or_misshapen_settlement_is_refused(team):
    document, seen = add(team.owner, ONION), log.Request(revision=log.head(team.owner.db))
    choose(team.avi, document, "ב|צל")
    with pytest.raises(Conflict):
        adjudication.resolve(team.judge, document, (6, 9), [["ב"], ["צל"]], False, seen)
    for span, tokens in (((6, 8), [["בצ"]]), ((0, 9), [["קניתי בצל"]]), ((6, 9), [["שום"]]), ((6, 9), [])):
        with pytest.raises(UserError):
            adjudication.resolve(team.judge, document, span, tokens, False)
    assert verdicts_of(team.owner, document) == {6: "ב|צל"}


def test_withdrawal_takes_one_person_and_one_stretch_of_time(team, blind):
    document = add(team.owner, "בצל בשוק, הבצל בשמן.", "open")
    choose(team.avi, document, "בצל")
    weights, since = team.owner.reopened().packed_weights, time.time()
    choose(team.avi, document, "בשוק")
    choose(team.avi, blind, "בשוק")
    choose(team.bat, blind, "ב|שוק")
    until = time.time()
    choose(team.avi, blind, "בצל")
    assert adjudication.withdraw(team.judge, Period(team.avi.person, since, until)) == 2
    assert verdicts_of(team.owner, document) == {0: "בצל"}
    assert [verdicts_of(each, blind) for each in (team.avi, team.bat)] == [{6: "בצל"}, {10: "ב|שוק"}]
    assert team.owner.reopened().packed_weights == weights


def withdraw_all(team, person):
    return adjudication.withdraw(team.judge, Period(person.person, 0, time.time() + 1))


def test_undoing_a_withdrawal_brings_back_choices_tokens_and_weights(team, blind):
    document = add(team.owner, "בצל בשוק, הבצל בשמן.", "open")
    choose(team.avi, document, "בצל")
    edits.edit(team.avi, "split", document, [(4, 8)], ["ב", "שוק"])
    choose(team.avi, document, "שוק")
    choose(team.avi, blind, "ב|שוק")
    weights = team.owner.reopened().packed_weights
    for _ in range(2):
        assert withdraw_all(team, team.avi) == 4
        assert verdicts_of(team.avi, document) == verdicts_of(team.avi, blind) == {}
        undo.undo_last(team.judge)
        assert verdicts_of(team.avi, document) == {0: "בצל", 5: "שוק"}
        assert [verdicts_of(each, blind) for each in (team.avi, team.bat)] == [{10: "ב|שוק"}, {}]
        assert team.owner.reopened().packed_weights == weights
    assert not maintenance.rebuild_project(team.owner.reopened(), lambda _: None)
    undo.undo_last(team.avi)
    assert verdicts_of(team.avi, blind) == {}


def test_a_reinstated_choice_yields_to_a_later_change_of_mind(team):
    document = add(team.owner, ONION)
    choose(team.avi, document, "ב|צל")
    withdraw_all(team, team.avi)
    choose(team.avi, document, "בצל")
    [entry] = undo.undo_last(team.judge)
    assert verdicts_of(team.owner, document) == {6: "בצל"}
    with pytest.raises(Conflict, match="already undone"):
        undo.undo(team.judge, entry.action)


def test_a_withdrawal_is_undone_in_a_binned_document_too(team):
    kept, binned = add(team.owner, ONION), add(team.owner, "אכלנו בצל", "binned")
    decisions.decide(team.avi, [Choice(each, (6, 9), ["בצל"]) for each in (kept, binned)], "bulk")
    filing.delete(team.owner, binned)
    withdraw_all(team, team.avi)
    undo.undo_last(team.judge)
    filing.restore(team.owner, binned)
    assert verdicts_of(team.owner, kept) == verdicts_of(team.owner, binned) == {6: "בצל"}


def test_a_withdrawal_is_not_undone_under_other_peoples_blind_work(team):
    document = add(team.owner, ONION)
    choose(team.owner, document, "בצל")
    withdraw_all(team, team.owner)
    team.make_blind(document)
    with pytest.raises(Conflict, match="blind"):
        undo.undo_last(team.judge)
