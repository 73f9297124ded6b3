import time

import pytest

from duckseg.errors import Conflict, UserError
from tests.support.store import ONION, add, choose, spans_of, verdicts_of
from tests.support.team import withdraw_all
from webapp.corpus.library import filing, maintenance
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.team import withdrawals
from webapp.corpus.team.withdrawals import Period


def test_withdrawal_takes_one_person_and_one_stretch_of_time(team, blind):
    document = add(team.owner, "בצל בשוק, הבצל בשמן.", "open")
    choose(team.avi, document, "בצל")
    weights, since = team.owner.reopened().packed_weights, time.time()
    choose(team.avi, document, "בשוק")
    choose(team.avi, blind, "בשוק")
    choose(team.bat, blind, "ב|שוק")
    until = time.time()
    choose(team.avi, blind, "בצל")
    assert withdrawals.withdraw(team.judge, Period(team.avi.person, since, until)) == 2
    assert verdicts_of(team.owner, document) == {0: "בצל"}
    assert [verdicts_of(each, blind) for each in (team.avi, team.bat)] == [{6: "בצל"}, {10: "ב|שוק"}]
    assert team.owner.reopened().packed_weights == weights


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


def test_withdrawals_are_listed_and_anyone_who_adjudicates_can_undo_one(team, blind):
    choose(team.avi, blind, "ב|צל")
    choose(team.avi, blind, "ב|שוק")
    edits.edit(team.bat, "split-sentence", blind, spans_of(team.bat, blind, "ובצל"))
    team.finish(blind)
    before = verdicts_of(team.owner, blind)
    assert withdraw_all(team, team.avi) == 2
    [listed] = withdrawals.listed(team.owner)
    assert (listed.by, listed.whose, listed.decisions) == (team.judge.person, team.avi.person, 2)
    withdrawals.reinstate(team.owner, listed.action)
    assert verdicts_of(team.owner, blind) == before
    assert [each.stands for each in (listed, *withdrawals.listed(team.owner))] == [True, False]
    with pytest.raises(Conflict, match="already undone"):
        withdrawals.reinstate(team.owner, listed.action)
    with pytest.raises(UserError, match="no withdrawal"):
        withdrawals.reinstate(team.owner, 1)
