"""Derives everything again from the text and the log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from more_itertools import constrained_batches

from webapp.corpus.learned import gold
from webapp.corpus.review import rescoring
from webapp.corpus.search import dictionary
from webapp.corpus.storage import log
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import counts, documents, layouts, lexicon
from webapp.corpus.text.copies import Copy, shaping_entries
from webapp.corpus.text.documents import SHARED, Header
from webapp.corpus.text.layouts import Layout


def rebuild(space: Workspace, headers: Sequence[Header], trust_labels: bool = False) -> None:
    """Derives every copy of the documents again. Decisions may go on meanwhile.

    A document in the bin has no layout, and is live once it has one. With `trust_labels`, only the
    tokens that changed are settled again, which keeps the transactions short.
    """
    space, db = space.reopened(), space.db
    with db.snapshot():
        wanted = [(header, holder) for header in headers for holder in documents.holders(db, header)]
        stamps = [layouts.stamp(db, header.id, holder) for header, holder in wanted]
        sources = [
            (documents.source_of(db, header), shaping_entries(space, header, holder))
            for header, holder in wanted
        ]
    # A blind copy is derived alone: even the rounding of a batch must not depend on a colleague's edits.
    shared = [index for index, (_, holder) in enumerate(wanted) if holder == SHARED]
    derived: dict[int, Layout] = {}
    for together in (shared, *([index] for index, (_, holder) in enumerate(wanted) if holder != SHARED)):
        found, vocabulary = layouts.derive(space, [sources[index] for index in together])
        lexicon.register(space, vocabulary)
        derived.update(zip(together, found, strict=True))
    copies = [Copy(*wanted[index], sources[index][0].text, derived[index]) for index in range(len(wanted))]
    for batch in rescoring.in_batches([len(copy) for copy in copies]):
        with db.write():
            added, removed = [], []
            for index in batch:
                copy = copies[index]
                now = next(iter(documents.select(db, "id = ?", copy.id)), None)
                # An edit or a deletion made meanwhile has already brought the copy up to date.
                if now is None or layouts.stamp(db, copy.id, copy.holder) != stamps[index]:
                    continue
                old = layouts.load(db, copy.id, copy.holder) if stamps[index] else None
                if copy.holder == SHARED:
                    added.append((now, copy.layout))
                    removed += [(now, old)] if old else []
                # It may have gone blind meanwhile.
                _install(space, replace(copy, header=now), old if trust_labels else None)
            counts.apply(space, counts.change(added, removed))
    rescoring.rescore(space.reopened(), [(copy, None) for copy in copies])


def _install(space: Workspace, copy: Copy, trusted: Layout | None) -> None:
    db = space.db
    layouts.save(space, copy.id, copy.holder, copy.layout)
    if trusted:
        gold.settle(space, copy, copy.layout.differences_from(trusted))
        return
    db.run("UPDATE documents SET state = 'live' WHERE id = ?", copy.id)
    db.run("DELETE FROM labels WHERE document = ?", copy.id)
    gold.add_labels(db, log.standing(db, copy.id, log.LABEL_KINDS))
    gold.settle_document(space, copy)


def stale_documents(space: Workspace) -> list[Header]:
    """Those with a layout made under other settings, or by another release."""
    stale = "SELECT document FROM layouts INDEXED BY layout_sizes WHERE recipe != ?"
    return documents.live_among(space, space.db.column(stale, layouts.recipe(space)))


def rebuild_all(space: Workspace, headers: Sequence[Header], trust_labels: bool = False) -> Iterator[float]:
    """Yields the share done."""

    def size(document: int) -> int:
        return 100 + (space.db.value("SELECT max(tokens) FROM layouts WHERE document = ?", document) or 0)

    done = 0
    for wave in constrained_batches(
        [each.id for each in headers], rescoring.WAVE, get_len=size, strict=False
    ):
        if still_live := documents.live_among(space, wave):
            rebuild(space, still_live, trust_labels)
        done += len(wave)
        yield done / len(headers)


def apply_settings(space: Workspace) -> Iterator[float]:
    for share in rebuild_all(space, stale_documents(space), trust_labels=True):
        yield share * 0.7
    prune_lexicon(space)
    # The first waves were scored before the later ones had their forms indexed.
    for share in rescoring.rescore_project(space):
        yield 0.7 + share * 0.3


def prune_lexicon(space: Workspace) -> None:
    with space.db.store.bulk_lock():
        space = space.reopened()
        stored = (
            "SELECT document, holder FROM layouts CROSS JOIN documents ON id = document WHERE project = ?"
        )
        with space.db.snapshot():
            used = [layouts.load(space.db, *key).forms.copy() for key in space.db.rows(stored, space.project)]
        forms = np.unique(np.concatenate([np.zeros(0, np.int64), *used]))
        lexicon.prune(space, forms)
        dictionary.prune(space, forms)
