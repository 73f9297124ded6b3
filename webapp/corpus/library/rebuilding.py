"""Derives everything again from the text and the log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from more_itertools import constrained_batches

from webapp.corpus.learned import gold
from webapp.corpus.learned.mending import mend
from webapp.corpus.review import rescoring
from webapp.corpus.search import dictionary
from webapp.corpus.storage import jobs
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import counts, documents, layouts, lexicon
from webapp.corpus.text.copies import Copy, shaping_entries
from webapp.corpus.text.documents import SHARED, Header

Held = tuple[Header, int]
"""A document and a holder: what names a copy."""


def every_copy(space: Workspace, headers: Sequence[Header]) -> list[Held]:
    return [(header, holder) for header in headers for holder in documents.holders(space.db, header)]


def derive(space: Workspace, wanted: Sequence[Held]) -> list[Copy]:
    """The copies as the text and the log make them. Only their forms are stored."""
    with space.db.snapshot():
        sources = {
            (header, holder): (documents.source_of(space.db, header), shaping_entries(space, header, holder))
            for header, holder in wanted
        }
    # A blind copy is derived alone: even the rounding of a batch must not depend on a colleague's edits.
    shared = [(header, holder) for header, holder in wanted if holder == SHARED]
    alone = ([(header, holder)] for header, holder in wanted if holder != SHARED)
    copies = []
    for together in filter(None, (shared, *alone)):
        found, vocabulary = layouts.derive(space, [sources[each] for each in together])
        lexicon.register(space, vocabulary)
        copies += [
            Copy(*each, sources[each][0].text, layout) for each, layout in zip(together, found, strict=True)
        ]
    return copies


def renew(space: Workspace, wanted: Sequence[Held]) -> list[Copy]:
    """Derives the copies again and stores them. Decisions may go on meanwhile. Returns those stored."""
    db, renewed = space.db, []
    stamps = {(header.id, holder): layouts.stamp(db, header.id, holder) for header, holder in wanted}
    copies = derive(space, wanted)
    for batch in rescoring.in_batches([len(copy) for copy in copies]):
        with db.write():
            added, removed = [], []
            for copy in (copies[index] for index in batch):
                stamp, live = layouts.stamp(db, copy.id, copy.holder), documents.live_among(space, [copy.id])
                # After an edit, a deletion or an opening made meanwhile, this copy is the older one.
                if (
                    not live
                    or stamp != stamps[copy.id, copy.holder]
                    or copy.holder not in documents.holders(db, live[0])
                ):
                    continue
                # It may have gone blind meanwhile, or to another category.
                copy = replace(copy, header=live[0])
                old = stamp and layouts.load(db, copy.id, copy.holder)
                layouts.save(space, copy.id, copy.holder, copy.layout)
                if old:
                    gold.settle(space, copy, copy.layout.differences_from(old))
                if copy.holder == SHARED:
                    added.append((copy.header, copy.layout))
                    removed += [(copy.header, old)] if old else []
                renewed.append(copy)
            counts.apply(space, counts.change(added, removed))
    return renewed


def rebuild(space: Workspace, headers: Sequence[Header]) -> list[Copy]:
    """Renews the documents' copies and mends their gold. Returns the copies, which are yet to be rescored."""
    space = space.reopened()
    copies = renew(space, every_copy(space, headers))
    for header in headers:
        mend(space, header.id)
    return copies


def in_waves(
    space: Workspace, headers: Sequence[Header], tokens: int
) -> Iterator[tuple[list[Header], float]]:
    """Runs of about that many tokens, each with the share done after it. Deleted documents drop out."""

    def size(document: int) -> int:
        return 100 + (space.db.value("SELECT max(tokens) FROM layouts WHERE document = ?", document) or 0)

    done = 0
    for wave in constrained_batches([each.id for each in headers], tokens, get_len=size, strict=False):
        done += len(wave)
        yield documents.live_among(space, wave), done / len(headers)


def outdated(space: Workspace) -> list[Header]:
    """Documents derived under other settings or by another release, and those that a crash left half done.

    An import, a restoring, an opening and a check all end by writing the document's row of the search index.
    """
    return documents.select(
        space.db,
        """
        project = ?1 AND state = 'live' AND (
            id IN (SELECT document FROM layouts INDEXED BY layout_sizes WHERE recipe != ?2)
            OR NOT EXISTS (SELECT 1 FROM search_rows WHERE document = id AND dictionary = (
                SELECT min(part.id) FROM search_dictionary AS part WHERE project = ?1 AND edition = ?3))
        ) ORDER BY id
        """,
        *(space.project, layouts.recipe(space), space.edition),
    )


def bring_up_to_date(space: Workspace, done: float) -> Iterator[float]:
    """Yields the share done. An interrupted run goes on from its share, with what is still outdated."""
    for wave, share in in_waves(space, outdated(space), rescoring.WAVE):
        copies = rebuild(space, wave)
        rescoring.rescore(space.reopened(), [(copy, None) for copy in copies])
        yield done + (1 - done) * share * 0.9  # Short of 1, so that a resumed run can still gain.
    prune_lexicon(space)
    # The first waves were scored before the later ones had their forms indexed.
    jobs.enqueue_once(space, "rescore")


def prune_lexicon(space: Workspace) -> None:
    with space.db.store.bulk_lock:
        space = space.reopened()
        stored = (
            "SELECT document, holder FROM layouts CROSS JOIN documents ON id = document WHERE project = ?"
        )
        with space.db.snapshot():
            used = [layouts.load(space.db, *key).forms.copy() for key in space.db.rows(stored, space.project)]
        forms = np.unique(np.concatenate([np.zeros(0, np.int64), *used]))
        lexicon.prune(space, forms)
        dictionary.prune(space, forms)
