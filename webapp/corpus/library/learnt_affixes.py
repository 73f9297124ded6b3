"""The affixes that a project has learnt from people's own cuts, and taking one back."""

from dataclasses import replace
from typing import NamedTuple

from duckseg.errors import NotFound
from duckseg.messages import Message
from webapp.corpus.library import projects
from webapp.corpus.scoring.learning_report import LearningReport, load
from webapp.corpus.storage.workspace import Workspace


class ListedAffix(NamedTuple):
    """A learnt affix with the words that taught it. `ignored` says that an owner took it back."""

    name: str
    examples: list[str]
    ignored: bool


def listed(space: Workspace, report: LearningReport) -> list[ListedAffix]:
    """The learnt affixes. One that was taken back stays even with no examples, so that it can be allowed."""
    ignored, examples = space.settings.ignored_affixes, dict(report.affixes)
    names = dict.fromkeys([*examples, *ignored])
    return [ListedAffix(name, examples.get(name, []), name in ignored) for name in names]


def set_ignored(space: Workspace, name: str, ignored: bool) -> Workspace:
    """Takes the affix back, or allows it again. No gold changes."""
    with space.db.write():
        space = space.reopened()
        if name not in [affix.name for affix in listed(space, load(space))]:
            raise NotFound(Message("This project has not learnt an affix '{name}'.", name=name))
        others = [each for each in space.settings.ignored_affixes if each != name]
        return projects.configure(space, replace(space.settings, ignored_affixes=others + [name] * ignored))
