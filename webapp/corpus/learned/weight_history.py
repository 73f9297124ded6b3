"""How a project's weights came to be what they are."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from duckseg.candidates.affixes import SUFFIX_MARK
from duckseg.messages import Message
from duckseg.methods.duck import duck
from duckseg.util.arrays import Floats
from webapp.corpus.learned import weights
from webapp.corpus.learned.weights import Checkpoint
from webapp.corpus.storage.workspace import WEIGHT_UNIT, Workspace

COLUMNS = ("level", "affix", "weight")
_RECENT = 300


class Move(NamedTuple):
    """How much a decision changed one weight."""

    level: str
    affix: str
    change: float


def affix_label(slot: str) -> str:
    """An affix as grammars write it: ב־ for a prefix and ־ו for a suffix."""
    if slot.startswith(SUFFIX_MARK):
        return f"־{slot[1:]}" if slot[1:] else Message("no suffix")
    return f"{slot}־" if slot else Message("no prefix")


def current(space: Workspace) -> dict[str, duck.NamedWeights | dict[str, float]]:
    """The witness weights of the levels in use, and the biases, as the API and `duck weights` give them."""
    named = duck.named(np.round(space.weights, 6), space.affixes)
    return {"weights": {level: named[level] for level in space.levels}, "bias": named["bias"]}


def table(space: Workspace) -> Iterator[tuple[str, str, float]]:
    """Every weight in use as a row under `COLUMNS`."""
    named = duck.named(np.round(space.weights, 6), space.affixes)
    return (
        (row, affix_label(affix), value)
        for row in (*space.levels, "bias")
        for affix, value in named[row].items()
    )


def headline(space: Workspace, matrix: Floats) -> Floats:
    """One number for each affix: its mean weight as a witness over the levels in use."""
    mean: Floats = matrix[[duck.ROWS.index(level) for level in space.levels]].mean(axis=0)
    return mean


def moves(space: Workspace, action: int) -> list[Move]:
    """The weights that an action moved, largest first. Empty while its delta is not in force."""
    deltas = space.db.column(
        "SELECT delta FROM log JOIN deltas_in_force ON entry = id WHERE action = ?", action
    )
    found = [
        Move(level, affix, change * WEIGHT_UNIT)
        for delta in deltas
        for level, changes in json.loads(delta).items()
        for affix, change in changes.items()
    ]
    return sorted(found, key=lambda move: -abs(move.change))


def _in_force(space: Workspace, limit: int) -> list[tuple[int, str]]:
    """The latest actions that moved the weights since the last checkpoint, newest first."""
    return space.db.rows(
        "SELECT action, delta FROM log CROSS JOIN deltas_in_force ON entry = id"
        " WHERE project = ? AND id > ? AND delta != '{}' ORDER BY id DESC LIMIT ?",
        *(space.project, weights.last_checkpoint(space).entry, limit),
    )


def last_action(space: Workspace) -> int | None:
    """The latest action that moved the weights since the last checkpoint."""
    return next((action for action, _ in _in_force(space, 1)), None)


def recent_headlines(space: Workspace) -> Floats:
    """The `headline` around each recent decision, oldest first. The last row is the present."""
    units = weights.in_units(space.weights)
    rows = [headline(space, space.weights)]
    for _, delta in _in_force(space, _RECENT):
        weights.add_delta(units, json.loads(delta), space.affixes, -1)
        rows.append(headline(space, units * WEIGHT_UNIT))
    return np.array(rows[::-1])


def checkpoints(space: Workspace) -> list[tuple[Checkpoint, Floats]]:
    """The last ten checkpoints, newest first, each with its `headline`."""
    rows = space.db.rows(
        "SELECT id, time, kind, entry FROM checkpoints WHERE project = ? ORDER BY id DESC LIMIT 10",
        space.project,
    )
    return [
        (Checkpoint._make(row), headline(space, weights.checkpoint_weights(space, row[0]) * WEIGHT_UNIT))
        for row in rows
    ]
