"""How far a project's rereading has come, in the terms that its pages show."""

import time
from typing import NamedTuple

from duckseg.methods.thorough import installation
from webapp.corpus.storage import jobs
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.documents import SHARED

_RETRY_SECONDS = 300


class Status(NamedTuple):
    done: int
    doubtful: int
    """Tokens, in the documents that have been looked through."""
    new_documents: int
    """Those that have not."""
    has_encoder: bool
    failure: str | None

    @property
    def share(self) -> float:
        return self.done / max(self.doubtful, 1)

    @property
    def is_under_way(self) -> bool:
        return self.has_encoder and not self.failure and bool(self.new_documents or self.done < self.doubtful)


def of(space: Workspace) -> Status:
    done, doubtful, new = space.db.row(
        "SELECT total(done), total(doubtful), count(*) - count(document) FROM documents"
        f" LEFT JOIN rereadings ON document = id AND annotator = {SHARED}"
        " WHERE documents.project = ? AND state = 'live'",
        space.project,
    )
    return Status(int(done), int(doubtful), new, installation.is_set_up(), failure(space))


def shown(space: Workspace) -> Status | None:
    """None under any other method."""
    return of(space) if space.settings.method == "thorough" else None


def failure(space: Workspace) -> str | None:
    """Why the job has just failed, if it has. After some minutes it is tried again."""
    last = jobs.last_finished(space, "reread", time.time() - _RETRY_SECONDS)
    return last.result["errors"][-1] if last and last.state == "failed" else None
