"""What a project has learnt, as JSON."""

from msgspec import Struct

from webapp.corpus.library import attaching, learnt_affixes
from webapp.corpus.scoring import learning_report
from webapp.corpus.storage.workspace import Workspace
from webapp.views.access import needs
from webapp.views.api_shapes import Json
from webapp.views.context import json_body, project_blueprint, space

blueprint = project_blueprint("learning_api", "/api/projects")


class AffixChange(Struct):
    name: str
    ignored: bool


@blueprint.get("/learning")
def get_learning() -> Json:
    return _report(space())


@blueprint.post("/learning/affixes")
@needs("owner")
def change_affix() -> Json:
    body = json_body(AffixChange)
    return _report(learnt_affixes.set_ignored(space(), body.name, body.ignored))


def _report(project: Workspace) -> Json:
    with project.db.snapshot():
        report, behind = learning_report.load(project), learning_report.is_behind(project)
    return {
        "behind": behind,
        "gold_tokens": report.gold_tokens,
        "curve": [point._asdict() for point in report.curve],
        "affixes": [affix._asdict() for affix in learnt_affixes.listed(project, report)],
        "files": [each._asdict() for each in attaching.listed(project, report)],
        "affix_departures": [each._asdict() for each in report.affix_departures],
        "word_departures": [each._asdict() for each in report.word_departures],
    }
