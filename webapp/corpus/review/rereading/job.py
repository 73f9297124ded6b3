"""The job that rereads a project. All its state is in `rereadings`, so it resumes where it stopped."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from duckseg.methods.thorough import installation, loading
from duckseg.pipeline import encoder_for
from webapp.corpus.review import rescoring
from webapp.corpus.review.rereading import status
from webapp.corpus.review.rereading.plans import Plan
from webapp.corpus.scoring import rereadings
from webapp.corpus.storage import jobs
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import batches, documents, token_tables
from webapp.corpus.text.copies import copy_of
from webapp.corpus.text.documents import SHARED, Header

_STEP_SECONDS = 0.5
"""A policy: about this long, the encoder keeps uploads and learning waiting."""
_FEWEST_PASSAGES, _MOST_PASSAGES = 4, 500
_PLANNED_TOKENS = 50_000


def request(space: Workspace) -> bool:
    """Queues the job if it has work that this machine can do. False if nothing was queued."""
    if space.settings.method != "thorough" or jobs.is_under_way(space, "reread") or status.failure(space):
        return False
    if not (installation.is_set_up() and _most_doubtful(space)) and not _stale(space):
        return False
    jobs.enqueue_once(space, "reread")
    return True


def run(space: Workspace) -> Iterator[float]:
    """Works in short steps until nothing is left, or the method changes. It yields the share done."""
    most, is_loaded = _FEWEST_PASSAGES, False
    while (space := space.reopened()).settings.method == "thorough":
        if stale := _stale(space):
            _plan_some(space, stale)
        elif not (installation.is_set_up() and (header := _most_doubtful(space))):
            break
        elif is_loaded:
            most = _read_some(space, header, most)
        else:
            yield from _load(space)
            is_loaded = True
            continue
        yield status.of(space).share
    space.ask_to_learn()  # The reranker was fitted over the priors as they were.


def plan_all(space: Workspace) -> None:
    """Fits what has been reread to the token tables as they are now. It needs no encoder."""
    while (space := space.reopened()).settings.method == "thorough" and (stale := _stale(space)):
        _plan_some(space, stale)


def _load(space: Workspace) -> Iterator[float]:
    """Loading the encoder takes many seconds, so the worker goes on with other work meanwhile."""
    with ThreadPoolExecutor(1) as pool:
        loaded = pool.submit(loading.load, space.model.adapter)
        while not wait([loaded], _STEP_SECONDS).done:
            yield status.of(space).share
    loaded.result()


def _stale(space: Workspace) -> list[Header]:
    """Some of the documents that are new, or have changed since their rereading was stored."""
    return documents.select(
        space.db,
        f"""
        project = ? AND state = 'live' AND EXISTS (
            SELECT 1 FROM token_tables AS tables INDEXED BY token_table_sizes
            WHERE document = id AND annotator = {SHARED} AND NOT EXISTS (
                SELECT 1 FROM rereadings WHERE document = id AND annotator = {SHARED}
                AND table_version = tables.version AND fingerprint = ? AND adapter = ?)
        ) LIMIT 200
        """,
        *(space.project, rereadings.fingerprint(space), space.model.adapter.version),
    )


def _most_doubtful(space: Workspace) -> Header | None:
    document = space.db.column(
        "SELECT document FROM rereadings CROSS JOIN token_tables INDEXED BY token_table_sizes"
        " USING (document, annotator) CROSS JOIN documents ON id = document"
        f" WHERE rereadings.project = ? AND annotator = {SHARED} AND top > 0 AND state = 'live'"
        " ORDER BY top DESC LIMIT 1",
        space.project,
    )
    return next(iter(documents.live_among(space, document)), None)


def _plan_some(space: Workspace, headers: Sequence[Header]) -> None:
    with space.db.snapshot():
        copies = next(
            rescoring.copies_in_batches(space, headers, only_shared=True, batch=_PLANNED_TOKENS), ()
        )
    had_answers = f"SELECT done FROM rereadings WHERE document = ? AND annotator = {SHARED}"
    for batch in batches.for_writing(copies, len):
        work: list[rescoring.Work] = [(copy, None) for copy in batch if space.db.value(had_answers, copy.id)]
        _store(space, [Plan(space, copy) for copy in batch], work)


def _read_some(space: Workspace, header: Header, most: int) -> int:
    """Returns how many passages the next step has time for."""
    with space.db.snapshot():
        if not token_tables.stamp(space.db, header.id, SHARED):
            return most
        copy = copy_of(space, header)
    plan, ask = Plan(space, copy), encoder_for(space.model, space.affixes)
    if not plan.top:
        _store(space, [plan], [])
        return most
    began = time.perf_counter()
    tokens, passages = plan.read(ask, most)
    fitting = int(passages * _STEP_SECONDS / (time.perf_counter() - began))
    _store(space, [plan], [(copy, np.unique(copy.table.forms[copy.table.type[tokens]]))])
    return min(max(fitting, _FEWEST_PASSAGES), 2 * most, _MOST_PASSAGES)


def _store(space: Workspace, plans: Sequence[Plan], work: Sequence[rescoring.Work]) -> None:
    """Stores the plans, and brings the queue and the search index in line with them."""
    db, found = space.db, [plan.rereading() for plan in plans]
    with db.write():
        for plan, reread in zip(plans, found, strict=True):
            if token_tables.stamp(db, plan.copy.id, SHARED):  # It may have gone to the bin meanwhile.
                rereadings.save(space, plan.copy.id, reread, len(plan.tokens), plan.top)
    if work:
        rescoring.rescore(space.reopened(), work)
    with db.write():
        for plan in plans:
            rereadings.mark_current(db, plan.copy)
