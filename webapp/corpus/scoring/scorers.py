"""What scores a copy: the project's live state, or the one frozen for a blind annotator."""

import json
from dataclasses import dataclass

import numpy as np

from duckseg.context.levels import Levels
from duckseg.errors import Conflict
from duckseg.messages import Message
from duckseg.methods.duck import duck
from duckseg.model import Model
from duckseg.pipeline import RANKED
from duckseg.util.arrays import Floats
from webapp.corpus.scoring import adaptations
from webapp.corpus.scoring.adaptations import Adaptation
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED


@dataclass(frozen=True)
class Scorer:
    method: str
    levels: Levels
    weights: Floats
    """DUCK's."""
    adaptation: Adaptation
    counts_votes: bool = True
    """Whether a word's gold elsewhere in its document has a say."""
    weighs_files: bool = True
    """Whether files' cuts have a say."""
    hides_suggestion: bool = False


def live_scorer(space: Workspace) -> Scorer:
    return Scorer(space.settings.method, space.levels, space.weights, adaptations.load(space))


def unadapted_scorer(space: Workspace, method: str) -> Scorer:
    """The method as the project's model had it at the start. No gold or file of the project has a say."""
    weights = space.model.duck.weights(space.affixes, space.levels)
    return Scorer(
        method, space.levels, weights, adaptations.unadapted(space), counts_votes=False, weighs_files=False
    )


def scorer_for(space: Workspace, copy: Copy) -> Scorer:
    if copy.annotator == SHARED:
        return live_scorer(space)
    row = space.db.row(
        "SELECT model, adaptation FROM blind_annotators WHERE document = ? AND person = ?",
        *(copy.id, copy.annotator),
    )
    if row is None:
        raise Conflict(Message("This document was opened to everyone just now. Look again."))
    frozen, adaptation = json.loads(row[0]), adaptations.load(space, row[1] or adaptations.NONE)
    weights = duck.matrix(frozen["weights"], space.affixes)
    return Scorer(
        frozen["method"], tuple(frozen["levels"]), weights, adaptation, hides_suggestion=frozen["hide"]
    )


def freeze_for(space: Workspace, document: int, person: int, hide_suggestion: bool) -> None:
    """Makes the person a blind annotator of the document, scored for good as the project is now."""
    weights = duck.named(np.round(space.weights, 6), space.affixes)
    frozen = {
        "method": space.settings.method,
        "levels": space.levels,
        "weights": weights,
        "hide": hide_suggestion,
    }
    with space.db.write():
        space.db.insert(
            "blind_annotators",
            document=document,
            person=person,
            model=to_json(frozen),
            adaptation=adaptations.live_id(space),
        )


def project_model(space: Workspace) -> Model:
    """The project's model as it stands. It has learnt from gold alone, which no blind document has."""
    # Self-training has left its result in the weights, which `duck` then uses as they are.
    method = space.settings.method if space.settings.method in RANKED else "duck"
    reranker = adaptations.load(space).reranker
    return space.model.adapted(
        method, space.affixes, space.levels, space.weights, reranker, space.settings.variety
    )
