"""Follows the log, so that the stored scores catch up with what people have decided and edited."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from duckseg.util.arrays import Ints
from webapp.corpus.library import rebuilding
from webapp.corpus.review import groups, rescoring
from webapp.corpus.storage import jobs, log
from webapp.corpus.storage.packing import positions_in
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED

_logger = logging.getLogger(__name__)
_FOLLOWED_AT_ONCE = 500
_REFIT_EVERY = 100
_ROUTINE = 0.99


def catch_up(space: Workspace) -> Iterator[None]:
    db = space.db
    followed = db.value("SELECT followed FROM projects WHERE id = ?", space.project)
    entries = log.select(
        db, "log WHERE project = ? AND id > ? ORDER BY id LIMIT ?", space.project, followed, _FOLLOWED_AT_ONCE
    )
    if not entries:
        return
    try:
        yield from _follow(space, [entry for entry in entries if entry.how != "imported"])
    except Exception as error:
        if db.store.explain(error):
            raise
        # Stored scores may lag, but one bad entry must not stop the worker for good.
        _logger.exception("Rescoring after a decision failed")
    with db.write():
        db.run("UPDATE projects SET followed = ? WHERE id = ?", entries[-1].id, space.project)
        if entries[-1].id // _REFIT_EVERY > followed // _REFIT_EVERY:
            # The weights have drifted for every form, and there is new gold to learn from.
            jobs.enqueue_once(
                space, "refit-model" if space.settings.method == "best" else "rescore", jobs.REFIT_DELAY
            )


def _follow(space: Workspace, entries: Sequence[log.Entry]) -> Iterator[None]:
    """Rescores what these entries bear on: first in their own documents, then their forms elsewhere."""
    by_document = defaultdict(list)
    for entry in entries:
        by_document[entry.document].append(entry)
    headers = documents.live_among(space, by_document)
    news: list[Ints] = [np.zeros(0, np.int64)]
    for batch in rescoring.copies_in_batches(space, headers):
        work: list[rescoring.Work] = []
        for copy in batch:
            own = [entry for entry in by_document[copy.id] if _is_shown_in(copy, entry)]
            if any(entry.reshapes for entry in own):
                # An edit left it with rough scores.
                work += [(each, None) for each in rebuilding.renew(space, [(copy.header, copy.annotator)])]
            elif own:
                work.append((copy, _forms_of(copy, copy.tokens_touched(own))))
            if not copy.header.blind:
                spans = [span for entry in own for span in _informative(entry)]
                news.append(_forms_of(copy, copy.tokens_under(spans)))
        rescoring.rescore(space, work)
        yield
    if space.settings.method == "best":
        yield from _spread(space, np.unique(np.concatenate(news)))


def _is_shown_in(copy: Copy, entry: log.Entry) -> bool:
    is_for_others = entry.how in (log.WITHDRAWAL, log.REINSTATEMENT) and copy.annotator != SHARED
    return is_for_others or copy.author in (None, entry.person)


def _forms_of(copy: Copy, tokens: Ints) -> Ints:
    return np.unique(copy.table.forms[copy.table.type[tokens]])


def _informative(entry: log.Entry) -> list[tuple[int, int]]:
    """The spans whose forms may now score otherwise elsewhere. Agreeing with a sure model changes little."""
    if entry.kind == "choice":
        surprises = (said for said in entry.choices if said.cuts != said.guess or said.sureness < _ROUTINE)
        return [(said.start, said.end) for said in surprises]
    return entry.spans if entry.kind == "undo" else []


def _spread(space: Workspace, forms: Ints) -> Iterator[None]:
    if not len(forms):
        return
    waiting = [
        document
        for document, stored in groups.of_project(space)
        if (positions_in(stored.forms, forms) >= 0).any()
    ]
    for batch in rescoring.copies_in_batches(space, documents.live_among(space, waiting), only_shared=True):
        rescoring.rescore(space.reopened(), [(copy, forms) for copy in batch])
        yield
