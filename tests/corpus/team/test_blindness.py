import random

import numpy as np
import pytest

from duckseg.errors import Conflict, Forbidden, UserError
from duckseg.text.document import pieces_of
from tests.support.store import ONION, SHADE, add, choose, probability, spans_of, verdicts_of
from webapp.corpus.learned import gold
from webapp.corpus.library import filing, maintenance, rebuilding
from webapp.corpus.review import decisions, edits, queue, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.team import assignments, blindness, comparison, disputes
from webapp.corpus.team.adjudication import resolve
from webapp.corpus.text import documents, token_tables
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker


def everything(db):
    tables = db.column("SELECT name FROM sqlite_schema WHERE type = 'table'")
    return {table: db.rows(f"SELECT * FROM {table}") for table in tables}


def test_each_annotator_sees_only_their_own_choices_and_nobody_has_gold(team, blind):
    weights = team.owner.reopened().packed_weights
    choose(team.avi, blind, "ב|צל")
    choose(team.bat, blind, "בצל")
    Worker(team.owner.db).finish()
    assert [verdicts_of(each, blind) for each in (team.avi, team.bat, team.owner)] == [
        {6: "ב|צל"},
        {6: "בצל"},
        {},
    ]
    assert not team.owner.db.rows("SELECT * FROM gold")
    assert team.owner.reopened().packed_weights == weights


def test_others_cannot_work_in_it(team, blind):
    with pytest.raises(Forbidden):
        choose(team.judge, blind, "בצל")
    assert not queue.next_items(team.judge, 5)
    assert queue.next_items(team.avi, 5)


def test_the_model_stays_as_it_was_at_assignment(team, blind):
    other = add(team.owner, SHADE, "shade")
    frozen, live = probability(team.avi, blind, "ב|צל"), probability(team.owner, blind, "ב|צל")
    assert frozen == pytest.approx(live, abs=1e-5)
    for occurrence in (0, 1):
        choose(team.bat, other, "ב|צל", occurrence)
        choose(team.bat, blind, "ב|צל", occurrence)
    Worker(team.owner.db).finish()
    assert probability(team.avi, blind, "ב|צל") == frozen
    assert probability(team.owner, blind, "ב|צל") != live


def test_a_document_with_decisions_cannot_go_blind_until_they_are_undone(team):
    document = add(team.owner, ONION)
    action = choose(team.avi, document, "בצל")
    with pytest.raises(Conflict, match="already has decisions"):
        team.make_blind(document)
    undo.undo(team.avi, action)
    assert documents.find(team.owner, team.make_blind(document)).blind


def test_it_opens_only_when_both_have_finished(team, blind):
    for space, reading in ((team.avi, "ב|צל"), (team.bat, "בצל")):
        choose(space, blind, reading)
        choose(space, blind, "ב|שוק")
    assignments.set_finished(team.avi, blind, True)
    Worker(team.owner.db).finish()
    assert documents.find(team.owner, blind).blind

    team.finish(blind)
    assert verdicts_of(team.avi, blind) == verdicts_of(team.owner, blind) == {6: "disputed", 10: "ב|שוק"}
    db = team.owner.db
    for table in ("token_tables", "verdicts", "queue", "document_votes"):
        assert db.column(f"SELECT DISTINCT annotator FROM {table}") == [0]
    assert not db.rows("SELECT * FROM blind_annotators")
    assert queue.next_items(team.judge, 5)


def test_agreed_gold_teaches_once_opened_and_a_dispute_does_not(team):
    shipped = team.owner.reopened().packed_weights
    for text, second, moves in ((ONION, "בצל", False), (SHADE, "ב|צל", True)):
        document = team.make_blind(add(team.owner, text, second))
        choose(team.avi, document, "ב|צל")
        choose(team.bat, document, second)
        team.finish(document)
        assert (team.owner.reopened().packed_weights != shipped) == moves


@pytest.mark.parametrize("splits_first", [True, False])
def test_a_token_that_one_split_is_in_dispute_whoever_came_last(team, blind, splits_first):
    steps = [
        lambda: edits.edit(team.avi, "split", blind, spans_of(team.avi, blind, "בשוק"), ["ב", "שוק"]),
        lambda: choose(team.bat, blind, "ב|שוק"),
    ]
    for step in steps if splits_first else reversed(steps):
        step()
    team.finish(blind)
    assert set(verdicts_of(team.owner, blind).values()) == {"disputed"}


def test_the_one_who_opened_it_cannot_undo_the_disputes(team, blind):
    edits.edit(team.bat, "split-sentence", blind, spans_of(team.bat, blind, "בשוק"))
    blindness.lift(team.avi, blind)
    with pytest.raises(UserError, match="nothing to undo"):
        undo.undo_last(team.avi)


@pytest.mark.parametrize("step", ["start", "lift"])
def test_a_failure_at_any_statement_changes_nothing(team, monkeypatch, step):
    db, document = team.owner.db, add(team.owner, ONION)
    if step == "lift":
        choose(team.avi, team.make_blind(document), "ב|צל")
        edits.edit(team.bat, "split-sentence", document, spans_of(team.bat, document, "בשוק"))
    before, run = everything(db), db.run
    for allowed in range(100):
        left = iter(range(allowed))
        monkeypatch.setattr(db, "run", lambda *query, left=left: (next(left), run(*query))[1])
        try:
            team.make_blind(document) if step == "start" else blindness.lift(team.owner, document)
        except (StopIteration, RuntimeError):
            if documents.find(team.owner, document).blind == (step == "start"):
                break
            assert everything(db) == before
        else:
            break
    monkeypatch.undo()
    assert allowed > 4
    worker = Worker(db)
    worker.recover()
    worker.finish()
    assert queue.next_items(team.avi, 1)
    assert not maintenance.rebuild_project(team.owner.reopened(), lambda _: None)


def test_a_decision_made_while_it_opens_is_not_lost(team, blind, monkeypatch):
    late = iter([lambda: choose(team.avi, blind, "ב|שוק")])
    derive = token_tables.derive
    monkeypatch.setattr(token_tables, "derive", lambda *each: (next(late, int)(), derive(*each))[1])
    choose(team.bat, blind, "בשוק")
    blindness.lift(team.owner, blind)
    assert verdicts_of(team.owner, blind) == {10: "disputed"}
    assert team.owner.db.value("SELECT count(*) FROM comparisons") == 1


def test_a_rebuild_that_began_before_it_went_blind_makes_no_gold(team, monkeypatch):
    document, derive = add(team.owner, ONION), token_tables.derive

    def meanwhile(*arguments):
        monkeypatch.undo()
        choose(team.avi, team.make_blind(document), "בצל")
        return derive(*arguments)

    monkeypatch.setattr(token_tables, "derive", meanwhile)
    rebuilding.rebuild(team.owner, documents.live(team.owner))
    assert verdicts_of(team.owner, document) == {}


def test_it_stays_blind_through_the_bin(team, blind):
    choose(team.avi, blind, "ב|צל")
    filing.delete(team.owner, blind)
    filing.restore(team.owner, blind)
    assert [verdicts_of(each, blind) for each in (team.avi, team.bat, team.owner)] == [{6: "ב|צל"}, {}, {}]


def act_at_random(space, document, chance):
    copy = open_copy(space, document)
    [span] = copy.spans(np.array([chance.randrange(10)]))
    word = copy.text[slice(*span)]
    kind = chance.choice(
        ["choice"] * 5 + ["unsure", "undo", "split", "join", "split-sentence", "join-sentence"]
    )
    try:
        if kind == "choice":
            pieces = pieces_of(word, chance.choice(space.affixes.options(word)))
            decisions.decide(space.reopened(), [Choice(document, span, pieces)])
        elif kind == "unsure":
            decisions.remark(space, kind, document, [span])
        elif kind == "undo":
            undo.undo_last(space)
        else:
            edits.edit(space, kind, document, [span], [word[:1], word[1:]])
    except UserError:
        pass


@pytest.mark.parametrize("seed", range(12))
def test_random_work_opens_to_uncontested_gold_and_disputes_that_can_all_be_resolved(team, blind, seed):
    chance, owner = random.Random(seed), team.owner
    for _ in range(30):
        act_at_random(chance.choice([team.avi, team.bat]), blind, chance)
    assert not maintenance.rebuild_project(owner.reopened(), lambda _: None)
    own = [comparison.words_of(space, open_copy(space, blind)) for space in (team.avi, team.bat)]
    marked = [verdicts_of(space, blind) for space in (team.avi, team.bat)]
    team.finish(blind)
    copy = open_copy(owner, blind)
    for token, verdict in gold.verdicts(owner.db, copy).items():
        if verdict.state == "gold":
            [span] = copy.spans(np.array([token]))
            theirs = [next(word for word in words if word[:2] == span) for words in own]
            assert theirs[0].opens == theirs[1].opens
            assert all(
                word.cuts == verdict.cuts
                for word, said in zip(theirs, marked, strict=True)
                if span[0] in said
            )
    assert not maintenance.rebuild_project(owner.reopened(), lambda _: None)

    for dispute in disputes.page(team.judge.reopened(), 100):
        resolve(team.judge.reopened(), blind, dispute.span, *chance.choice(dispute.options).reading)
    assert not disputes.waiting(owner)
    assert not maintenance.rebuild_project(owner.reopened(), lambda _: None)


def test_a_blind_copy_has_the_settled_tokens_and_lost_spaces_of_its_text(team):
    document = team.make_blind(add(team.owner, "ירושליםהיא עיר ."))
    shared, own = (token_tables.load(team.owner.db, document, each) for each in (0, team.avi.person))
    assert own.needs_choice.tolist() == [True, True, False]
    assert own.lost_spaces == shared.lost_spaces != {}
