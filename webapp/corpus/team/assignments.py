"""Handing out documents, and following who has done what."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from duckseg.errors import Conflict, NotFound, UserError
from duckseg.messages import Message, message_of
from webapp.corpus.library.listing import DocumentList, Listing
from webapp.corpus.storage import jobs
from webapp.corpus.storage.jobs import Job
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team import blindness, roles
from webapp.corpus.text import documents

SUGGESTIONS = (Message("Shown to both"), Message("Hidden from one of the two"), Message("Hidden from both"))
"""By the number of people from whom the model's suggestion is hidden."""
_IN_PROJECT = "document IN (SELECT id FROM documents WHERE project = ? AND state = 'live')"


@dataclass(frozen=True)
class Order:
    """A request to assign documents: to whom, how many blind, and which by category, title and number."""

    people: Sequence[int]
    double_share: float = 0
    """The share of the documents that go to two people, blind."""
    hidden_from: int = 0
    """An index into `SUGGESTIONS`."""
    category: str | None = None
    title: str = ""
    most: int | None = None


class Handout(NamedTuple):
    """One document, and the one or two people who get it."""

    document: int
    people: list[int]
    """The suggestion is hidden from the first `hidden_from` of two."""


def assign(space: Workspace, order: Order) -> int:
    """Starts a job that hands out the unassigned documents which still need work. Returns its id."""
    if not order.people or not set(order.people) <= {member.id for member in roles.members(space)}:
        raise UserError(Message("Choose at least one person, and only people with a role in this project."))
    if not 0 <= order.double_share <= 1 or order.hidden_from not in range(len(SUGGESTIONS)):
        raise UserError(
            Message("The share is from 0 to 100%, and a suggestion is hidden from at most two people.")
        )
    if order.double_share and len(set(order.people)) < 2:
        raise UserError(Message("Double annotation needs at least two people."))
    waiting = unassigned(space, order.category, order.title)[: order.most]
    if not waiting:
        raise UserError(Message("No document that matches is waiting to be assigned."))
    untouched = space.db.column(
        f"SELECT id FROM documents WHERE project = ? AND {blindness.UNTOUCHED}", space.project
    )
    handouts = plan(waiting, set(untouched), order, random.Random())
    return jobs.enqueue(space, "assign", {"handouts": handouts, "hidden_from": order.hidden_from})


def unassigned(space: Workspace, category: str | None = None, title: str = "") -> list[Listing]:
    """The documents with undecided tokens that nobody has been given, oldest first."""
    taken = set(space.db.column(f"SELECT document FROM assignments WHERE {_IN_PROJECT}", space.project))
    listings = DocumentList(space, category, title).page("oldest", -1)
    return [each for each in listings if each.id not in taken and each.open and not each.blind]


def plan(
    waiting: Sequence[Listing], untouched: set[int], order: Order, chance: random.Random
) -> list[Handout]:
    """Who gets which document. It draws the double ones at random, evens the load and rotates the pairs."""
    wanted = max(round(order.double_share * len(waiting)), order.double_share > 0)
    eligible = [each.id for each in waiting if each.id in untouched]
    if len(eligible) < wanted:
        raise UserError(
            Message(
                "That share needs {wanted:,} documents with no decisions or edits yet, and there are"
                " {number:,}. Only those can be annotated blind.",
                wanted=wanted,
                number=len(eligible),
            )
        )
    doubled = set(chance.sample(eligible, wanted))
    load, met, handouts = dict.fromkeys(order.people, 0), Counter[frozenset[int]](), []
    for each in sorted(waiting, key=lambda each: (each.id not in doubled, -each.open)):
        chosen = [first := min(load, key=load.__getitem__)]
        if each.id in doubled:
            pairs = {other: frozenset((first, other)) for other in load if other != first}
            chosen.append(min((met[pair], load[other], other) for other, pair in pairs.items())[-1])
            met[frozenset(chosen)] += 1
            chance.shuffle(chosen)
        for person in chosen:
            load[person] += each.open
        handouts.append(Handout(each.id, chosen))
    return sorted(handouts)


def run(space: Workspace, job: Job) -> Iterator[float]:
    """The job that carries out a plan. After a crash it starts over, and skips what is assigned already."""
    handouts = job.payload["handouts"]
    for done, (document, people) in enumerate(handouts, 1):
        try:
            hand_out(space, document, people, job.payload["hidden_from"])
        except (Conflict, NotFound) as refusal:
            job.result.setdefault("notes", []).append(message_of(refusal))
        if done % 20 == 0:
            yield done / len(handouts)


def hand_out(space: Workspace, document: int, people: Sequence[int], hidden_from: int = 0) -> None:
    """Assigns a document to one person, or blind to two, unless it is assigned already."""
    with space.db.write():
        documents.find(space, document)
        if space.db.value("SELECT 1 FROM assignments WHERE document = ?", document):
            return
        if len(people) > 1:
            blindness.start(
                space, document, {person: index < hidden_from for index, person in enumerate(people)}
            )
        space.db.run_many(
            "INSERT INTO assignments (document, person) VALUES (?, ?)", [(document, each) for each in people]
        )


def set_finished(space: Workspace, document: int, finished: bool) -> None:
    """Marks this person's assignment finished or not. A blind document opens once both have finished."""
    db = space.db
    with db.write():
        header = documents.find(space, document)
        mark = "UPDATE assignments SET finished = ? WHERE document = ? AND person = ? RETURNING 1"
        if not db.value(mark, finished, document, space.person):
            raise NotFound(Message("“{title}” is not assigned to you.", title=header.title))
        if header.blind and db.value("SELECT min(finished) FROM assignments WHERE document = ?", document):
            blindness.lift_soon(space, [document])


def take_back(space: Workspace, wanted: Sequence[int]) -> None:
    """Ends these documents' assignments. The decisions stay, and blind documents are opened."""
    with space.db.write():
        headers = documents.live_among(space, wanted)
        space.db.run_many("DELETE FROM assignments WHERE document = ?", [(each.id,) for each in headers])
        if blind := [each.id for each in headers if each.blind]:
            blindness.lift_soon(space, blind)


def unstarted(space: Workspace) -> list[int]:
    """The ids of the assigned documents in which nobody has done anything."""
    return space.db.column(
        f"SELECT id FROM documents WHERE project = ? AND state = 'live' AND {blindness.UNTOUCHED}"
        " AND id IN (SELECT document FROM assignments)",
        space.project,
    )
