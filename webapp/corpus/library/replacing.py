"""Makes a text the new version of a document, with the work on its unchanged tokens.

The new version is a new document, so the log stays append-only, and a page that still shows the old text
cannot decide anything at offsets that now mean another token.
"""

import time
from dataclasses import replace
from typing import NamedTuple

from duckseg.errors import Conflict, UserError
from duckseg.messages import Message
from duckseg.text.document import Document
from webapp.corpus.learned import gold
from webapp.corpus.learned.labels import add_labels, labelled_tokens
from webapp.corpus.library import filing, importing, rebuilding
from webapp.corpus.library.carrying import Carried, carry
from webapp.corpus.review import rescoring
from webapp.corpus.scoring import rereadings
from webapp.corpus.storage import jobs, log
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import counts, documents, file_cuts, revising, token_tables, versions
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import SHARED, Header
from webapp.corpus.text.offsets import OffsetMap


class Replaced(NamedTuple):
    """The new version's id, and what became of the work."""

    document: int
    carried: Carried


def check_replaceable(space: Workspace, header: Header) -> None:
    if header.blind:
        # Agreement is measured on one text, and the list of what did not move would show their work.
        raise Conflict(
            Message("“{title}” is being annotated blind; change its text once it is open", title=header.title)
        )
    if jobs.is_under_way(space, "release"):
        raise Conflict(Message("a release is being made; change the text once that is done"))


def replace_text(
    space: Workspace, header: Header, source: Document, offsets: OffsetMap, returns_to: int | None = None
) -> Replaced:
    """Call it with the bulk lock held. `returns_to` is the earlier version that `source` is, if any."""
    db = space.db
    check_replaceable(space, header)
    twin = importing.with_digest(space, importing.digest_of(source.text))
    if twin and twin.id != header.id:
        raise UserError(
            Message(
                "the new text is a duplicate of “{title}”, which is already in the project", title=twin.title
            )
        )
    variety = documents.own_variety(db, header.id) or source.variety
    [staged] = importing.stage(space, [replace(source, id=header.name, variety=variety)])
    if returns_to:
        file_cuts.carry(db, returns_to, staged.id, lambda span: span)
    file_cuts.carry(db, header.id, staged.id, offsets.span)
    rereadings.carry(space, copy_of(space, header), staged.id, offsets)
    try:
        # One transaction, so that whatever people decide up to this moment moves too.
        with db.write():
            header = documents.find(space, header.id)
            check_replaceable(space, header)
            is_followed = db.value(
                "SELECT followed >= coalesce((SELECT max(id) FROM log WHERE project = ?1), 0)"
                " FROM projects WHERE id = ?1",
                space.project,
            )
            carried = carry(space, header.id, staged.id, offsets, source.gold)
            if returns_to:
                carried.moved += carry(space, returns_to, staged.id, _beyond(source, offsets)).moved
            _hand_over(space, header, staged.id, offsets, bool(carried.unmoved))
            copy = _publish(space, header, staged)
            versions.record(space, header.id, copy.id, time.time(), carried.moved, carried.unmoved)
            if is_followed:  # The copies are scored below, so the worker can skip them.
                db.run("UPDATE projects SET followed = ? WHERE id = ?", log.head(db), space.project)
    except UserError:
        importing.sweep_staged(space)
        raise
    space = space.reopened()
    if not copy.table.reads_like(staged.table):
        rebuilding.renew(space, [(copy.header, SHARED)])
    rescoring.rescore(space, [(copy_of(space, copy.header), None)])
    return Replaced(copy.id, carried)


def _beyond(source: Document, offsets: OffsetMap) -> OffsetMap:
    """Maps the text to itself, but only the tokens that `offsets` does not lead to."""
    rest = OffsetMap(source, source, edited=(0, 0))
    for span in offsets.reached():
        rest.forget(span)
    return rest


def _hand_over(space: Workspace, old: Header, new: int, offsets: OffsetMap, reopens: bool) -> None:
    """Assignments, agreement, audit samples, practice, and the document's name and split in releases."""
    db = space.db
    db.run(
        "UPDATE assignments SET document = ?, finished = finished * ? WHERE document = ?",
        *(new, not reopens, old.id),
    )
    db.run("UPDATE comparisons SET document = ? WHERE document = ?", new, old.id)
    sampled = db.rows("SELECT start, end, audit, position FROM audit_items WHERE document = ?", old.id)
    db.run_many(
        "UPDATE audit_items SET document = ?, start = ?, end = ? WHERE audit = ? AND position = ?",
        [(new, *there, *item) for start, end, *item in sampled if (there := offsets.span((start, end)))],
    )
    asked = db.rows("SELECT start, end FROM practice_questions WHERE document = ?", old.id)
    db.run_many(
        "UPDATE practice_questions SET document = ?, start = ?, end = ? WHERE document = ? AND start = ?",
        [(new, *there, old.id, start) for start, end in asked if (there := offsets.span((start, end)))],
    )
    db.run(
        "UPDATE OR IGNORE released_documents SET digest = ? WHERE project = ? AND digest = ?",
        *(_digest(db, new), space.project, _digest(db, old.id)),
    )


def _digest(db: Database, document: int) -> bytes:
    digest: bytes = db.value("SELECT digest FROM documents WHERE id = ?", document)
    return digest


def _publish(space: Workspace, old: Header, staged: Copy) -> Copy:
    """The new version takes the old one's place, name and description."""
    db = space.db
    filing.delete(space, old.id)
    db.run("DELETE FROM labels WHERE document = ?", old.id)
    header = old._replace(
        id=staged.id,
        category=old.category or staged.header.category,
        date=old.date or staged.header.date,
        wrapped=staged.header.wrapped,
    )
    for document, name in ((header.id, ""), (old.id, staged.header.name), (header.id, old.name)):
        db.run("UPDATE documents SET name = ? WHERE id = ?", name, document)
    db.run(
        "UPDATE documents SET state = 'live', title = ?, category = ?, date = ? WHERE id = ?",
        *(header.title, header.category, header.date, header.id),
    )
    copy = replace(staged, header=header)
    entries = copy.shaping_entries(space)
    copy = replace(copy, table=revising.with_history(space, copy, entries))
    token_tables.save(space, copy.id, SHARED, copy.table)
    counts.apply(space, counts.change([(header, copy.table)]))
    add_labels(db, entries)
    db.run("DELETE FROM verdicts WHERE document = ?", copy.id)  # The file's gold, on the unedited tokens.
    gold.update_verdicts(space, copy, labelled_tokens(db, copy))
    importing.queue_learning(space, has_new_text=True)
    return copy
