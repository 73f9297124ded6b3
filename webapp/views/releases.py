"""Releases: making, listing and deleting frozen versions of the gold."""

from flask import render_template, request, url_for
from werkzeug.wrappers import Response

from webapp.corpus.quality.release import archives
from webapp.corpus.storage import jobs
from webapp.views.access import needs
from webapp.views.context import go_to, project_blueprint, running, space

blueprint = project_blueprint("releases")


@blueprint.get("/releases")
def index() -> str:
    return render_template(
        "releases/index.html",
        running=running("release"),
        last_job=jobs.last_finished(space(), "release"),
        releases=archives.listed(space()),
    )


@blueprint.post("/releases")
@needs("owner")
def make() -> Response:
    archives.start(space(), request.form.get("name", "").strip())
    return go_to(url_for(".index"))


@blueprint.post("/releases/<name>/delete")
@needs("owner")
def delete(name: str) -> Response:
    archives.delete(space(), name)
    return go_to(url_for(".index"))
