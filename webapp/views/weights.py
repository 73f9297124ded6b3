"""Learning: what a project has learnt, and its prefix weights, which can be reset, refitted and exported."""

import numpy as np
from flask import render_template, request, url_for
from werkzeug.wrappers import Response

from duckseg.formats.spreadsheet import csv_bytes
from duckseg.messages import Message
from duckseg.methods.duck import duck
from duckseg.util.arrays import Floats
from webapp.corpus.learned import weight_history, weights
from webapp.corpus.library import attaching, learnt_affixes
from webapp.corpus.scoring import adaptations, last_choice, learning_report
from webapp.corpus.storage import jobs, log
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.views.access import needs
from webapp.views.context import db, download, go_to, is_fragment, project_blueprint, running, space
from webapp.views.effect_charts import learning_chart
from webapp.views.language import translated
from webapp.views.model_download import model

blueprint = project_blueprint("weights")
blueprint.add_url_rule("/model.duck", view_func=model)
_MAIN_PREFIXES = ("", "ה", "ב", "ל", "ו", "ש", "מ", "כ")
_REFITS = ("refit-weights", "self-train")


@blueprint.get("/weights")
def index() -> str | Response:
    project = space()
    is_behind = learning_report.is_behind(project)
    # The page asks until there is something new, so that it does not redraw under its reader meanwhile.
    if is_behind and is_fragment() and "caught_up" in request.args:
        return Response(status=204)
    report = learning_report.load(project)
    baseline = Message("starting model") if project.model_digest else Message("shipped model")
    return render_template(
        "weights/index.html",
        is_behind=is_behind,
        report=report,
        baseline=baseline,
        has_own_model=bool(project.model_digest),
        chart=report.curve and learning_chart(report.curve, translated(baseline).capitalize()),
        affixes=learnt_affixes.listed(project, report),
        files=attaching.listed(project, report),
        method=project.settings.method,
        last_choice=last_choice.of(project),
        say=float(adaptations.load(project).reranker.numeric_weights(["duck"])[0]),
        **_prefix_weights(project),
    )


def _prefix_weights(project: Workspace) -> dict[str, object]:
    history = weight_history.recent_headlines(project)
    slots = project.affixes.slot_index
    main = [slot for slot in _MAIN_PREFIXES if slot in slots]
    action = weight_history.last_action(project)
    last = log.select(db(), "log WHERE action = ? AND id IN deltas_in_force AND delta != '{}'", action)
    # What a refit reported is no longer true once the weights have started afresh.
    since = weights.last_checkpoint(project).time
    finished = [job for kind in _REFITS if (job := jobs.last_finished(project, kind, since))]
    return {
        "levels": project.levels,
        "paths": {slot: history[:, slots[slot]] for slot in main},
        "sparkline": _sparkline,
        "decisions": len(history) - 1,
        "named": duck.named(project.weights, project.affixes),
        "headlines": dict(zip(slots, history[-1].tolist(), strict=True)),
        "main": main,
        "other_prefixes": [slot for slot in project.affixes.prefix_slots if slot not in main],
        "suffixes": project.affixes.slots[len(project.affixes.prefix_slots) :],
        "last": last[0] if last else None,
        "last_document": last and documents.find(project, last[0].document),
        "moves": weight_history.moves(project, action)[:8] if action else [],
        "checkpoints": [
            (each, [values[slots[slot]] for slot in main])
            for each, values in weight_history.checkpoints(project)
        ],
        "checkpoint_names": weights.CHECKPOINTS
        | ({"shipped": Message("The starting model's")} if project.model_digest else {}),
        "running": running(*_REFITS, "rescore"),
        "finished": max(finished, key=lambda job: job.id, default=None),
    }


def _sparkline(values: Floats) -> str:
    """Points in a 100 by 24 box. Small moves stay small."""
    values = np.repeat(values, 2) if len(values) == 1 else values
    heights = 12 - 20 * (values - (values.max() + values.min()) / 2) / max(float(np.ptp(values)), 0.02)
    return " ".join(
        f"{x:.1f},{y:.1f}" for x, y in zip(np.linspace(0, 100, len(values)), heights, strict=True)
    )


@blueprint.post("/weights/affixes")
@needs("owner")
def change_affix() -> Response:
    learnt_affixes.set_ignored(space(), request.form.get("name", ""), request.form.get("ignored") == "1")
    return go_to(url_for(".index"))


@blueprint.post("/weights/detach")
@needs("owner")
def detach() -> Response:
    attaching.detach(space(), request.form.get("name", ""))
    return go_to(url_for(".index"))


@blueprint.post("/weights/reset")
@needs("owner")
def reset() -> Response:
    weights.reset_and_rescore(space(), request.form.get("to", ""))
    return go_to(url_for(".index"))


@blueprint.post("/weights/refit")
@needs("owner")
def refit() -> Response:
    jobs.enqueue_once(space(), "refit-weights")
    return go_to(url_for(".index"))


@blueprint.get("/weights.csv")
def export() -> Response:
    table = csv_bytes(weight_history.COLUMNS, weight_history.table(space()))
    return download(table, f"{space().name}-weights.csv", "text/csv")
