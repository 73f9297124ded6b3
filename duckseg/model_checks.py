"""Checks the files of a model from outside, so that one which loads can never fail in use."""

import io
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import fields
from itertools import pairwise
from typing import Annotated, Any, BinaryIO, Literal, TypedDict

import msgspec
import numpy as np
from msgspec import Meta
from msgspec.json import decode
from numpy.typing import NDArray

from duckseg.candidates.affix_checks import checked_lists
from duckseg.candidates.affixes import SUFFIX_MARK, AffixLists
from duckseg.context.levels import checked_levels
from duckseg.errors import TooLarge, UserError
from duckseg.learning.affixes import MOST_AFFIXES, is_learnable_prefix, is_learnable_suffix
from duckseg.messages import Message, message_of
from duckseg.methods.best.features import PRIOR_FEATURES, WITNESS_FEATURES
from duckseg.methods.best.varieties import checked_variety
from duckseg.methods.duck.fitted import OWN_WEIGHTS
from duckseg.methods.ranker.lexicon import Lexicon
from duckseg.methods.ranker.model import LostSpaceWeights, file_names
from duckseg.methods.ranker.points import POINTS_FILE, PointTables
from duckseg.methods.ranker.tables import DIGEST_BITS
from duckseg.methods.thorough.adapter import BlendWeights
from duckseg.text.document import VARIETIES
from duckseg.text.forms import has_hebrew
from duckseg.util.files import Files, arrays_in

FORMAT = 1
# Policies, each far above what training and learning give, and below what would overflow or exhaust.
MOST_BYTES = 80_000_000
_LARGEST_WEIGHT = 1000
_LARGEST_PARAMETER = 50
_MOST_CUTS_OF_A_FORM = 64

_Weight = Annotated[float, Meta(ge=-_LARGEST_WEIGHT, le=_LARGEST_WEIGHT)]
_Count = Annotated[int, Meta(ge=1, le=10**9)]
_Counts = Annotated[dict[str, _Count], Meta(min_length=1)]
_Arrays = dict[str, NDArray[Any]]


class _Settings(msgspec.Struct):
    levels: list[str] | None = None
    method: Literal["best", "thorough", "duck"] = "best"
    variety: str = ""


class _Format(TypedDict):
    format: int


class _Hmm(msgspec.Struct, forbid_unknown_fields=True):
    analyses: _Counts
    transitions: Annotated[dict[str, _Counts], Meta(min_length=1)]


class _Ranker(TypedDict):
    affixes: AffixLists
    lost_spaces: dict[str, _Weight]
    dev: list[dict[str, int]]


class _Reranker(TypedDict):
    weights: dict[str, _Weight]
    prefixes: list[str]
    suffixes: list[str]
    cuts: dict[str, Annotated[list[tuple[int, ...]], Meta(max_length=_MOST_CUTS_OF_A_FORM)]]


class _Adapter(TypedDict):
    architecture: dict[str, str | int]
    blend: dict[str, _Weight]


def unpacked(source: BinaryIO, is_wanted: Callable[[str], object] = bool) -> dict[str, bytes]:
    """A zip archive's files by name. It never unpacks more than `MOST_BYTES`, whatever the archive claims."""
    with zipfile.ZipFile(source) as archive:
        members = [each for each in archive.infolist() if is_wanted(each.filename)]
        if sum(each.file_size for each in members) > MOST_BYTES:
            raise TooLarge(Message("it unpacks to more than {most} MB", most=MOST_BYTES // 10**6))
        # With the other compressions, `zipfile` takes no limit.
        bounded = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        _require(
            all(each.compress_type in bounded for each in members), Message("its compression is not DUCK's")
        )
        return {each.filename: archive.open(each).read(each.file_size) for each in members}


def check(files: Files, shipped: Files) -> None:
    """Raises a UserError that names the part and the cause. The shipped model shows what shapes to expect."""
    for name, check_part in PARTS.items():
        if name not in files:
            _require(
                name == OWN_WEIGHTS,
                Message("it has no {name}, so it is another kind of file or is cut short", name=name),
            )
        elif files[name] != shipped.get(name):
            try:
                check_part(files[name], shipped.get(name, b""))
            except Exception as error:  # Parsers have many ways to fail on bytes that are not theirs.
                raise UserError(
                    Message("in {name}, {cause}", name=name, cause=_without_full_stop(error))
                ) from error


def _without_full_stop(error: Exception) -> str:
    cause = message_of(error)
    return cause.rstrip(".") if cause.endswith(".") else cause


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise UserError(otherwise)


def _require_names(found: Iterable[str], expected: Iterable[str]) -> None:
    for name in sorted(set(found) ^ set(expected)):
        raise UserError(
            Message("'{name}' is unknown", name=name[:40])
            if name in found
            else Message("'{name}' is missing", name=name[:40])
        )


def _settings(content: bytes, _: bytes) -> None:
    _require(
        decode(content, type=_Format)["format"] <= FORMAT, Message("the format is a newer DUCK's, so upgrade")
    )
    settings = decode(content, type=_Settings)
    checked_variety(settings.variety)
    if settings.levels is not None:
        checked_levels(settings.levels)


def _affixes(content: bytes, _: bytes) -> None:
    checked_lists(decode(content, type=AffixLists))


def _duck_weights(content: bytes, shipped: bytes) -> None:
    fits, expected = (decode(each, type=dict[str, msgspec.Raw]) for each in (content, shipped))
    _require_names(fits, expected)
    slots = decode(fits.pop("slots"), type=dict[str, list[str]])
    for name, fit in fits.items():
        own, rows = slots.get(str(name.endswith("suffixes")), []), decode(fit, type=dict[str, list[_Weight]])
        _require({"", SUFFIX_MARK} <= set(own), Message("the slots lack the empty affixes"))
        _require_names(rows, decode(expected[name]))
        _require(all(len(row) == len(own) for row in rows.values()), Message("a row has the wrong length"))


def _own_weights(content: bytes, _: bytes) -> None:
    decode(content, type=dict[str, dict[str, dict[str, _Weight]]])


def _hmm(content: bytes, _: bytes) -> None:
    analyses = (analysis.split("\t") for analysis in decode(content, type=_Hmm).analyses)
    _require(all(len(each) == 3 and each[1] for each in analyses), Message("an analysis has no stem"))


def _ranker(content: bytes, _: bytes) -> None:
    summary = decode(content, type=_Ranker)
    _require_names(summary["lost_spaces"], LostSpaceWeights._fields)
    _require(
        checked_lists(summary["affixes"]) == summary["affixes"], Message("an affix is blank or repeated")
    )


def _reranker(content: bytes, _: bytes) -> None:
    stored = decode(content, type=_Reranker)
    _require_names(
        {*stored["weights"], *PRIOR_FEATURES, *WITNESS_FEATURES}, PRIOR_FEATURES + WITNESS_FEATURES
    )
    prefixes, suffixes = stored["prefixes"], stored["suffixes"]
    _require(
        len(prefixes) + len(suffixes) <= MOST_AFFIXES,
        Message("there are more than {most} affixes", most=MOST_AFFIXES),
    )
    for affixes, is_learnable in ((prefixes, is_learnable_prefix), (suffixes, is_learnable_suffix)):
        for affix in affixes:
            _require(is_learnable(affix), Message("'{affix}' cannot be an affix", affix=affix[:20]))
    for form, options in stored["cuts"].items():
        ascend = (a < b for cuts in options for a, b in pairwise((0, *cuts, len(form))))
        _require(
            has_hebrew(form) and all(ascend),
            Message("the cuts of '{form}' are not inside a Hebrew word", form=form[:20]),
        )


def _arrays(content: bytes, like: _Arrays) -> _Arrays:
    """With the names and types of those given, and their shapes but for the number of rows."""
    unpacked(io.BytesIO(content))  # NumPy would unpack any amount.
    arrays = arrays_in(content)
    _require_names(arrays, like)
    for name, expected in like.items():
        found = arrays[name]
        _require(
            getattr(found, "dtype", None) == expected.dtype,
            Message("'{name}' is not of type {dtype}", name=name, dtype=expected.dtype),
        )
        _require(
            found.ndim and found.shape[1:] == expected.shape[1:],
            Message("'{name}' has the wrong shape", name=name),
        )
    return arrays


def _require_within(name: str, values: NDArray[Any], limit: int) -> None:
    _require(
        (np.abs(values) <= limit).all(),
        Message("'{name}' has NaN or a number beyond ±{limit}", name=name, limit=limit),
    )


def _require_like(name: str, parameter: NDArray[Any], shipped: NDArray[Any]) -> None:
    _require(parameter.shape == shipped.shape, Message("'{name}' has the wrong shape", name=name))
    _require_within(name, parameter, _LARGEST_PARAMETER)


def _ranker_arrays(content: bytes, shipped: bytes) -> None:
    like = arrays_in(shipped)
    arrays = _arrays(content, like)
    for name, values in arrays.items():
        if name.startswith("network/"):
            _require_like(name, values, like[name])
    for table in fields(Lexicon):
        _require_table(table.name, arrays[f"{table.name}/steps"], arrays[f"{table.name}/rows"])


def _require_table(name: str, steps: NDArray[Any], rows: NDArray[Any]) -> None:
    _require(len(steps) == len(rows), Message("'{name}' has not one row for each key", name=name))
    in_order = steps[1:].all() and steps.sum(dtype=np.uint64) < 1 << DIGEST_BITS
    _require(in_order, Message("the keys of '{name}' are not sorted", name=name))


def _points(content: bytes, shipped: bytes) -> None:
    arrays = _arrays(content, arrays_in(shipped))
    for name in PointTables._fields:
        _require_table(name, arrays[f"{name}/steps"], arrays[f"{name}/rows"])
    _require_within("weights", arrays["weights/rows"], _LARGEST_PARAMETER)


def _reranker_arrays(content: bytes, shipped: bytes) -> None:
    arrays = _arrays(content, arrays_in(shipped))
    keys, values = arrays["keys"], arrays["values"]
    _require(len(keys) == len(values), Message("there is not one value for each key"))
    _require((keys[:-1] < keys[1:]).all(), Message("the keys are not sorted"))
    _require_within("values", values, _LARGEST_WEIGHT)


def _adapter(content: bytes, shipped: bytes) -> None:
    summary, like = (decode(each, type=_Adapter) for each in (content, shipped))
    _require(summary["architecture"] == like["architecture"], Message("the adapter is for another encoder"))
    _require_names(summary["blend"], BlendWeights._fields)


def _adapter_arrays(content: bytes, shipped: bytes) -> None:
    like = arrays_in(shipped)
    for name, values in _arrays(content, like).items():
        _require_like(name, values, like[name])


def _training_forms(content: bytes, shipped: bytes) -> None:
    _arrays(content, arrays_in(shipped))


def _classifier(content: bytes, shipped: bytes) -> None:
    like = arrays_in(shipped)
    _require(
        len(_arrays(content, like)["log_odds"]) == len(like["log_odds"]),
        Message("'{name}' has the wrong shape", name="log_odds"),
    )


PARTS: dict[str, Callable[[bytes, bytes], None]] = {
    "model.json": _settings,
    "affixes.json": _affixes,
    "duck-weights.json": _duck_weights,
    OWN_WEIGHTS: _own_weights,
    "training-forms.npz": _training_forms,
    "hmm-counts.json": _hmm,
    **{file_names(variety)[0]: _ranker for variety in VARIETIES},
    **{file_names(variety)[1]: _ranker_arrays for variety in VARIETIES},
    POINTS_FILE: _points,
    "varieties.npz": _classifier,
    "reranker.json": _reranker,
    "reranker.npz": _reranker_arrays,
    "adapter.json": _adapter,
    "adapter.npz": _adapter_arrays,
}
"""The files that a model is made of, each with its check."""
