"""An adaptation is what a project has learnt at some moment: its reranker and its error rates."""

import hashlib
import json
import threading
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from duckseg.learning.error_rates import ErrorRates
from duckseg.methods.best.reranker import Reranker
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.workspace import Workspace

NONE = 0
"""The id that stands for having learnt nothing."""
_FILES = ("reranker.json", "reranker.npz")


class Adaptation(NamedTuple):
    id: int
    reranker: Reranker
    error_rates: ErrorRates


def live_id(space: Workspace) -> int:
    return space.db.value("SELECT max(id) FROM adaptations WHERE project = ?", space.project) or NONE


def unadapted(space: Workspace) -> Adaptation:
    return Adaptation(NONE, space.model.reranker, ErrorRates())


def load(space: Workspace, id: int | None = None) -> Adaptation:
    """By default, the live one."""
    with space.db.snapshot():
        row = space.db.row(
            "SELECT id, digest FROM adaptations WHERE project = ? AND coalesce(id = ?, 1)"
            " ORDER BY id DESC LIMIT 1",
            *(space.project, id),
        )
        return Adaptation(row[0], *_parsed(space.db, *row)) if row else unadapted(space)


@cached(LRUCache(16), key=lambda db, id, digest: digest, lock=threading.Lock())
def _parsed(db: Database, id: int, digest: str) -> tuple[Reranker, ErrorRates]:
    rates, *files = db.row(
        "SELECT error_rates, reranker_json, reranker_arrays FROM adaptations WHERE id = ?", id
    )
    return Reranker.read(dict(zip(_FILES, files, strict=True))), ErrorRates(*map(np.array, json.loads(rates)))


def encoded(reranker: Reranker, rates: ErrorRates) -> tuple[str, str, bytes, bytes]:
    """The columns that `save` takes. Work them out before the transaction."""
    files, numbers = reranker.files(), to_json([rates.mean.tolist(), rates.covariance.tolist()])
    summary, arrays = (files[name] for name in _FILES)
    return digest_of(numbers, summary, arrays), numbers, summary, arrays


def digest_of(rates: str, summary: bytes, arrays: bytes) -> str:
    return hashlib.sha256(rates.encode() + summary + arrays).hexdigest()


def save(space: Workspace, columns: tuple[str, str, bytes, bytes]) -> None:
    """Makes it the live one, unless the live one is the same."""
    db = space.db
    with db.write():
        live = db.value("SELECT digest FROM adaptations WHERE id = ?", live_id(space))
        if columns[0] != (live or encoded(*unadapted(space)[1:])[0]):
            db.run(
                "INSERT INTO adaptations (project, digest, error_rates, reranker_json, reranker_arrays)"
                " VALUES (?, ?, ?, ?, ?)",
                *(space.project, *columns),
            )
        db.run(
            "DELETE FROM adaptations WHERE project = ? AND id < ?"
            " AND NOT EXISTS (SELECT 1 FROM blind_annotators WHERE adaptation = adaptations.id)",
            *(space.project, live_id(space)),
        )
