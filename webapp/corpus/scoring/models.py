"""The model that scores a copy: the project's live one, or the one frozen for a blind annotator."""

import json
from dataclasses import asdict, dataclass

import numpy as np

from duckseg.context.levels import Levels
from duckseg.errors import Conflict
from duckseg.methods.duck import duck
from duckseg.methods.ranker import Blend
from duckseg.util.arrays import Floats, Ints
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED

Votes = list[tuple[int, str, int]]
"""A form's key, cuts in its letters, and a count."""


@dataclass(frozen=True)
class Model:
    method: str
    levels: Levels
    weights: Floats
    blend: Blend
    frozen_votes: Votes | None = None
    hides_suggestion: bool = False


def model_for(space: Workspace, copy: Copy) -> Model:
    """The project's live model; for the annotator of a blind document, the one frozen at assignment."""
    if copy.annotator == SHARED:
        return Model(space.settings.method, space.levels, space.weights, space.blend)
    held = space.db.value(
        "SELECT model FROM blind_annotators WHERE document = ? AND person = ?", copy.id, copy.annotator
    )
    if held is None:
        raise Conflict("This document was opened to everyone just now. Look again.")
    frozen = json.loads(held)
    weights = duck.matrix(frozen["weights"], space.affixes)
    return Model(
        frozen["method"],
        tuple(frozen["levels"]),
        weights,
        Blend(**frozen["blend"]),
        frozen["votes"],
        frozen["hide"],
    )


def frozen_model(space: Workspace, copy: Copy, hide_suggestion: bool) -> str:
    """The live model as JSON, for `blind_annotators.model`."""
    return to_json(
        {
            "method": space.settings.method,
            "levels": space.levels,
            "weights": duck.named(np.round(space.weights, 6), space.affixes),
            "blend": asdict(space.blend),
            "votes": corpus_votes(space, copy.table.forms),
            "hide": hide_suggestion,
        }
    )


def corpus_votes(space: Workspace, forms: Ints) -> Votes:
    return space.db.rows(
        "SELECT form, cuts, documents FROM json_each(?) CROSS JOIN corpus_votes"
        " ON project = ? AND form = value",
        *(to_json(forms.tolist()), space.project),
    )
