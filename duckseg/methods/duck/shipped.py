"""The files that `duck train` writes: DUCK's fitted weights, and the forms that they were fitted on."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from statistics import fmean
from typing import Any

import numpy as np

from duckseg.candidates.affixes import SUFFIX_MARK, Affixes
from duckseg.context.levels import LEVELS, Levels
from duckseg.languages import HEBREW
from duckseg.text.forms import form_of
from duckseg.util.arrays import Keys, Mask
from duckseg.util.hashing import Spellings

_WEIGHTS = HEBREW / "duck-weights.json"
_FORMS = HEBREW / "training-forms.npy"
_WIDE = ("category", "period", "corpus")
"""These share the fit of the first in equal parts, which is exact when they are one and the same context."""
FITTED_LEVELS = tuple(level for level in LEVELS if level not in _WIDE[1:])

Fit = dict[str, dict[str, float]]


def fit_name(affixes: Affixes, levels: Iterable[str]) -> str:
    return ",".join(levels) + (" with suffixes" if affixes.lists["suffixes"] else "")


def weights_for(affixes: Affixes, levels: Levels) -> Fit:
    """By row and slot. A level that is not in use gets the weights that it would have if added."""
    rows = {"bias": _row(affixes, levels, "bias")}
    for level in LEVELS:
        used = {*levels, level}
        share = len(used.intersection(_WIDE)) if level in _WIDE else 1
        rows[level] = {slot: value / share for slot, value in _row(affixes, used, _fitted(level)).items()}
    return rows


def _fitted(level: str) -> str:
    return _WIDE[0] if level in _WIDE else level


def _row(affixes: Affixes, levels: Iterable[str], row: str) -> dict[str, float]:
    """An affix that the user has added starts from the mean of the one-letter ones on its side."""
    used = set(map(_fitted, levels))
    name = fit_name(affixes, (level for level in FITTED_LEVELS if level in used))
    slots = _stored()["slots"][str(bool(affixes.lists["suffixes"]))]
    known: dict[str, float] = dict(zip(slots, _stored()[name][row], strict=True))
    means = {
        mark: fmean(value for slot, value in known.items() if re.fullmatch(f"{mark}[א-ת]?", slot))
        for mark in ("", SUFFIX_MARK)
    }
    return {
        slot: known.get(slot, means[SUFFIX_MARK * slot.startswith(SUFFIX_MARK)]) for slot in affixes.slots
    }


@cache
def _stored() -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(_WEIGHTS.read_text("utf-8"))
    return stored


def in_training(forms: list[str]) -> Mask:
    return np.isin(_keys(forms), np.load(_FORMS))


def _keys(forms: list[str]) -> Keys:
    return Spellings(forms).keys(np.arange(len(forms)))


def save(fits: Mapping[str, Fit], words: Iterable[str]) -> None:
    slots = {str(name.endswith("suffixes")): list(fit["bias"]) for name, fit in fits.items()}
    lines = [f'"slots": {json.dumps(slots, ensure_ascii=False)}']
    for name, fit in fits.items():
        rows = {row: [round(value, 3) for value in values.values()] for row, values in fit.items()}
        lines.append(f'"{name}": {json.dumps(rows, separators=(",", ":"))}')
    _WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    np.save(_FORMS, np.unique(_keys([form_of(word) for word in words])))
    _stored.cache_clear()
