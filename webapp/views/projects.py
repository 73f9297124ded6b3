"""The front door, and new projects."""

import io

from flask import Blueprint, g, redirect, request, url_for
from werkzeug.wrappers import Response

from duckseg.model import Model
from webapp.corpus.library import projects
from webapp.corpus.quality import practice
from webapp.corpus.team import progress, roles
from webapp.views.access import can, enter_own_project, has_accounts, needs
from webapp.views.context import db, go_to, person, space

blueprint = Blueprint("projects", __name__)


@blueprint.get("/")
@needs("account")
def home() -> Response:
    """Leads to practice that is not begun, or to the work that waits, if there is any."""
    if has_accounts():
        enter_own_project()
        if "project" not in g:
            return redirect(url_for("account.index"))
        if not can("adjudicator") and any(
            person() not in each.scores for each in practice.exercises(space())
        ):
            return redirect(url_for("practice.index"))
        if any(load.finished < load.documents for load in progress.loads(space(), person())):
            return redirect(url_for("work.index"))
    return redirect(url_for("documents.index"))


@blueprint.post("/projects")
@needs("owner")
def create() -> Response:
    # The default project is made on first use, and must not fall to whoever asks for its name.
    projects.open_project(db())
    file = request.files.get("model")
    model = Model.load(io.BytesIO(file.read()), file.filename) if file and file.filename else None
    with db().write():
        made = projects.create(db(), request.form.get("name", ""), person(), model)
        roles.grant(made, person(), "owner")
    return go_to(url_for("documents.index", project=made.name))
