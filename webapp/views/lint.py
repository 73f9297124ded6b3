"""Lint: gold that deserves a second look, one finding at a time."""

from bisect import bisect_left
from collections import Counter

from flask import render_template, request

from webapp.corpus.quality import occurrences, rejections
from webapp.corpus.quality.lint import KINDS, Key, Lint
from webapp.corpus.storage import log
from webapp.views.context import db, is_fragment, number, project_blueprint, space

blueprint = project_blueprint("lint")


@blueprint.get("/lint")
def index() -> str:
    """Shows the first finding from `at` on, or the one at the offset `undone` of `document`."""
    checking = rejections.request_check(space())
    kind, word = request.args.get("kind", ""), request.args.get("word", "")
    with db().snapshot():
        lint = Lint(space())
        findings = lint.among(kind, word)
        keys = [finding.key for finding in findings]
        at = Key.parse(request.args.get("at") or "0:0:0")
        if number("document"):
            at = lint.key_at(number("document"), number("undone")) or at
        index = bisect_left(keys, at) % max(len(keys), 1)
        shown = occurrences.show(lint, findings[index]) if findings else None
        finding = findings[index] if shown else None
        return render_template(
            "lint/_step.html" if is_fragment() else "lint/index.html",
            checking=checking or bool(findings and not shown),
            kinds=KINDS,
            counts=Counter(each.kind for each in lint.findings),
            scope={"kind": kind or None, "word": word or None},
            keys=keys,
            index=index,
            finding=finding,
            shown=shown,
            ruling=finding and lint.rulings.get(finding.key.form),
            row=number("row") if finding and finding.key == at else 0,
            revision=log.head(db()),
        )
