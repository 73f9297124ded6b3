"""The team's part of the JSON API."""

from msgspec import Struct

from webapp.corpus.quality import practice
from webapp.corpus.team import adjudication
from webapp.views.access import needs
from webapp.views.api_shapes import Action, Json, Number, Span
from webapp.views.context import json_body, project_blueprint, space

blueprint = project_blueprint("team_api", "/api/projects")


class Adjudication(Action):
    document: Number
    span: Span
    tokens: list[list[str]]
    """The pieces of each token that the span is to be."""
    opens: bool | list[bool]
    """Whether a sentence starts there, or at each of the tokens."""
    excluded: bool = False


class PracticeAnswer(Struct):
    document: Number
    start: Number
    pieces: list[str]


@blueprint.post("/practice-answers")
def practise() -> Json:
    body = json_body(PracticeAnswer)
    practice.answer(space(), body.document, body.start, body.pieces)
    return {"start": body.start}


@blueprint.post("/adjudications")
@needs("adjudicator")
def resolve() -> tuple[Json, int]:
    body = json_body(Adjudication)
    action = adjudication.resolve(
        space(), body.document, body.span, body.tokens, body.opens, body.excluded, body.request
    )
    return {"id": action}, 201
