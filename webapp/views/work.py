"""Work: one's own assignments, and handing documents out."""

from collections.abc import Callable, Sequence

from flask import redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from webapp.corpus.library.listing import last_worked_on
from webapp.corpus.storage import jobs
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team import assignments, blindness, people, progress, roles
from webapp.corpus.text import documents
from webapp.views.access import needs, only_for_teams
from webapp.views.context import db, go_to, number, person, project_blueprint, running, space

blueprint = project_blueprint("work")
blueprint.before_request(only_for_teams)
_PAGE = 50


def _paged(fetch: Callable[[Workspace, int, int], Sequence[object]]) -> dict[str, object]:
    """Fetches one row too many, so as to tell whether more follow."""
    page = number("page", 1, 1, 10**6)
    rows = fetch(space(), _PAGE + 1, (page - 1) * _PAGE)
    return {"rows": rows[:_PAGE], "page": page, "has_more": len(rows) > _PAGE}


@blueprint.get("/work")
def index() -> str:
    return render_template(
        "work/index.html",
        loads=progress.loads(space(), person()),
        running=running("assign", "lift"),
        **_paged(progress.own_tasks),
    )


@blueprint.get("/work/<int:document>")
def resume(document: int) -> Response:
    """Opens the document where this person last worked in it."""
    _, offset = last_worked_on(space(), documents.find(space(), document).id)
    return redirect(url_for("read.read", document=document, at=offset or None))


@blueprint.post("/work/<int:document>")
def mark(document: int) -> Response:
    """Marks this person's assignment finished, or not."""
    assignments.set_finished(space(), document, request.form.get("finished") == "1")
    return go_to(url_for(".index"))


@blueprint.get("/assignments")
@needs("adjudicator")
def overview() -> str:
    """The Assignments tab."""
    return render_template(
        "work/assignments.html",
        members=roles.members(space()),
        names=people.names(db()),
        loads=progress.loads(space()),
        unassigned=len(assignments.unassigned(space())),
        categories=documents.categories(space()),
        suggestions=assignments.SUGGESTIONS,
        running=running("assign", "lift"),
        last=jobs.last_finished(space(), "assign"),
        **_paged(progress.tasks_by_document),
    )


@blueprint.post("/assignments")
@needs("adjudicator")
def assign() -> Response:
    form = request.form
    order = assignments.Order(
        people=form.getlist("people", int),
        double_share=form.get("share", -1, int) / 100,
        hidden_from=form.get("hidden_from", 0, int),
        category=form.get("category") or None,
        title=form.get("title", ""),
        most=max(form.get("most", 0, int), 0) if form.get("most") else None,
    )
    assignments.assign(space(), order)
    return go_to(url_for(".overview"))


@blueprint.post("/assignments/<int:document>/open")
@needs("adjudicator")
def lift(document: int) -> Response:
    """Opens a blind document now."""
    blindness.lift_soon(space(), [documents.find(space(), document).id])
    return go_to(url_for(".overview"))


@blueprint.delete("/assignments/<int:document>")
@needs("adjudicator")
def take_back(document: int) -> Response:
    assignments.take_back(space(), [documents.find(space(), document).id])
    return go_to(url_for(".overview"))


@blueprint.delete("/assignments")
@needs("adjudicator")
def take_back_unstarted() -> Response:
    assignments.take_back(space(), assignments.unstarted(space()))
    return go_to(url_for(".overview"))
