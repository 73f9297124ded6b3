"""An audit: a blind random sample of tokens, cut again. It measures the corpus and never changes it."""

import json
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from duckseg.errors import Conflict, NotFound, UserError
from duckseg.messages import Message
from duckseg.text.document import pieces_of
from webapp.corpus.quality.estimates import Estimate, Tally, estimate
from webapp.corpus.review.decisions import cuts_for
from webapp.corpus.storage import jobs
from webapp.corpus.storage.packing import cuts_text, parse_cuts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import open_copy

GOLD_STRATA = {
    "single": Message("Decided singly"),
    "group": Message("Decided as a group"),
    "bulk": Message("Decided in bulk"),
    "sweep": Message("Confirmed in a sweep"),
    "adjudicated": Message("Adjudicated"),
    "imported": Message("Imported as gold"),
}
STRATA = GOLD_STRATA | {
    "file": Message("Cut by an imported file"),
    "machine": Message("Cut by the machine"),
    "settled": Message("Settled: no cut is conceivable"),
}
CERTAIN = ("short gold", "short")
"""Tokens of one character cannot be cut, so they count as right unasked."""
SAMPLE_SIZES = range(20, 5_001)
_CONTEXT = 160
_LIVE_ITEMS = "audit_items CROSS JOIN documents ON documents.id = document WHERE audit = ? AND state = 'live'"


@dataclass(frozen=True)
class Result:
    """What a finished audit found: the counts and accuracy by stratum, for the gold and for the corpus."""

    strata: dict[str, Tally]
    by_stratum: dict[str, Estimate]
    gold: Estimate | None
    corpus: Estimate | None
    """None if the audit left out the machine's cuts."""
    auditors: list[str]
    own: int
    """How many tokens were answered by someone who had labelled them."""


class Audit(NamedTuple):
    id: int
    time: float
    result: Result


class Question(NamedTuple):
    """All that an auditor may see of a token. The candidates are in the affix lists' order."""

    position: int
    title: str
    before: str
    word: str
    after: str
    candidates: list[list[str]]


class Disagreement(NamedTuple):
    """A sampled token whose auditor's `answer` differs from the `label` that it had at the draw."""

    document: int
    title: str
    start: int
    stratum: str
    label: list[str]
    answer: list[str]


def is_gold(stratum: str) -> bool:
    """Whether the tokens of this stratum are gold."""
    return stratum in (*GOLD_STRATA, "short gold")


def start(space: Workspace, size: int, machine: bool = True, seed: int | None = None) -> int:
    """Returns the job that draws the sample. Without `machine` it is drawn from the gold alone."""
    if size not in SAMPLE_SIZES:
        raise UserError(
            Message(
                "A sample has from {sample_sizes} to {sample_sizes2:,} tokens.",
                sample_sizes=SAMPLE_SIZES[0],
                sample_sizes2=SAMPLE_SIZES[-1],
            )
        )
    with space.db.write():
        if under_way(space) or jobs.is_under_way(space, "audit"):
            raise Conflict(Message("An audit is under way. Finish or discard it first."))
        seed = secrets.randbits(62) if seed is None else seed
        return jobs.enqueue(space, "audit", {"size": size, "machine": machine, "seed": seed})


def under_way(space: Workspace) -> int | None:
    """The id of the project's unfinished audit, if there is one."""
    audit: int | None = space.db.value(
        "SELECT id FROM audits WHERE project = ? AND result IS NULL", space.project
    )
    return audit


def finished(space: Workspace) -> list[Audit]:
    """The project's finished audits, newest first."""
    rows = space.db.rows(
        "SELECT id, time, result FROM audits WHERE project = ? AND result IS NOT NULL ORDER BY id DESC",
        space.project,
    )
    return [Audit(id, drawn, msgspec.json.decode(result, type=Result)) for id, drawn, result in rows]


def progress(space: Workspace, audit: int) -> tuple[int, int]:
    """How many tokens are answered, and of how many."""
    answered, total = space.db.row(f"SELECT count(answer), count(*) FROM {_LIVE_ITEMS}", audit)
    return answered, total


def next_question(space: Workspace, audit: int) -> Question | None:
    """An unanswered token for this person, or None when all are answered."""
    # Each auditor goes through the sample in an order of their own, so that two seldom meet on a token.
    row = space.db.row(
        f"SELECT position, document, start, end FROM {_LIVE_ITEMS} AND answer IS NULL"
        " ORDER BY (position + 1) * ? % 5003 LIMIT 1",
        *(audit, space.person**9 % 5003),
    )
    if row is None:
        return None
    position, document, start, end = row
    copy = open_copy(space, document)
    before, word = copy.text[max(0, start - _CONTEXT) : start], copy.text[start:end]
    after = copy.text[end : end + _CONTEXT]
    if start > _CONTEXT:
        before = "…" + before[before.find(" ") + 1 :]
    if end + _CONTEXT < len(copy.text):
        after = after.rpartition(" ")[0] + "…"
    candidates = [pieces_of(word, cuts) for cuts in space.affixes_in(copy.table.variety).options(word)]
    return Question(position, copy.header.title, before, word, after, candidates)


def last_answered(space: Workspace, audit: int) -> int | None:
    """The position in the sample of this person's latest answer."""
    position: int | None = space.db.value(
        f"SELECT position FROM {_LIVE_ITEMS} AND person = ? ORDER BY time DESC LIMIT 1", audit, space.person
    )
    return position


def answer(space: Workspace, audit: int, position: int, pieces: Sequence[str] | None) -> None:
    """Records this person's pieces for a sampled token. None takes their answer back."""
    with space.db.write():
        _require_open(space, audit)
        row = space.db.row(
            f"SELECT document, start, end, person FROM {_LIVE_ITEMS} AND position = ?", audit, position
        )
        if row is None:
            raise NotFound(Message("That token is no longer in the sample."))
        document, start, end, person = row
        if person not in (None, space.person):
            raise Conflict(Message("A colleague answered that token just now, so this was not saved."))
        word = open_copy(space, document).text[start:end]
        said = (
            (None,) * 3 if pieces is None else (cuts_text(cuts_for(word, pieces)), space.person, time.time())
        )
        space.db.run(
            "UPDATE audit_items SET answer = ?, person = ?, time = ? WHERE audit = ? AND position = ?",
            *(*said, audit, position),
        )


def finish(space: Workspace, audit: int) -> None:
    """Fixes the answers and works out the result. Until then no one sees how it is going."""
    db = space.db
    with db.snapshot():
        _require_open(space, audit)
        answered, total = progress(space, audit)
        if answered < total or not total:
            raise Conflict(Message("An audit is finished only when its whole sample is answered."))
        sizes = json.loads(db.value("SELECT sizes FROM audits WHERE id = ?", audit))
        rows = db.rows(f"SELECT stratum, count(*), sum(answer != cuts) FROM {_LIVE_ITEMS} GROUP BY 1", audit)
        auditors = db.column(
            f"SELECT name FROM people WHERE id IN (SELECT person FROM {_LIVE_ITEMS}) ORDER BY name", audit
        )
        own = db.value(
            f"SELECT count(*) FROM {_LIVE_ITEMS} AND EXISTS (SELECT 1 FROM labels WHERE how != 'imported' AND"
            " cuts NOT NULL AND"
            " (document, start, person) = (audit_items.document, audit_items.start, audit_items.person))",
            audit,
        )
    counted = {stratum: (asked, errors) for stratum, asked, errors in rows}
    strata = {name: Tally(sizes[name], *counted[name]) for name in STRATA if name in counted}
    every = strata | {name: Tally(sizes[name], sizes[name], 0) for name in CERTAIN if name in sizes}
    of_gold = [tally for name, tally in every.items() if is_gold(name)]
    result = Result(
        strata,
        {name: estimate([tally]) for name, tally in strata.items()},
        estimate(of_gold) if strata.keys() & GOLD_STRATA.keys() else None,
        estimate(every.values()) if len(of_gold) < len(every) else None,
        auditors,
        own,
    )
    db.run("UPDATE audits SET result = ? WHERE id = ?", msgspec.json.encode(result).decode(), audit)


def discard(space: Workspace, audit: int) -> None:
    """Drops an unfinished audit. A finished one stays, so that no one can keep the best of several."""
    with space.db.write():
        _require_open(space, audit)
        space.db.run("DELETE FROM audits WHERE id = ?", audit)


def disagreements(space: Workspace, audit: Audit) -> list[Disagreement]:
    found = []
    for document, start, end, stratum, *both in space.db.rows(
        f"SELECT document, start, end, stratum, cuts, answer FROM {_LIVE_ITEMS}"
        " AND NOT blind AND answer != cuts ORDER BY document, start",
        audit.id,
    ):
        copy = open_copy(space, document)
        label, said = (pieces_of(copy.text[start:end], parse_cuts(cuts)) for cuts in both)
        found.append(Disagreement(document, copy.header.title, start, stratum, label, said))
    return found


def _require_open(space: Workspace, audit: int) -> None:
    if under_way(space) != audit:
        raise Conflict(Message("That audit is no longer under way."))
