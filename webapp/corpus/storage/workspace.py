"""A project as one person works in it: what every function of the store takes first."""

import io
import json
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from cachetools import LRUCache, cached

from duckseg.candidates.affixes import Affixes
from duckseg.context.levels import Levels
from duckseg.errors import NotFound
from duckseg.messages import Message
from duckseg.methods.duck.duck import ROWS
from duckseg.model import Model, shipped_model
from duckseg.util.arrays import Floats
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.settings import Settings

LOCAL_PERSON = 1
"""Whoever works without signing in. The first account takes this person over."""
WEIGHT_UNIT = 1e-6
"""Weights are kept as whole numbers of these, so that undo restores them exactly."""


@dataclass(frozen=True)
class Workspace:
    """Holds the project's settings and weights as they were when it was opened.

    That suits one request. Whatever scores again after a decision or a long wait takes `reopened()` first.
    """

    db: Database
    person: int
    project: int
    name: str
    edition: int
    settings_json: str
    model_digest: str | None
    packed_weights: bytes

    @property
    def settings(self) -> Settings:
        return _settings(self.settings_json)

    @property
    def model(self) -> Model:
        """The model that the project started from, before any learning."""
        return _stored_model(self.db, self.model_digest) if self.model_digest else shipped_model()

    @property
    def affixes(self) -> Affixes:
        return self.settings.affixes

    def affixes_in(self, variety: str) -> Affixes:
        """The project's affixes, with those that a document of the variety adds."""
        return self.model.varieties.affixes(self.affixes, variety)

    @property
    def levels(self) -> Levels:
        return tuple(self.settings.levels)

    @cached_property
    def weights(self) -> Floats:
        """DUCK's weights, with a row for each of `duck.ROWS` and a column for each affix."""
        weights: Floats = np.frombuffer(self.packed_weights, "<i8").reshape(len(ROWS), -1) * WEIGHT_UNIT
        return weights

    def ask_to_learn(self) -> None:
        """Tells the worker that the gold, or something else that learning depends on, has changed."""
        self.db.run("UPDATE projects SET changes = changes + 1 WHERE id = ?", self.project)

    def reopened(self) -> "Workspace":
        """The same project and person, with the settings and weights as they are now."""
        return workspace_by_id(self.db, self.project, self.person)

    @contextmanager
    def frozen(self) -> Iterator["Workspace"]:
        """One state of the project, on a connection of its own, so that a job can keep it between steps."""
        with closing(Database(self.db.store)) as db, db.snapshot():
            yield workspace_by_id(db, self.project, self.person)


@lru_cache(64)
def _settings(text: str) -> Settings:
    return Settings(**json.loads(text))


@cached(LRUCache(3), key=lambda db, digest: digest, lock=threading.Lock())
def _stored_model(db: Database, digest: str) -> Model:
    return Model.load(
        io.BytesIO(db.value("SELECT content FROM models WHERE digest = ?", digest)),
        Message("The project's model"),
    )


def workspace_by_id(db: Database, project: int, person: int = LOCAL_PERSON) -> Workspace:
    row = db.row("SELECT id, name, edition, settings, model, weights FROM projects WHERE id = ?", project)
    if row is None:
        raise NotFound(Message("This project no longer exists."))
    return Workspace(db, person, *row)
