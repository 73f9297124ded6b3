"""A project's guidelines, as Markdown."""

from duckseg.errors import Conflict, TooLarge
from duckseg.messages import Message
from webapp.corpus.storage.workspace import Workspace

LONGEST = 100_000


def text(space: Workspace) -> str:
    """The guidelines' Markdown. `projects.create` gives a project its first."""
    return space.db.value("SELECT text FROM guidelines WHERE project = ?", space.project) or ""


def version(space: Workspace) -> int:
    """A number that changes with each save."""
    return space.db.value("SELECT id FROM guidelines WHERE project = ?", space.project) or 0


def save(space: Workspace, new: str, seen_version: int) -> None:
    """Stores new guidelines, unless someone else has saved since `seen_version`."""
    if len(new) > LONGEST:
        raise TooLarge(Message("The guidelines have at most {most:,} characters.", most=LONGEST))
    with space.db.write():
        if version(space) != seen_version:
            raise Conflict(
                Message(
                    "Someone changed the guidelines meanwhile. Copy your text, reload, and merge the two."
                )
            )
        space.db.insert("guidelines", replace=True, project=space.project, text=new)
