"""Releases: making, listing and deleting frozen versions of the gold."""

from flask import render_template, request, url_for
from werkzeug.wrappers import Response

from webapp.corpus.quality import releases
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
        releases=releases.listed(space()),
    )


@blueprint.post("/releases")
@needs("owner")
def make() -> Response:
    releases.start(space(), request.form.get("name", "").strip())
    return go_to(url_for(".index"))


@blueprint.post("/releases/<name>/delete")
@needs("owner")
def delete(name: str) -> Response:
    releases.delete(space(), name)
    return go_to(url_for(".index"))
