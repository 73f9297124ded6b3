"""What a project has learnt, in the terms that its page shows."""

from typing import NamedTuple

import msgspec
import numpy as np

from duckseg.learning.affixes import LearntAffix
from duckseg.learning.departures import AffixDeparture, WordDeparture
from duckseg.util.arrays import Floats, Ints, Mask, sums
from webapp.corpus.storage.workspace import Workspace

_FEWEST_IN_POINT = 20
_MOST_POINTS = 15


class CurvePoint(NamedTuple):
    """A run of decisions, and how often the first suggestion was right in it."""

    decisions: int
    """How many had been made by its end."""
    right: float
    right_without_learning: float
    """The same for the ranker alone, on the same tokens."""


class FileRecord(NamedTuple):
    """How the files of one name fared on the tokens that were decided since they came."""

    decided: int = 0
    right: int = 0
    right_without_learning: int = 0
    """How many of the same tokens the ranker alone had right."""


class LearningReport(msgspec.Struct):
    gold_tokens: int = 0
    curve: list[CurvePoint] = []
    affixes: list[LearntAffix] = []
    """Those that the project was told to ignore too."""
    affix_departures: list[AffixDeparture] = []
    word_departures: list[WordDeparture] = []
    own_files: dict[str, FileRecord] = {}
    attached_files: dict[str, FileRecord] = {}


def curve(decision: Ints, importance: Floats, is_right: Mask, is_right_unlearnt: Mask) -> list[CurvePoint]:
    """Given, for each token, the number of the decision that it was in, from 0."""
    decisions = int(decision.max()) + 1
    points = min(decisions // _FEWEST_IN_POINT, _MOST_POINTS)
    point = decision * points // decisions
    shares = (
        sums(point, importance * each) / sums(point, importance) for each in (is_right, is_right_unlearnt)
    )
    ends = np.ceil(np.arange(1, points + 1) * decisions / max(points, 1)).astype(int)
    return list(map(CurvePoint, ends.tolist(), *(share.round(3).tolist() for share in shares)))


def save(space: Workspace, report: LearningReport) -> None:
    text = msgspec.json.encode(report).decode()
    space.db.run(
        "INSERT OR REPLACE INTO learning_reports (project, report) VALUES (?, ?)", space.project, text
    )


def load(space: Workspace) -> LearningReport:
    text = space.db.value("SELECT report FROM learning_reports WHERE project = ?", space.project)
    return msgspec.json.decode(text or "{}", type=LearningReport)


def is_behind(space: Workspace) -> bool:
    """Whether the worker has yet to learn from the latest changes."""
    return bool(space.db.value("SELECT changes != changes_learnt FROM projects WHERE id = ?", space.project))
