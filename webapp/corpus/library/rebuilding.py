"""Derives everything again from the text and the log."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from webapp.corpus.learned import gold
from webapp.corpus.learned.mending import mend
from webapp.corpus.review import rescoring
from webapp.corpus.search import dictionary
from webapp.corpus.storage import jobs
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import batches, counts, documents, lexicon, token_tables
from webapp.corpus.text.copies import Copy, shaping_entries
from webapp.corpus.text.documents import SHARED, Header

CopyKey = tuple[Header, int]
"""A document and an annotator, which together identify a copy."""


def every_copy(space: Workspace, headers: Sequence[Header]) -> list[CopyKey]:
    """The keys of all the documents' copies, shared and blind."""
    return [(header, annotator) for header in headers for annotator in documents.annotators(space.db, header)]


def derive(space: Workspace, wanted: Sequence[CopyKey]) -> list[Copy]:
    """Builds the copies from the text and the log. It stores their new forms, and nothing else."""
    with space.db.snapshot():
        sources = {
            (header, annotator): (
                documents.source_of(space.db, header),
                shaping_entries(space, header, annotator),
            )
            for header, annotator in wanted
        }
    # A blind copy is derived alone: even the rounding of a batch must not depend on a colleague's edits.
    shared = [(header, annotator) for header, annotator in wanted if annotator == SHARED]
    alone = ([(header, annotator)] for header, annotator in wanted if annotator != SHARED)
    copies = []
    for together in filter(None, (shared, *alone)):
        found, vocabulary = token_tables.derive(space, [sources[each] for each in together])
        lexicon.register(space, vocabulary)
        copies += [
            Copy(*each, sources[each][0].text, table) for each, table in zip(together, found, strict=True)
        ]
    return copies


def renew(space: Workspace, wanted: Sequence[CopyKey]) -> list[Copy]:
    """Derives the copies again and stores them. Decisions may go on meanwhile. Returns those stored."""
    db, renewed = space.db, []
    stamps = {
        (header.id, annotator): token_tables.stamp(db, header.id, annotator) for header, annotator in wanted
    }
    for batch in batches.for_writing(derive(space, wanted), len):
        with db.write():
            added, removed = [], []
            for copy in batch:
                stamp, live = (
                    token_tables.stamp(db, copy.id, copy.annotator),
                    documents.live_among(space, [copy.id]),
                )
                # After an edit, a deletion or an opening made meanwhile, this copy is the older one.
                if (
                    not live
                    or stamp != stamps[copy.id, copy.annotator]
                    or copy.annotator not in documents.annotators(db, live[0])
                ):
                    continue
                # It may have gone blind meanwhile, or to another category.
                copy = replace(copy, header=live[0])
                old = stamp and token_tables.load(db, copy.id, copy.annotator)
                token_tables.save(space, copy.id, copy.annotator, copy.table)
                if old:
                    gold.update_verdicts(space, copy, copy.table.differences_from(old))
                if copy.annotator == SHARED:
                    added.append((copy.header, copy.table))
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


def headers_in_batches(
    space: Workspace, headers: Sequence[Header], tokens: int
) -> Iterator[tuple[list[Header], float]]:
    """Runs of about that many tokens, each with the share done after it. Deleted documents drop out."""

    def size(document: int) -> int:
        return space.db.value("SELECT max(tokens) FROM token_tables WHERE document = ?", document) or 0

    done = 0
    for batch in batches.by_size([each.id for each in headers], size, tokens):
        done += len(batch)
        yield documents.live_among(space, batch), done / len(headers)


def outdated(space: Workspace) -> list[Header]:
    """Documents derived under other settings or by another release, and those that a crash left half done.

    An import, a restoring, an opening and a check all end by writing the document's row of the search index.
    """
    return documents.select(
        space.db,
        """
        project = ?1 AND state = 'live' AND (
            id IN (SELECT document FROM token_tables INDEXED BY token_table_sizes WHERE fingerprint != ?2)
            OR NOT EXISTS (SELECT 1 FROM search_rows WHERE document = id AND dictionary = (
                SELECT min(part.id) FROM search_dictionary AS part WHERE project = ?1 AND edition = ?3))
        ) ORDER BY id
        """,
        *(space.project, token_tables.fingerprint(space), space.edition),
    )


def bring_up_to_date(space: Workspace, done: float) -> Iterator[float]:
    """The job that rebuilds the `outdated` documents. It resumes from the share `done`, and yields it."""
    in_parts = done > 0
    for batch, share in headers_in_batches(space, outdated(space), rescoring.BATCH_TOKENS):
        in_parts |= share < 1
        copies = rebuild(space, batch)
        rescoring.rescore(space.reopened(), [(copy, None) for copy in copies])
        yield done + (1 - done) * share * 0.9  # Short of 1, so that a resumed run can still gain.
    prune_lexicon(space)
    if in_parts:  # The first batches were scored before the later ones had their forms indexed.
        jobs.enqueue_once(space, "rescore")
    space.ask_to_learn()


def prune_lexicon(space: Workspace) -> None:
    """Drops the forms that no document has from the lexicon and the search dictionary."""
    with space.db.store.bulk_lock:
        space = space.reopened()
        stored = (
            "SELECT document, annotator FROM token_tables"
            " CROSS JOIN documents ON id = document WHERE project = ?"
        )
        with space.db.snapshot():
            used = [
                token_tables.load(space.db, *key).forms.copy() for key in space.db.rows(stored, space.project)
            ]
        forms = np.unique(np.concatenate([np.zeros(0, np.int64), *used]))
        lexicon.prune(space, forms)
        dictionary.prune(space, forms)
