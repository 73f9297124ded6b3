"""Uploading an edited sheet: its preview, applying it and undoing that."""

from flask import render_template, request, url_for
from werkzeug.wrappers import Response

from webapp.corpus.library import sheet_decisions, sheets
from webapp.corpus.review import undo
from webapp.corpus.storage import log
from webapp.corpus.text import documents
from webapp.views import sheets_api
from webapp.views.context import go_to, number, project_blueprint, space

blueprint = project_blueprint("sheets")
_SHOWN = 100


@blueprint.get("/sheets")
def index() -> str:
    return render_template("sheets/index.html")


@blueprint.post("/sheets")
def upload() -> Response:
    return go_to(url_for(".preview", job=sheets_api.submit_upload()))


@blueprint.get("/sheets/<int:job>")
def preview(job: int) -> str:
    found, changes = sheets.submitted(space(), job)
    action = log.action_with_key(space(), sheets_api.key_for(job))
    entries = log.select(space().db, "standing WHERE action = ?", action)
    page = number("page", 1, least=1, most=10**6)
    return render_template(
        "sheets/preview.html",
        job=found,
        changes=changes,
        preview=changes and sheet_decisions.preview(space(), changes),
        outcome=("applied" if entries else "undone") if action else None,
        made=sum(len(entry.spans) for entry in entries if documents.live_among(space(), [entry.document])),
        page=page,
        shown=slice((page - 1) * _SHOWN, page * _SHOWN),
    )


@blueprint.post("/sheets/<int:job>")
def apply(job: int) -> Response:
    sheets_api.apply_upload(job, number("revision") if "revision" in request.args else None)
    return go_to(url_for(".preview", job=job))


@blueprint.post("/sheets/<int:job>/undo")
def take_back(job: int) -> Response:
    undo.undo_by_key(space(), sheets_api.key_for(job))
    return go_to(url_for(".preview", job=job))
