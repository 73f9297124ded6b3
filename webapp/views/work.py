"""Work: one's own assignments, and handing documents out."""

from flask import redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from webapp.corpus.library.shelf import last_worked_on
from webapp.corpus.storage import jobs
from webapp.corpus.storage.jobs import Job
from webapp.corpus.team import assignments, blindness, people, progress, roles
from webapp.corpus.text import documents
from webapp.views.access import needs, only_for_teams
from webapp.views.context import db, go_to, number, person, project_blueprint, space

blueprint = project_blueprint("work")
blueprint.before_request(only_for_teams)
_PAGE = 50


def _page() -> tuple[int, int]:
    """The limit, which is one too many so as to tell whether more follow, and the offset."""
    return _PAGE + 1, (number("page", 1, 1, 10**6) - 1) * _PAGE


def running() -> list[Job]:
    return [job for job in jobs.under_way(space()) if job.kind in ("assign", "lift")]


@blueprint.get("/work")
def index() -> str:
    return render_template(
        "work/index.html",
        tasks=progress.own_tasks(space(), *_page()),
        loads=progress.loads(space(), person()),
        page_size=_PAGE,
        running=running(),
    )


@blueprint.get("/work/<int:document>")
def resume(document: int) -> Response:
    _, offset = last_worked_on(space(), documents.find(space(), document).id)
    return redirect(url_for("read.read", document=document, at=offset or None))


@blueprint.post("/work/<int:document>")
def mark(document: int) -> Response:
    assignments.set_finished(space(), document, request.form.get("finished") == "1")
    return go_to(url_for(".index"))


@blueprint.get("/assignments")
@needs("adjudicator")
def overview() -> str:
    return render_template(
        "work/assignments.html",
        members=roles.members(space()),
        names=people.names(db()),
        loads=progress.loads(space()),
        under_way=progress.tasks_by_document(space(), *_page()),
        page_size=_PAGE,
        unassigned=len(assignments.unassigned(space())),
        categories=documents.categories(space()),
        suggestions=assignments.SUGGESTIONS,
        running=running(),
        last=jobs.last_finished(space(), "assign"),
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
