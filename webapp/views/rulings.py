"""Rulings: how the project cuts the forms that people argue over."""

from collections import Counter

from flask import render_template, request, url_for
from werkzeug.wrappers import Response

from webapp.corpus.quality import rulings
from webapp.corpus.quality.lint import Lint
from webapp.views.access import needs
from webapp.views.context import go_to, project_blueprint, space

blueprint = project_blueprint("rulings")


@blueprint.get("/rulings")
def index() -> str:
    lint, cut = Lint(space()), request.args.get("cut", "")
    against = Counter[int]()
    for finding in lint.against_rulings():
        against[finding.key.form] += finding.tokens
    return render_template(
        "rulings/index.html",
        rulings=list(lint.rulings.values()),
        against=against,
        kept=lint.kept_against_rulings(),
        cut=cut,
        edited=rulings.for_word(space(), cut.replace("|", "")),
        longest=rulings.LONGEST_TEXT,
    )


@blueprint.post("/rulings")
@needs("adjudicator")
def save() -> Response:
    rulings.rule(space(), *(request.form.get(name, "") for name in ("cut", "reason", "example", "replaces")))
    return go_to(url_for(".index"))


@blueprint.post("/rulings/withdraw")
@needs("adjudicator")
def withdraw() -> Response:
    rulings.withdraw(space(), request.form.get("word", ""))
    return go_to(url_for(".index"))
