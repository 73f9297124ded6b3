"""Random histories of several people: blind work, edits, adjudication, withdrawal and undo."""

import random
import time
from contextlib import suppress

import numpy as np
import pytest

from duckseg.errors import UserError
from duckseg.text.document import pieces_of
from tests.support.store import add, verdicts_of
from webapp.corpus.learned import gold
from webapp.corpus.library import exporting, maintenance
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.storage import log
from webapp.corpus.team import blindness, disputes, progress, withdrawals
from webapp.corpus.team.adjudication import resolve
from webapp.corpus.text.copies import open_copy

TEXT = "בצל-הבית. ובצל\nלו"
KINDS = [*["choice"] * 4, "unsure", "split", "join", "exclude", "include", *["sentence"] * 2]
SEEDS = range(12)


def state(space, document):
    table = open_copy(space, document).table
    arrays = table.tokens.breaks, table.excluded, space.reopened().weights
    return table.tokens.spans(), verdicts_of(space, document), [array.tolist() for array in arrays]


def annotate(space, document, chance, may_overrule=False):
    copy = open_copy(space, document)
    token = np.array([chance.randrange(len(copy))])
    [span], [word], kind = copy.spans(token), copy.words(token), chance.choice(KINDS)
    if kind == "choice":
        choice = Choice(document, span, pieces_of(word, chance.choice(space.affixes.options(word))))
        return decisions.decide(space.reopened(), [choice], may_overrule=may_overrule)
    if kind == "unsure":
        return decisions.remark(space, kind, document, [span])
    if kind == "sentence":
        kind = "join-sentence" if copy.sentence_starts(token) else "split-sentence"
    cut = chance.randrange(len(word))
    return edits.edit(space, kind, document, [span], [word[:cut], word[cut:]], may_overrule=may_overrule)


def adjudicate(team, document, chance):
    """Resolves one dispute, if any, and checks that the text then reads as the adjudicator said."""
    if found := disputes.page(team.judge.reopened(), 100):
        dispute = chance.choice(found)
        reading = chance.choice(dispute.options).reading
        resolve(team.judge.reopened(), document, dispute.span, *reading)
        copy = open_copy(team.judge, document)
        tokens = copy.tokens_under([dispute.span])
        assert (copy.table.tokens.breaks[tokens] > 0).tolist() == list(reading.opens)
        assert copy.table.excluded[tokens].tolist() == [reading.excluded] * len(tokens)
        verdicts = verdicts_of(team.judge, document)
        made = [verdicts[start] for start, _ in copy.spans(tokens) if start in verdicts]
        assert made == ([] if reading.excluded else ["|".join(pieces) for pieces in reading.tokens])
    return found


def withdraw(team, person, since=0):
    return withdrawals.withdraw(team.judge, withdrawals.Period(person.person, since, time.time() + 1))


def step(team, document, chance, times):
    """Returns whoever acted, or None after an undo."""
    person, roll = chance.choice([team.avi, team.bat, team.avi, team.bat, team.owner]), chance.random()
    if roll < 0.7:
        annotate(person, document, chance, may_overrule=person is team.owner)
        return person
    if roll < 0.82:
        return team.judge if adjudicate(team, document, chance) else None
    if roll < 0.88:
        withdraw(team, person, chance.choice(times))
        return team.judge
    actor = chance.choice([person, team.judge])
    own = "SELECT DISTINCT action FROM standing WHERE person = ?"
    undo.undo(actor, chance.choice(team.owner.db.column(own, actor.person) or [0]))
    return None


def play(team, document, chance, steps):
    """Checks on the way that undo restores, for everyone, what was there before."""
    viewers, times = (team.avi, team.bat, team.owner), [0]
    for _ in range(steps):
        times.append(time.time())
        before, actor = [state(each, document) for each in viewers], None
        with suppress(UserError):
            actor = step(team, document, chance, times)
        if actor and chance.random() < 0.2:
            undo.undo_last(actor)
            assert [state(each, document) for each in viewers] == before


def assert_a_check_changes_nothing(team, document):
    before = [state(each, document) for each in (team.avi, team.bat, team.owner)]
    assert not maintenance.rebuild_project(team.owner.reopened(), lambda _: None)
    assert [state(each, document) for each in (team.avi, team.bat, team.owner)] == before


def assert_nobody_contradicts_the_gold(space, document):
    """Read from the log alone: everyone's last word on a gold token, since its last adjudication."""
    copy = open_copy(space, document)
    entries = log.standing(space.db, document, ("choice", "unsure", "break", "exclude", "include"))
    for token, verdict in gold.verdicts(space.db, copy).items():
        [(start, end)], last = copy.spans(np.array([token])), {}
        for entry in sorted(entries, key=lambda entry: entry.how != log.KEPT):
            said = {}
            if entry.kind == "break" and entry.body["at"] == start:
                said["opens"] = entry.body["break"] > 0
            elif entry.kind != "break" and any(first <= start < stop for first, stop in entry.spans):
                said["in"] = entry.kind != "exclude"
                if entry.kind in log.CUT_KINDS and (start, end) in entry.spans:
                    said["cuts"] = next((each.cuts for each in entry.choices if each.start == start), None)
                if "opens" in entry.body and any(first == start for first, _ in entry.spans):
                    said["opens"] = start in entry.body["opens"]
            elif entry.kind in log.CUT_KINDS and any(start < first < end for first, _ in entry.spans):
                said["in"] = True
            if entry.kind in log.CUT_KINDS and said:
                said.setdefault("cuts", verdict.cuts)  # Moving to other tokens takes one's cuts back.
            for question, answer in said.items():
                earlier = {} if entry.how == "adjudicated" else last.get(question, {})
                last[question] = earlier | {entry.person: answer}
        if verdict.state == "gold":
            shown = {"opens": copy.table.tokens.breaks[token] > 0, "in": True, "cuts": verdict.cuts}
            assert all(set(answers.values()) == {shown[question]} for question, answers in last.items())


@pytest.mark.parametrize("seed", SEEDS)
def test_gold_is_uncontested_undo_restores_and_every_dispute_can_be_resolved(team, seed):
    chance, document = random.Random(seed), add(team.owner, TEXT)
    if seed % 3:
        play(team, team.make_blind(document), chance, 16)
        assert not gold.is_in(team.owner.db, document)
        assert_a_check_changes_nothing(team, document)
        blindness.lift(team.owner, document)
    for _ in range(2):
        assert_nobody_contradicts_the_gold(team.owner, document)
        play(team, document, chance, 14)
        assert_a_check_changes_nothing(team, document)
    assert all(0 <= load.decided <= load.ambiguous for load in progress.loads(team.owner))
    for _ in range(len(TEXT)):
        adjudicate(team, document, chance)
    assert not disputes.waiting(team.judge)
    assert_nobody_contradicts_the_gold(team.owner, document)
    assert_a_check_changes_nothing(team, document)
    [exported] = exporting.segmented(team.owner)
    assert "".join(exported.words) == "".join(TEXT.split())


@pytest.mark.parametrize("seed", SEEDS)
def test_withdrawing_one_blind_annotator_leaves_the_others_copy(team, seed):
    chance, document = random.Random(seed), team.make_blind(add(team.owner, TEXT))
    for person in (team.avi, team.bat):
        decisions.remark(person, "note", document, [(0, 3)], "started")
    for _ in range(20):
        with suppress(UserError):
            annotate(chance.choice([team.avi, team.bat]), document, chance)
    tokens, verdicts, (breaks, excluded, _) = state(team.avi, document)
    blindness.lift(team.owner, document)
    withdraw(team, team.bat)
    left = state(team.owner, document)
    assert (*left[:2], left[2][:2]) == (tokens, verdicts, [breaks, excluded])
