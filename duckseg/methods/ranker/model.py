"""The ranker's part of a model: its network, and what that knows of words."""

import json
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from duckseg.methods.ranker.lexicon import Lexicon
from duckseg.methods.ranker.network import Parameters
from duckseg.methods.ranker.tables import Table
from duckseg.util.files import Files, arrays_file, arrays_in, json_file


@dataclass(frozen=True, eq=False)
class Ranker:
    lexicon: Lexicon
    parameters: Parameters
    suffixes: list[str]
    """Those that the network was trained with."""
    dev: list[dict[str, int]] = field(default_factory=list)
    """Its tokens and errors on each dev file, before it learnt from them."""

    def files(self) -> Files:
        arrays: dict[str, Any] = {f"network/{n}": a.astype(np.float16) for n, a in self.parameters.items()}
        for name, table in vars(self.lexicon).items():
            arrays |= {f"{name}/steps": table.steps, f"{name}/rows": table.rows}
        summary = {"suffixes": self.suffixes, "dev": self.dev}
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
        return cls(Lexicon(*tables), parameters, **json.loads(files["ranker.json"]))
