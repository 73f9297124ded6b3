"""The API of the Quality screen: dismissals, audit answers and releases."""

from flask import Response, url_for
from msgspec import Struct

from webapp.corpus.quality import audits, lint
from webapp.corpus.quality.release import archives
from webapp.views.access import needs
from webapp.views.api_shapes import Action, Json, Number, Span
from webapp.views.context import download, json_body, project_blueprint, space

blueprint = project_blueprint("quality_api", "/api/projects")


class Dismissal(Action):
    document: Number
    spans: list[Span]


class Answer(Struct):
    audit: Number
    position: Number
    pieces: list[str] | None


class NewRelease(Struct):
    name: str


@blueprint.post("/dismissals")
def dismiss() -> tuple[Json, int]:
    body = json_body(Dismissal)
    return {"id": lint.dismiss(space(), body.document, body.spans, body.request)}, 201


@blueprint.post("/audit-answers")
def answer() -> Json:
    body = json_body(Answer)
    audits.answer(space(), body.audit, body.position, body.pieces)
    return {"position": body.position}


@blueprint.post("/releases")
@needs("owner")
def make_release() -> tuple[Json, int]:
    name = json_body(NewRelease).name
    job = archives.start(space(), name)
    return {"job": url_for("api.job", job=job), "url": url_for(".get_release", name=name)}, 202


@blueprint.get("/releases")
def list_releases() -> Json:
    items = [
        {
            **each._asdict(),
            "sizes": {split: size._asdict() for split, size in each.sizes.items()},
            "url": url_for(".get_release", name=each.name),
        }
        for each in archives.listed(space())
    ]
    return {"items": items}


# A release names who chose what, also in documents that were assigned blind afterwards.
@blueprint.get("/releases/<name>")
@needs("adjudicator")
def get_release(name: str) -> Response:
    release = archives.find(space(), name)
    response = download(archives.content(space(), release), f"{release.name}.zip", "application/zip")
    response.content_length = release.bytes
    return response
