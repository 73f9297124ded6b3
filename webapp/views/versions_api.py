"""Mending a text, and listing its versions, through the API."""

from flask import url_for
from msgspec import Struct

from webapp.corpus.library import corrections
from webapp.corpus.text import documents, versions
from webapp.views.access import needs
from webapp.views.api_shapes import Json, Span
from webapp.views.context import db, json_body, project_blueprint, space

blueprint = project_blueprint("versions_api", "/api/projects")


class _Correction(Struct):
    span: Span
    text: str


@blueprint.post("/documents/<int:document>/corrections")
@needs("owner")
def mend(document: int) -> tuple[Json, int]:
    body = json_body(_Correction)
    return {"job": url_for("api.job", job=corrections.mend(space(), document, body.span, body.text))}, 202


@blueprint.get("/documents/<int:document>/versions")
def earlier(document: int) -> Json:
    header = documents.find(space(), versions.current(db(), document))
    items = [
        each._asdict() | {"unmoved": [unmoved._asdict() for unmoved in each.unmoved]}
        for each in versions.earlier(db(), header)
    ]
    return {"current": header.id, "items": items}


@blueprint.post("/documents/<int:document>/versions/<int:version>")
@needs("owner")
def go_back(document: int, version: int) -> tuple[Json, int]:
    return {"job": url_for("api.job", job=corrections.go_back(space(), document, version))}, 202
