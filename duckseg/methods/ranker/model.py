"""The ranker's part of a model: its network, and what that knows of words."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from duckseg.methods.ranker.backend import Parameters
from duckseg.methods.ranker.lexicon import Lexicon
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


@dataclass(frozen=True, eq=False)
class Ranker:
    """The trained network, with the tables and weights that it runs on."""

    lexicon: Lexicon
    parameters: Parameters
    suffixes: list[str]
    """Those that the network was trained with."""
    lost_spaces: LostSpaceWeights
    dev: list[dict[str, int]] = field(default_factory=list)
    """Its tokens and errors on each dev file, before it learnt from them."""

    def files(self) -> Files:
        arrays: dict[str, Any] = {f"network/{n}": a.astype(np.float16) for n, a in self.parameters.items()}
        for name, table in vars(self.lexicon).items():
            arrays |= {f"{name}/steps": table.steps, f"{name}/rows": table.rows}
        summary = {"suffixes": self.suffixes, "lost_spaces": self.lost_spaces._asdict(), "dev": self.dev}
        return {"ranker.npz": arrays_file(arrays), "ranker.json": json_file(summary, indent=2)}

    @classmethod
    def read(cls, files: Files) -> "Ranker":
        arrays = arrays_in(files["ranker.npz"])
        tables = [Table(arrays[f"{f.name}/steps"], arrays[f"{f.name}/rows"]) for f in fields(Lexicon)]
        parameters = {
            name.removeprefix("network/"): values.astype(np.float32)
            for name, values in arrays.items()
            if name.startswith("network/")
        }
        summary = json.loads(files["ranker.json"])
        lost_spaces = LostSpaceWeights(
            *(float(summary["lost_spaces"][name]) for name in LostSpaceWeights._fields)
        )
        return cls(Lexicon(*tables), parameters, summary["suffixes"], lost_spaces, summary["dev"])
