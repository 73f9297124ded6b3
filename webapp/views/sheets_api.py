"""An edited sheet through the API: upload, preview, apply."""

from flask import request, url_for

from duckseg.errors import Conflict, UserError
from duckseg.messages import Message
from webapp.corpus.library import sheet_decisions, sheets
from webapp.corpus.storage import log
from webapp.corpus.storage.log import Request
from webapp.views.api_shapes import Action, Json
from webapp.views.context import json_body, project_blueprint, space

blueprint = project_blueprint("sheets_api", "/api/projects")


def submit_upload() -> int:
    files = [(file.filename, file.stream) for file in request.files.getlist("file") if file.filename]
    if len(files) != 1:
        raise UserError(Message("Choose one file."))
    return sheets.submit(space(), *files[0])


def key_for(job: int) -> str:
    """One upload is applied once, however often it is asked for."""
    return f"sheet {job}"


def apply_upload(job: int, revision: int | None) -> int:
    _, changes = sheets.submitted(space(), job)
    if changes is None:
        raise Conflict(Message("That sheet has not been read, so there is nothing to apply."))
    action = log.action_with_key(space(), key_for(job))
    if action and not log.select(space().db, "standing WHERE action = ?", action):
        raise Conflict(Message("That sheet was applied and undone. Upload it again to apply it once more."))
    return sheet_decisions.apply(
        space(), sheet_decisions.preview(space(), changes), Request(key_for(job), revision)
    )


@blueprint.post("/sheets")
def upload() -> tuple[Json, int]:
    return {"sheet": url_for(".preview", job=submit_upload())}, 202


@blueprint.get("/sheets/<int:job>")
def preview(job: int) -> Json:
    found, changes = sheets.submitted(space(), job)
    answer = {"state": found.state, "errors": found.result.get("errors", [])}
    if changes is None:
        return answer
    shown = sheet_decisions.preview(space(), changes)
    lists = {
        name: [each._asdict() for each in getattr(shown, name)]
        for name in ("decisions", "conflicts", "skipped")
    }
    return (
        answer
        | lists
        | {"rows": changes.rows, "agreed": shown.agreed, "notes": changes.notes, "revision": shown.revision}
    )


@blueprint.post("/sheets/<int:job>")
def apply(job: int) -> tuple[Json, int]:
    return {"id": apply_upload(job, json_body(Action).revision)}, 201
