"""The shipped model: its arrays in one file, and its version and blend in a small one beside it."""

import hashlib
import json
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from duckseg.languages import HEBREW
from duckseg.methods.ranker.lexicon import Lexicon
from duckseg.methods.ranker.network import Parameters
from duckseg.methods.ranker.tables import Table

_ARRAYS, _SUMMARY = "ranker.npz", "ranker.json"
_SCORING = 2
"""Raise it when the code gives other priors from the same arrays."""


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    parameters: Parameters

    def save(self, folder: Path, summary: dict[str, Any]) -> None:
        arrays: dict[str, Any] = {f"network/{n}": a.astype(np.float16) for n, a in self.parameters.items()}
        for name, table in vars(self.lexicon).items():
            arrays |= {f"{name}/steps": table.steps, f"{name}/rows": table.rows}
        np.savez_compressed(folder / _ARRAYS, **arrays)
        digest = hashlib.sha256((folder / _ARRAYS).read_bytes()).hexdigest()[:12]
        (folder / _SUMMARY).write_text(json.dumps({"arrays": digest, **summary}, indent=2) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Model":
        with np.load(folder / _ARRAYS) as arrays:
            tables = [Table(arrays[f"{f.name}/steps"], arrays[f"{f.name}/rows"]) for f in fields(Lexicon)]
            names = [name for name in arrays if name.startswith("network/")]
            parameters = {name.removeprefix("network/"): arrays[name].astype(np.float32) for name in names}
        return cls(Lexicon(*tables), parameters)


@cache
def shipped_model() -> Model:
    return Model.load(HEBREW)


@cache
def shipped_summary() -> dict[str, Any]:
    summary: dict[str, Any] = json.loads((HEBREW / _SUMMARY).read_text("utf-8"))
    return summary


def model_version() -> str:
    """Changes whenever `prior` would give other scores, which makes stored ones stale."""
    return f"{_SCORING}.{shipped_summary()['arrays']}"
