"""Settings: a project's method, levels, affix lists and excluded lines."""

import time
from dataclasses import replace

from flask import render_template, request, url_for
from werkzeug.wrappers import Response

from duckseg.candidates.affixes import AffixLists
from duckseg.context.levels import LEVELS
from webapp.corpus.library import projects
from webapp.corpus.review import edits
from webapp.corpus.review.rereading import status
from webapp.corpus.storage import jobs
from webapp.corpus.storage.settings import METHODS, SPEAKER_LABELS
from webapp.corpus.transfer import archive, importing
from webapp.views.access import needs
from webapp.views.context import go_to, project_blueprint, running, space

blueprint = project_blueprint("settings")
_REPORT_SECONDS = 24 * 3600


@blueprint.get("/settings")
@needs("owner")
def index() -> str:
    return render_template(
        "settings/index.html",
        name=space().name,
        settings=space().settings,
        methods=METHODS,
        levels=LEVELS,
        speaker_labels=SPEAKER_LABELS,
        has_own_lists=space().settings.affix_lists != _starting_lists(),
        saved="saved" in request.args,
        running=[
            job for job in jobs.under_way(space()) if job.kind not in ("import", "reread", importing.JOB)
        ],
        importing=running(importing.JOB),
        imported=jobs.last_finished(space(), importing.JOB, since=time.time() - _REPORT_SECONDS),
        has_blind_documents=archive.has_blind_documents(space()),
        rereading=status.shown(space()),
        rebuilt=jobs.last_finished(space(), "rebuild"),
    )


@blueprint.post("/settings")
@needs("owner")
def save() -> Response:
    form = request.form
    lists: AffixLists = {
        "prefixes": [_entries(line) for line in form.get("prefixes", "").splitlines() if line.strip()],
        "suffixes": _entries(form.get("suffixes", "")),
        "pronoun_stems": _entries(form.get("pronoun_stems", "")),
    }
    settings = replace(
        space().settings,
        method=form.get("method", ""),
        levels=form.getlist("levels"),
        affix_lists=_starting_lists() if "shipped_lists" in form else lists,
        suffixes="cut_suffixes" in form,
        excluded_lines=_patterns(),
        variety=form.get("variety", space().settings.variety),
    )
    projects.configure(space(), settings)
    return go_to(url_for(".index", saved=1))


@blueprint.post("/settings/preview")
@needs("owner")
def preview() -> str:
    """The lines that the form's patterns would exclude. Nothing is saved."""
    lines = edits.lines_excluded_by(space(), _patterns())
    return render_template("settings/_preview.html", lines=lines.most_common(), total=lines.total())


def _starting_lists() -> AffixLists:
    return projects.starting_settings(space().model).affix_lists


def _patterns() -> list[str]:
    patterns = [SPEAKER_LABELS] * ("speaker_labels" in request.form)
    patterns += [line for line in request.form.get("excluded_lines", "").splitlines() if line.strip()]
    return list(dict.fromkeys(patterns))


def _entries(line: str) -> list[str]:
    return line.replace(",", " ").split()


@blueprint.delete("/settings")
@needs("owner")
def delete_project() -> Response:
    projects.delete(space())
    return go_to(url_for("projects.home"))
