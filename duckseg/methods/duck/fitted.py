"""DUCK's weights as fitted on gold, one fit for each set of levels, and the forms of that gold."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from statistics import fmean

import numpy as np

from duckseg.candidates.affixes import SUFFIX_MARK, Affixes
from duckseg.context.levels import LEVELS, Levels
from duckseg.methods.duck.duck import NamedWeights, matrix, named
from duckseg.util.arrays import Floats, Keys, Mask
from duckseg.util.files import Files, arrays_file, arrays_in, json_file
from duckseg.util.hashing import Spellings

OWN_WEIGHTS = "project-weights.json"
_WIDE = ("category", "period", "corpus")
"""These share the fit of the first in equal parts, which is exact when they are one and the same context."""
FITTED_LEVELS = tuple(level for level in LEVELS if level not in _WIDE[1:])


def fit_name(affixes: Affixes, levels: Iterable[str]) -> str:
    """The key of the fit for these levels, with or without suffixes."""
    return ",".join(levels) + (" with suffixes" if affixes.lists["suffixes"] else "")


def own_weights_file(affixes: Affixes, levels: Levels, weights: Floats) -> Files:
    """A project's weights, which replace the fitted ones wherever its levels are used."""
    return {OWN_WEIGHTS: json_file({",".join(levels): named(weights.round(6), affixes)})}


class FittedWeights:
    """DUCK's part of a model, which gives a weight matrix for any levels and affix lists."""

    def __init__(
        self, fits: Mapping[str, NamedWeights], forms: Keys, own: Mapping[str, NamedWeights] | None = None
    ) -> None:
        """`fits` are by `fit_name`. `forms` are the sorted keys of the forms that they were fitted on."""
        self._fits, self._forms, self._own = fits, forms, own or {}
        self._matrix = lru_cache(64)(self._build_matrix)

    @classmethod
    def of(cls, fits: Mapping[str, NamedWeights], forms: list[str]) -> "FittedWeights":
        return cls(fits, np.unique(_keys(forms)))

    @classmethod
    def read(cls, files: Files) -> "FittedWeights":
        stored = json.loads(files["duck-weights.json"])
        slots = stored.pop("slots")
        fits = {
            name: {
                row: dict(zip(slots[str(name.endswith("suffixes"))], values, strict=True))
                for row, values in fit.items()
            }
            for name, fit in stored.items()
        }
        return cls(
            fits, arrays_in(files["training-forms.npz"])["keys"], json.loads(files.get(OWN_WEIGHTS, b"{}"))
        )

    def files(self) -> Files:
        slots = {str(name.endswith("suffixes")): list(fit["bias"]) for name, fit in self._fits.items()}
        fits = {
            name: {row: [round(value, 3) for value in values.values()] for row, values in fit.items()}
            for name, fit in self._fits.items()
        }
        return {
            "duck-weights.json": json_file({"slots": slots, **fits}),
            "training-forms.npz": arrays_file({"keys": self._forms}),
        }

    def weights(self, affixes: Affixes, levels: Levels) -> Floats:
        """The matrix for these levels. Any other gets the weights that it would have if added."""
        return self._matrix(affixes, tuple(levels)).copy()

    def in_training(self, forms: list[str]) -> Mask:
        """Whether the training gold has each form."""
        return np.isin(_keys(forms), self._forms)

    def _build_matrix(self, affixes: Affixes, levels: Levels) -> Floats:
        rows = {"bias": self._row(affixes, levels, "bias")}
        for level in LEVELS:
            used = {*levels, level}
            share = len(used.intersection(_WIDE)) if level in _WIDE else 1
            row = self._row(affixes, used, _fitted(level))
            rows[level] = {slot: value / share for slot, value in row.items()}
        own = self._own.get(",".join(levels), {})
        return matrix({name: row | own.get(name, {}) for name, row in rows.items()}, affixes)

    def _row(self, affixes: Affixes, levels: Iterable[str], row: str) -> dict[str, float]:
        """An affix that the user has added starts from the mean of the one-letter ones on its side."""
        used = set(map(_fitted, levels))
        known = self._fits[fit_name(affixes, (level for level in FITTED_LEVELS if level in used))][row]
        means = {
            mark: fmean(value for slot, value in known.items() if re.fullmatch(f"{mark}[א-ת]?", slot))
            for mark in ("", SUFFIX_MARK)
        }
        return {
            slot: known.get(slot, means[SUFFIX_MARK * slot.startswith(SUFFIX_MARK)]) for slot in affixes.slots
        }


def _fitted(level: str) -> str:
    return _WIDE[0] if level in _WIDE else level


def _keys(forms: list[str]) -> Keys:
    return Spellings(forms).keys(np.arange(len(forms)))
