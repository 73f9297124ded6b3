"""A project's prefix weights: the last checkpoint plus the deltas of the decisions in force.

A delta is in force while every token of its decision is gold and cut as that decision said. So undo,
a change of mind, a dispute, an exclusion and the bin all take it back by the same rule.
"""

import json
import time
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from duckseg.candidates.affixes import Affixes
from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.methods.duck import duck
from duckseg.util.arrays import Floats, Ints
from webapp.corpus.storage import jobs, log
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.log import Delta
from webapp.corpus.storage.settings import Settings
from webapp.corpus.storage.workspace import WEIGHT_UNIT, Workspace

CHECKPOINTS = {
    "shipped": Message("Shipped values"),
    "untrained": Message("Reset to 0.5"),
    "refit": Message("Refitted on this project's gold"),
    "self-trained": Message("Self-trained on this project's text"),
}
_ROW = {name: index for index, name in enumerate(duck.ROWS)}


class Checkpoint(NamedTuple):
    """A moment when the weights were set outright. Only log entries after `entry` add their deltas."""

    id: int
    time: float
    kind: str
    entry: int


def in_units(weights: Floats) -> Ints:
    """Weights as whole numbers of `WEIGHT_UNIT`."""
    units: Ints = np.rint(weights / WEIGHT_UNIT).astype(np.int64)
    return units


def as_delta(step: Floats, affixes: Affixes) -> Delta:
    """A gradient step as the log keeps it: by level and affix, without the zeros."""
    delta: Delta = {}
    units = in_units(step)
    rows, slots = np.nonzero(units)
    for row, slot, value in zip(rows.tolist(), slots.tolist(), units[rows, slots].tolist(), strict=True):
        delta.setdefault(duck.ROWS[row], {})[affixes.slots[slot]] = value
    return delta


def add_delta(units: Ints, delta: Delta, affixes: Affixes, sign: int = 1) -> None:
    """Adds the delta to `units` in place, skipping affixes that the project no longer has."""
    for row, values in delta.items():
        for affix, value in values.items():
            if affix in affixes.slot_index:
                units[_ROW[row], affixes.slot_index[affix]] += sign * value


def last_checkpoint(space: Workspace) -> Checkpoint:
    sql = "SELECT id, time, kind, entry FROM checkpoints WHERE project = ? ORDER BY id DESC LIMIT 1"
    return Checkpoint._make(space.db.row(sql, space.project))


def checkpoint(space: Workspace, kind: str, weights: Floats, entry: int) -> None:
    """Starts afresh from these weights. Decisions after the log entry still move them."""
    named = to_json(duck.named(np.round(weights, 6), space.affixes))
    with space.db.write():
        space.db.insert(
            "checkpoints", project=space.project, time=time.time(), kind=kind, entry=entry, weights=named
        )
        recompute(space)


def reset(space: Workspace, kind: str) -> None:
    """Sets the weights to "shipped" values or to "untrained" ones. Earlier decisions no longer move them."""
    if kind not in ("shipped", "untrained"):
        raise UserError(Message("Weights are reset to 'shipped' or to 'untrained', which is 0.5."))
    with space.db.write():
        checkpoint(space, kind, _starting_weights(space, kind), log.head(space.db))


def reset_and_rescore(space: Workspace, kind: str) -> None:
    with space.db.write():
        reset(space, kind)
        jobs.enqueue_once(space, "rescore")


def _starting_weights(space: Workspace, kind: str) -> Floats:
    if kind == "untrained":
        return duck.untrained_weights(space.affixes)
    return space.model.duck.weights(space.affixes, space.levels)


def follow_settings(space: Workspace, old: Settings) -> None:
    """Makes a new checkpoint if the levels, the affixes or self-training have changed since `old`.

    Weights are fitted for one set of levels and affixes, and do not suit another.
    """
    new, last = space.settings, last_checkpoint(space)
    trains_itself = new.method == "self-trained"
    same_evidence = (new.levels, new.affixes.lists) == (old.levels, old.affixes.lists)
    if same_evidence and trains_itself == (old.method == "self-trained"):
        return
    keeps_untrained = last.kind == "untrained" and old.method != "self-trained"
    kind = "untrained" if trains_itself or keeps_untrained else "shipped"
    checkpoint(space, kind, _starting_weights(space, kind), last.entry)
    if trains_itself or last.kind == "refit":
        jobs.enqueue_once(space, "self-train" if trains_itself else "refit-weights")


def checkpoint_weights(space: Workspace, checkpoint: int) -> Ints:
    """A checkpoint's weights, in `WEIGHT_UNIT`s."""
    named = json.loads(space.db.value("SELECT weights FROM checkpoints WHERE id = ?", checkpoint))
    return in_units(duck.matrix(named, space.affixes))


def recompute(space: Workspace) -> None:
    """Works the stored weights out again from the last checkpoint and the deltas in force."""
    with space.db.write():
        space = space.reopened()
        last = last_checkpoint(space)
        units = checkpoint_weights(space, last.id)
        for (delta,) in space.db.execute(
            "SELECT delta FROM log JOIN deltas_in_force ON entry = id WHERE project = ? AND id > ?",
            (space.project, last.entry),
        ):
            add_delta(units, json.loads(delta), space.affixes)
        _save(space, units)


def reconcile(space: Workspace, entries: Iterable[int]) -> None:
    """Adds the deltas of these entries that have come into force, and takes back those that have left it."""
    db = space.db
    with db.write():
        changed = db.rows(
            """
            SELECT id, delta, holds FROM (
                SELECT log.id, delta, log.id IN deltas_in_force AS held, (
                    SELECT coalesce(min(gold.cuts IS labels.cuts AND gold.end IS labels.end), 0)
                    FROM labels LEFT JOIN gold USING (document, start) WHERE labels.entry = log.id
                ) AS holds
                FROM json_each(?) CROSS JOIN log ON log.id = value WHERE delta IS NOT NULL
            ) WHERE held != holds
            """,
            to_json(list(entries)),
        )
        if not changed:
            return
        space, last = space.reopened(), last_checkpoint(space)
        units = in_units(space.weights)
        for entry, delta, holds in changed:
            if holds:
                db.run("INSERT INTO deltas_in_force (entry) VALUES (?)", entry)
            else:
                db.run("DELETE FROM deltas_in_force WHERE entry = ?", entry)
            if entry > last.entry:
                add_delta(units, json.loads(delta), space.affixes, 1 if holds else -1)
            else:
                refit_if_absorbed(space, entry)
        _save(space, units)


def refit_if_absorbed(space: Workspace, entry: int) -> None:
    """Queues another refit if the last one included this entry, whose effect cannot be subtracted."""
    last = last_checkpoint(space)
    if last.kind == "refit" and entry <= last.entry:
        jobs.enqueue_once(space, "refit-weights", jobs.REFIT_DELAY)


def _save(space: Workspace, units: Ints) -> None:
    space.db.run("UPDATE projects SET weights = ? WHERE id = ?", units.astype("<i8").tobytes(), space.project)
