"""The ranker's part of a model: its network, and what that knows of words."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from duckseg.candidates.affixes import Affixes, affixes_for
from duckseg.methods.ranker.backend import Parameters
from duckseg.methods.ranker.lexicon import Lexicon
from duckseg.methods.ranker.points import POINTS_FILE, PointWeights
from duckseg.methods.ranker.tables import Table
from duckseg.util.files import Files, arrays_file, arrays_in, json_file


class LostSpaceWeights(NamedTuple):
    """A logistic regression for whether a form is two words. The defaults never find a lost space."""

    bias: float = -100.0
    word_frequencies: float = 0.0
    """On the sum of the two words' log frequencies."""
    length: float = 0.0
    stem_frequency: float = 0.0
    """On the log frequency of the commonest stem that the form has as one word."""
    final_letter: float = 0.0
    """If the first word ends in a final letter, which gives the space away."""
    vav: float = 0.0
    """If it ends in ו, as מיקרו and other bound prefixes do."""


def file_names(variety: str) -> tuple[str, str]:
    """Of a ranker's summary and of its arrays, in a model."""
    return f"ranker-{variety}.json", f"ranker-{variety}.npz"


def trained_affixes(files: Files, variety: str) -> Affixes:
    """`Ranker.affixes`, without the cost of reading the arrays."""
    return affixes_for(json.loads(files[file_names(variety)[0]])["affixes"])


@dataclass(frozen=True, eq=False)
class Ranker:
    """The network trained for one variety, with the tables and weights that it runs on."""

    lexicon: Lexicon
    parameters: Parameters
    affixes: Affixes
    """Those that the network was trained with."""
    lost_spaces: LostSpaceWeights
    points: PointWeights
    """The same for all varieties."""
    dev: list[dict[str, int]] = field(default_factory=list)
    """Its tokens and errors on each dev file, before it learnt from them."""

    def files(self, variety: str) -> Files:
        arrays: dict[str, Any] = {f"network/{n}": a.astype(np.float16) for n, a in self.parameters.items()}
        for name, table in vars(self.lexicon).items():
            arrays |= {f"{name}/steps": table.steps, f"{name}/rows": table.rows}
        summary = {"affixes": self.affixes.lists, "lost_spaces": self.lost_spaces._asdict(), "dev": self.dev}
        summary_name, arrays_name = file_names(variety)
        return {summary_name: json_file(summary, indent=2), arrays_name: arrays_file(arrays)}

    @classmethod
    def read(cls, files: Files, variety: str) -> "Ranker":
        summary_name, arrays_name = file_names(variety)
        summary, arrays = json.loads(files[summary_name]), arrays_in(files[arrays_name])
        tables = [Table(arrays[f"{f.name}/steps"], arrays[f"{f.name}/rows"]) for f in fields(Lexicon)]
        parameters = {
            name.removeprefix("network/"): values.astype(np.float32)
            for name, values in arrays.items()
            if name.startswith("network/")
        }
        lost_spaces = LostSpaceWeights(
            *(float(summary["lost_spaces"][name]) for name in LostSpaceWeights._fields)
        )
        affixes, points = trained_affixes(files, variety), PointWeights(files[POINTS_FILE])
        return cls(Lexicon(*tables), parameters, affixes, lost_spaces, points, summary["dev"])


class Rankers(dict[str, Ranker]):
    """By variety. Each is read when first asked for."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def __missing__(self, variety: str) -> Ranker:
        self[variety] = ranker = Ranker.read(self._files, variety)
        return ranker
