"""Follows the log, so that the models and the stored scores catch up with what people have done."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from duckseg.errors import NotFound
from duckseg.util.arrays import Ints
from webapp.corpus.library import rebuilding
from webapp.corpus.review import rescoring
from webapp.corpus.review.rereading import job as rereading
from webapp.corpus.scoring import learning
from webapp.corpus.storage import log
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.workspace import Workspace, workspace_by_id
from webapp.corpus.text import documents
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED

_logger = logging.getLogger(__name__)
_FOLLOWED_AT_ONCE = 500


def keep_up(db: Database) -> Iterator[None]:
    """One round of the work that follows from decisions, a step at a time. No step if there is none."""
    for project in db.column(
        "SELECT id FROM projects WHERE followed < (SELECT max(id) FROM log WHERE project = projects.id)"
    ):
        with suppress(NotFound):
            yield from _catch_up(workspace_by_id(db, project))
            yield
    yield from _learn(db)
    if request_rereading(db):
        yield


def request_rereading(db: Database) -> bool:
    """Queues the encoder's job in each project that has work for it. False if none has."""
    queued = False
    for project in db.column("SELECT id FROM projects"):
        with suppress(NotFound), _logged(db, "Looking for text to reread"):
            queued |= rereading.request(workspace_by_id(db, project))
    return queued


def _catch_up(space: Workspace) -> Iterator[None]:
    db = space.db
    followed = db.value("SELECT followed FROM projects WHERE id = ?", space.project)
    entries = log.select(
        db, "log WHERE project = ? AND id > ? ORDER BY id LIMIT ?", space.project, followed, _FOLLOWED_AT_ONCE
    )
    if not entries:
        return
    with suppress(NotFound), _logged(db, "Rescoring after a decision"):
        yield from _follow(space, [entry for entry in entries if entry.how != "imported"])
    db.run("UPDATE projects SET followed = ? WHERE id = ?", entries[-1].id, space.project)


def _follow(space: Workspace, entries: Sequence[log.Entry]) -> Iterator[None]:
    """Rescores these entries' forms in their own documents. Other documents wait for what is learnt."""
    by_document = defaultdict(list)
    for entry in entries:
        by_document[entry.document].append(entry)
    headers = documents.live_among(space, by_document)
    for batch in rescoring.copies_in_batches(space, headers):
        work: list[rescoring.Work] = []
        for copy in batch:
            own = [entry for entry in by_document[copy.id] if _is_shown_in(copy, entry)]
            if any(entry.reshapes for entry in own):
                # An edit left it with rough scores.
                work += [(each, None) for each in rebuilding.renew(space, [(copy.header, copy.annotator)])]
            elif own:
                work.append((copy, _forms_of(copy, copy.tokens_touched(own))))
        rescoring.rescore(space, work)
        yield


def _is_shown_in(copy: Copy, entry: log.Entry) -> bool:
    is_for_others = entry.how in (log.WITHDRAWAL, log.REINSTATEMENT) and copy.annotator != SHARED
    return is_for_others or copy.author in (None, entry.person)


def _forms_of(copy: Copy, tokens: Ints) -> Ints:
    return np.unique(copy.table.forms[copy.table.type[tokens]])


def _learn(db: Database) -> Iterator[None]:
    """Learns from each project's gold if that has changed, and rescores some documents."""
    for project, has_changed in db.rows("SELECT id, changes != changes_learnt FROM projects"):
        with suppress(NotFound), _logged(db, "Learning"):
            if has_changed:
                learning.learn(workspace_by_id(db, project))
                yield
            if rescoring.refresh(workspace_by_id(db, project)):
                yield


@contextmanager
def _logged(db: Database, work: str) -> Iterator[None]:
    """Stored scores may lag, but one bad entry or document must not stop the worker for good."""
    try:
        yield
    except Exception as error:
        if isinstance(error, NotFound) or db.store.explain(error):
            raise
        _logger.exception("%s failed", work)
