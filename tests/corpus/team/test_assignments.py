import random
from collections import Counter

import pytest

from duckseg.errors import UserError
from tests.support.store import ONION, SHADE, add, choose
from tests.support.team import withdraw_all
from webapp.corpus.library.listing import Listing, last_worked_on
from webapp.corpus.review import decisions, edits, filters, queue
from webapp.corpus.storage import jobs
from webapp.corpus.team import assignments, progress
from webapp.corpus.team.assignments import Order
from webapp.corpus.text import documents
from webapp.corpus.worker.runner import Worker


@pytest.fixture
def document_ids(team):
    return [add(team.owner, f"{ONION} {number}", f"number {number}") for number in range(4)]


def test_a_plan_keeps_the_share_evens_the_load_and_has_all_pairs_meet():
    chance = random.Random(0)
    waiting = [
        Listing(id, "", "", "", "", "", False, 0, 0, chance.randrange(50, 500), 0, 0) for id in range(100)
    ]
    handouts = assignments.plan(waiting, set(range(50)), Order([1, 2, 3], 0.3), chance)
    doubles = [each for each in handouts if len(set(each.people)) == 2]
    assert [each.document for each in handouts] == list(range(100))
    assert len(doubles) == 30
    assert all(each.document < 50 for each in doubles)
    assert min(Counter(frozenset(each.people) for each in doubles).values()) >= 8
    loads = [sum(waiting[id].open for id, people in handouts if person in people) for person in (1, 2, 3)]
    assert max(loads) < 1.02 * min(loads)


def test_the_job_assigns_each_document_once_even_if_it_runs_again(team, document_ids):
    job = assignments.assign(team.judge, Order([team.avi.person, team.bat.person], 0.5))
    list(assignments.run(team.judge, jobs.get(team.judge, job)))
    Worker(team.owner.db).finish()
    assert sum(header.blind for header in documents.live(team.owner)) == 2
    assert [load.documents for load in progress.loads(team.judge)] == [3, 3]
    with pytest.raises(UserError, match="No document"):
        assignments.assign(team.judge, Order([team.avi.person]))


def test_a_share_that_cannot_be_blind_is_refused(team, document_ids):
    with pytest.raises(UserError, match="two people"):
        assignments.assign(team.judge, Order([team.avi.person], 0.5))
    choose(team.owner, document_ids[0], "בצל")
    with pytest.raises(UserError, match="needs 4 documents"):
        assignments.assign(team.judge, Order([team.avi.person, team.bat.person], 1))


def test_a_document_decided_before_the_job_reaches_it_is_reported(team, document_ids):
    job = assignments.assign(team.judge, Order([team.avi.person, team.bat.person], 1))
    choose(team.owner, document_ids[0], "בצל")
    Worker(team.owner.db).finish()
    assert "number 0" in jobs.get(team.judge, job).result["notes"][0]
    assert [each.id for each in assignments.unassigned(team.judge)] == document_ids[:1]


def test_work_resumes_where_one_stopped_and_review_keeps_to_it(team, document_ids):
    for document in document_ids[:3]:
        assignments.hand_out(team.judge, document, [team.avi.person])
    choose(team.avi, document_ids[1], "ב|שוק")
    choose(team.avi, document_ids[0], "בצל")
    assignments.set_finished(team.avi, document_ids[0], True)
    assert [task.document for task in progress.own_tasks(team.avi, 10)] == [
        document_ids[1],
        document_ids[2],
        document_ids[0],
    ]
    assert last_worked_on(team.avi, document_ids[1]) == (document_ids[1], 10)
    assert {item.copy.id for item in queue.next_items(team.avi, 99, filters.Filter(mine=True))} == {
        *document_ids[1:3]
    }


def test_taking_back_the_unstarted_leaves_them_free_to_go_blind_again(team, document_ids):
    for document in document_ids[:2]:
        team.make_blind(document)
    choose(team.avi, document_ids[0], "בצל")
    assignments.take_back(team.judge, assignments.unstarted(team.judge))
    Worker(team.owner.db).finish()
    assert [bool(header.blind) for header in documents.live(team.owner)] == [True, False, False, False]
    assert documents.find(team.owner, team.make_blind(document_ids[1])).blind


def test_an_opened_document_credits_each_with_their_own_work_and_stays_in_sight_while_unfinished(team):
    document = add(team.owner, SHADE)
    assignments.hand_out(team.judge, document, [team.avi.person, team.bat.person])
    choose(team.avi, document, "ב|צל")
    for annotator in (team.avi, team.bat):
        assignments.set_finished(annotator, document, True)
    Worker(team.owner.db).finish()
    [tasks] = progress.tasks_by_document(team.judge, 10)
    assert [(task.blind, task.decided) for task in tasks] == [(False, 1), (False, 0)]


def test_progress_follows_later_work_and_withdrawals_and_never_passes_the_whole(team):
    document = team.make_blind(add(team.owner, "בצלהבית בשוק"))

    def progress_of_both():
        return [(load.decided, load.ambiguous) for load in progress.loads(team.judge)]

    edits.edit(team.avi, "split", document, [(0, 7)], ["בצל", "הבית"])
    for reading in ("ב|צל", "ה|בית", "ב|שוק"):
        choose(team.avi, document, reading)
    choose(team.bat, document, "בצלהבית")
    decisions.remark(team.bat, "unsure", document, [(8, 12)])
    assert progress_of_both() == [(3, 3), (1, 2)]
    team.finish(document)
    assert progress_of_both() == [(1, 2), (1, 2)]
    choose(team.bat, document, "ב|שוק")
    assert progress_of_both() == [(1, 2), (2, 2)]
    withdraw_all(team, team.bat)
    assert progress_of_both() == [(3, 3), (0, 3)]
