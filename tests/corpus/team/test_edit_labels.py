"""Sentence breaks, token edges and exclusions follow the rules that cuts follow."""

import pytest

from duckseg.errors import Conflict
from tests.support.store import ONION, add, choose, spans_of, verdicts_of
from tests.support.team import withdraw_all
from webapp.corpus.library import exporting
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.storage import log
from webapp.corpus.team import disputes
from webapp.corpus.team.adjudication import resolve
from webapp.corpus.team.readings import Reading
from webapp.corpus.text.copies import open_copy

AT = ONION.index("ובצל")


def edit(space, kind, document, word, *pieces, **options):
    return edits.edit(space, kind, document, spans_of(space, document, word)[:1], pieces, **options)


def sentences(space, document):
    return len(open_copy(space, document).table.tokens.sentences())


def excluded(space, document):
    copy = open_copy(space, document)
    return copy.words(copy.table.excluded.nonzero()[0])


def the_dispute(team):
    [dispute] = disputes.page(team.judge, 10)
    return dispute


def test_an_adjudicated_sentence_start_outlives_the_withdrawal_of_its_side(team, blind):
    edit(team.bat, "split-sentence", blind, "ובצל")
    team.finish(blind)
    resolve(team.judge, blind, the_dispute(team).span, [["ו", "בצל"]], True)
    withdraw_all(team, team.bat)
    assert (sentences(team.owner, blind), verdicts_of(team.owner, blind)) == (4, {AT: "ו|בצל"})
    undo.undo(team.judge, team.owner.db.value("SELECT action FROM log WHERE how = 'adjudicated'"))
    assert (sentences(team.owner, blind), verdicts_of(team.owner, blind)) == (3, {})


@pytest.mark.parametrize(("withdrawn", "tokens", "count"), [("bat", ["בשוק"], 3), ("avi", [], 4)])
def test_withdrawing_either_side_ends_its_disputes(team, blind, withdrawn, tokens, count):
    choose(team.avi, blind, "בצל")
    edit(team.bat, "split-sentence", blind, "ובצל")
    edit(team.bat, "split", blind, "בשוק", "ב", "שוק")
    team.finish(blind)
    assert disputes.waiting(team.judge) == {"disputed": 3}
    withdraw_all(team, getattr(team, withdrawn))
    assert not disputes.waiting(team.judge)
    assert (len(spans_of(team.owner, blind, "בשוק")), sentences(team.owner, blind)) == (len(tokens), count)
    undo.undo_last(team.judge)
    assert disputes.waiting(team.judge) == {"disputed": 3}


def test_withdrawing_one_of_two_different_splits_leaves_the_other(team, blind):
    edit(team.avi, "split", blind, "בשוק", "ב", "שוק")
    edit(team.bat, "split", blind, "בשוק", "בש", "וק")
    team.finish(blind)
    assert the_dispute(team).kinds == ["tokens"]
    withdraw_all(team, team.bat)
    assert (disputes.waiting(team.judge), spans_of(team.owner, blind, "שוק")) == ({}, [(11, 14)])


@pytest.mark.parametrize(
    ("kind", "question"), [("split-sentence", "sentence"), ("exclude", "exclusion"), ("split", "tokens")]
)
def test_an_annotators_edit_against_an_adjudication_is_a_dispute(team, kind, question):
    document = add(team.owner, ONION)
    choose(team.judge, document, "ו|בצל", how="adjudicated")
    edit(team.avi, kind, document, "ובצל", "ו", "בצל")
    assert the_dispute(team).kinds == [question]
    assert (sentences(team.owner, document), excluded(team.owner, document)) == (3, [])
    undo.undo_last(team.avi)
    assert verdicts_of(team.owner, document) == {AT: "ו|בצל"}


def test_a_change_of_mind_ends_a_dispute_over_a_sentence(team):
    document = add(team.owner, ONION)
    choose(team.judge, document, "ה|בצל", how="adjudicated")
    edit(team.avi, "join-sentence", document, "הבצל")
    assert verdicts_of(team.owner, document) == {16: "disputed"}
    edit(team.avi, "split-sentence", document, "הבצל")
    assert (sentences(team.owner, document), verdicts_of(team.owner, document)) == (3, {16: "ה|בצל"})


@pytest.mark.parametrize("excludes_first", [True, False])
def test_a_blind_exclusion_of_a_confirmed_word_goes_to_the_adjudicator(team, blind, excludes_first):
    steps = [lambda: edit(team.avi, "exclude", blind, "בשוק"), lambda: choose(team.bat, blind, "ב|שוק")]
    for step in steps if excludes_first else reversed(steps):
        step()
    edit(team.avi, "exclude", blind, "למרק")
    team.finish(blind)
    dispute = the_dispute(team)
    assert (dispute.kinds, excluded(team.owner, blind)) == (["exclusion"], ["למרק"])
    avis, bats = dispute.options[:2]
    assert (avis.people, avis.reading.excluded, bats.people) == (["Avi"], True, ["Bat"])
    resolve(team.judge, blind, dispute.span, *avis.reading)
    assert (disputes.waiting(team.judge), excluded(team.owner, blind)) == ({}, ["בשוק", "למרק"])
    undo.undo_last(team.judge)
    resolve(team.judge, blind, dispute.span, *bats.reading)
    assert verdicts_of(team.owner, blind) == {10: "ב|שוק"}
    undo.undo_last(team.judge)
    undo.undo_last(team.bat)
    assert excluded(team.owner, blind) == ["בשוק", "למרק"]


def test_an_adjudicators_edit_overrules_a_colleague(team):
    document = add(team.owner, ONION)
    choose(team.avi, document, "ב|שוק")
    edit(team.judge, "exclude", document, "בשוק", may_overrule=True)
    assert (disputes.waiting(team.judge), excluded(team.owner, document)) == ({}, ["בשוק"])
    edit(team.avi, "include", document, "בשוק")
    assert the_dispute(team).kinds == ["exclusion"]


def test_edits_that_go_against_nobody_are_no_dispute(team):
    document = add(team.owner, ONION)
    choose(team.avi, document, "ו|בצל")
    edit(team.bat, "split-sentence", document, "ובצל")
    edit(team.bat, "split", document, "בשוק", "ב", "שוק")
    choose(team.avi, document, "שוק")
    assert (sentences(team.owner, document), verdicts_of(team.owner, document)) == (
        4,
        {11: "שוק", AT: "ו|בצל"},
    )


@pytest.mark.parametrize(("kind", "word"), [("split-sentence", "קר"), ("join-sentence", "חם")])
def test_no_gold_sentence_has_an_end_in_dispute(team, kind, word):
    document = team.make_blind(add(team.owner, "יום קר. חם פה. די"))
    edit(team.bat, kind, document, word)
    for space in (team.avi, team.bat):
        copy = open_copy(space, document)
        spans = copy.table.tokens.spans()
        decisions.decide(
            space, [Choice(document, span, [copy.text[slice(*span)]]) for span in spans], "sweep"
        )
    team.finish(document)
    lines = "".join(exporting.export(team.owner, "text", gold_only=True)).split("\n")
    assert list(filter(None, lines)) == (["חם פה.", "די"] if word == "קר" else ["די"])


def test_a_name_stands_only_on_a_reading_that_its_person_gave(team, blind):
    edit(team.avi, "split-sentence", blind, "ובצל")
    choose(team.bat, blind, "ו|בצל")
    team.finish(blind)
    options = {option.reading: option.people for option in the_dispute(team).options}
    cut = (("ו", "בצל"),)
    assert {reading: names for reading, names in options.items() if names} == {
        Reading(cut, (False,)): ["Bat"]
    }
    assert Reading(cut, (True,)) in list(options)[:9]


def test_a_sentence_that_starts_inside_a_disputed_token_is_part_of_its_reading(team):
    document = team.make_blind(add(team.owner, "ירד גשםקר פה"))
    edit(team.avi, "split", document, "גשםקר", "גשם", "קר")
    edit(team.avi, "split-sentence", document, "קר")
    for space, word in ((team.avi, "גשם"), (team.avi, "קר"), (team.bat, "גשםקר")):
        choose(space, document, word)
    team.finish(document)
    dispute = the_dispute(team)
    assert dispute.options[0].reading == Reading((("גשם",), ("קר",)), (False, True))
    resolve(team.judge, document, dispute.span, *dispute.options[0].reading)
    withdraw_all(team, team.avi)
    assert (sentences(team.owner, document), verdicts_of(team.owner, document)) == (2, {4: "גשם", 7: "קר"})


def test_an_adjudicators_single_choice_resolves_a_dispute_over_cuts_but_no_other(team, blind):
    choose(team.avi, blind, "ב|צל")
    choose(team.bat, blind, "בצל")
    edit(team.avi, "split-sentence", blind, "ובצל")
    team.finish(blind)
    choose(team.judge, blind, "בצל", how="sweep", may_overrule=True)
    assert verdicts_of(team.owner, blind)[6] == "disputed"
    choose(team.judge, blind, "בצל", may_overrule=True)
    with pytest.raises(Conflict, match="Adjudication"):
        choose(team.judge, blind, "ו|בצל", may_overrule=True)
    assert verdicts_of(team.owner, blind) == {6: "בצל", AT: "disputed"}


def test_an_adjudication_is_refused_if_an_edit_came_after_its_page(team):
    document = add(team.owner, ONION)
    decisions.remark(team.avi, "unsure", document, [(10, 14)])
    seen = log.Request(revision=log.head(team.owner.db))
    edit(team.bat, "exclude", document, "בשוק")
    with pytest.raises(Conflict, match="elsewhere"):
        resolve(team.judge, document, (10, 14), [["בשוק"]], False, request=seen)
