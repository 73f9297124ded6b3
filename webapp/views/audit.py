"""Audit: answering a blind sample, and what finished audits found."""

from flask import render_template, request, url_for
from werkzeug.wrappers import Response

from webapp.corpus.quality import audits, rulings
from webapp.corpus.storage import jobs
from webapp.views.access import needs
from webapp.views.context import db, go_to, is_fragment, number, project_blueprint, running, space

blueprint = project_blueprint("audit")


@blueprint.get("/audit")
def index() -> str:
    """The next question of the audit under way, or else the results."""
    with db().snapshot():
        audit = audits.under_way(space())
        return _results() if audit is None else _question(audit)


def _question(audit: int) -> str:
    question = audits.next_question(space(), audit)
    return render_template(
        "audit/_step.html" if is_fragment() else "audit/answer.html",
        audit=audit,
        question=question,
        ruling=question and rulings.for_word(space(), question.word),
        progress=audits.progress(space(), audit),
        last=audits.last_answered(space(), audit),
    )


def _results() -> str:
    finished = audits.finished(space())
    shown = next((each for each in finished if number("audit") in (0, each.id)), None)
    return render_template(
        "audit/index.html",
        running=running("audit"),
        last_job=jobs.last_finished(space(), "audit"),
        finished=finished,
        shown=shown,
        disagreements=shown and audits.disagreements(space(), shown),
        strata=audits.STRATA,
        sizes=audits.SAMPLE_SIZES,
    )


@blueprint.get("/audit/drawing")
def drawing() -> str | Response:
    """Polled while the sample is drawn. It then leads to the audit."""
    drawing = running("audit")
    return render_template("audit/_drawing.html", running=drawing) if drawing else go_to(url_for(".index"))


@blueprint.post("/audit")
@needs("owner")
def start() -> Response:
    audits.start(space(), request.form.get("size", 0, int), "machine" in request.form)
    return go_to(url_for(".index"))


@blueprint.post("/audit/<int:audit>/finish")
@needs("owner")
def finish(audit: int) -> Response:
    audits.finish(space(), audit)
    return go_to(url_for(".index"))


@blueprint.post("/audit/<int:audit>/discard")
@needs("owner")
def discard(audit: int) -> Response:
    audits.discard(space(), audit)
    return go_to(url_for(".index"))
