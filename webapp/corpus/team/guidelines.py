"""A project's guidelines, as Markdown."""

from duckseg.errors import Conflict, TooLarge
from webapp.corpus.storage.workspace import Workspace

LONGEST = 100_000


def text(space: Workspace) -> str:
    """Empty until someone writes them."""
    return space.db.value("SELECT text FROM guidelines WHERE project = ?", space.project) or ""


def version(space: Workspace) -> int:
    return space.db.value("SELECT id FROM guidelines WHERE project = ?", space.project) or 0


def save(space: Workspace, new: str, seen_version: int) -> None:
    if len(new) > LONGEST:
        raise TooLarge(f"The guidelines have at most {LONGEST:,} characters.")
    with space.db.write():
        if version(space) != seen_version:
            raise Conflict(
                "Someone changed the guidelines meanwhile. Copy your text, reload, and merge the two."
            )
        space.db.insert("guidelines", replace=True, project=space.project, text=new)
