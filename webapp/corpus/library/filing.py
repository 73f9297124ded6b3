"""Describing a document, moving it to the bin and back, and erasing it."""

from duckseg.errors import Conflict, UserError
from duckseg.formats.reading import checked_date
from duckseg.messages import Message
from duckseg.methods.best.varieties import checked_variety
from webapp.corpus.learned import gold, weights
from webapp.corpus.learned.mending import mend
from webapp.corpus.library import importing, rebuilding
from webapp.corpus.review import rescoring
from webapp.corpus.scoring import learning
from webapp.corpus.storage import jobs
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import counts, documents, token_tables, versions
from webapp.corpus.text.documents import SHARED, Header

_LONGEST_NAME = 300


def checked_name(text: str, what: str) -> str:
    """A title or the like with its spaces tidied, or a `UserError` that calls it `what`."""
    text = " ".join(text.split())
    if len(text) > _LONGEST_NAME:
        raise UserError(Message("A {what} has at most {most} characters.", what=what, most=_LONGEST_NAME))
    if any(character < " " or "\ud800" <= character <= "\udfff" for character in text):
        raise UserError(Message("The {what} has a control character in it.", what=what))
    return text


def describe(space: Workspace, document: int, title: str, category: str, date: str) -> Header:
    """Sets a document's title, category and date, and moves its word counts with them."""
    title, category = checked_name(title, Message("title")), checked_name(category, Message("category"))
    date = checked_date(date)
    if not title:
        raise UserError(Message("A document needs a title."))
    with space.db.write():
        old = documents.find(space, document)
        new = old._replace(title=title, category=category, date=date)
        sql = "UPDATE documents SET title = ?, category = ?, date = ? WHERE id = ?"
        space.db.run(sql, title, category, date, document)
        table = token_tables.load(space.db, document, SHARED)
        counts.apply(space, counts.change([(new, table)], [(old, table)]))
    return new


def set_variety(space: Workspace, document: int, variety: str) -> None:
    """Gives a document a variety of its own, or with an empty one takes it away. No decision is lost."""
    checked_variety(variety)
    with space.db.write():
        documents.find(space, document)
        if variety != documents.own_variety(space.db, document):
            space.db.run("UPDATE documents SET variety = ? WHERE id = ?", variety, document)
            token_tables.mark_outdated(space.db, document)
            jobs.enqueue_once(space, "rebuild")
            space.ask_to_learn()


def delete(space: Workspace, document: int) -> None:
    """Moves a document to the bin, where its decisions count for nothing until it is restored."""
    with space.db.write():
        header = documents.find(space, document)
        counts.apply(space, counts.change(removed=[(header, token_tables.load(space.db, document, SHARED))]))
        space.db.run("UPDATE documents SET state = 'binned' WHERE id = ?", document)
        gold.withdraw_document(space, document)
        for table in ("token_tables", "queue", "search_rows"):
            space.db.run(f"DELETE FROM {table} WHERE document = ?", document)
        _refit_if_absorbed(space, document)


def binned(space: Workspace) -> list[Header]:
    """The documents in the bin. Earlier versions are out of use in the same way, but are not in it."""
    clauses = "project = ? AND state = 'binned' AND id NOT IN (SELECT document FROM old_versions) ORDER BY id"
    return documents.select(space.db, clauses, space.project)


def restore(space: Workspace, document: int) -> None:
    """Brings a document back from the bin. It shows first, and its gold follows in short transactions."""
    db = space.db
    with db.store.bulk_lock:
        space = space.reopened()
        header = documents.find(space, versions.current(db, document), "binned")
        document = header.id
        if twin := importing.twin_of(space, db.value("SELECT digest FROM documents WHERE id = ?", document)):
            raise Conflict(
                Message("The same text is in the project again, as “{twin}”. Delete that first.", twin=twin)
            )
        copies = rebuilding.derive(space, rebuilding.every_copy(space, [header]))
        change = counts.change([(header, copy.table) for copy in copies if copy.annotator == SHARED])
        with db.write():
            documents.find(space, document, "binned")  # The bin may have been emptied meanwhile.
            db.run("UPDATE documents SET state = 'live' WHERE id = ?", document)
            for copy in copies:
                token_tables.save(space, document, copy.annotator, copy.table)
            counts.apply(space, change)
            _refit_if_absorbed(space, document)
        mend(space, document)
        rescoring.rescore(space.reopened(), [(copy, None) for copy in copies])


def _refit_if_absorbed(space: Workspace, document: int) -> None:
    if first := space.db.value("SELECT min(entry) FROM labels WHERE document = ?", document):
        weights.refit_if_absorbed(space, first)


def empty_bin(space: Workspace) -> None:
    """Erases the binned documents, with their versions and decisions. A job then erases their traces."""
    with space.db.shredding():
        for header in binned(space):
            with space.db.write():
                if not documents.live_among(space, [header.id]):  # It may have been restored meanwhile.
                    space.db.run(
                        "DELETE FROM documents WHERE id = ?1"
                        " OR id IN (SELECT document FROM old_versions WHERE current = ?1)",
                        header.id,
                    )
                jobs.enqueue_once(space, "erase")


def erase_traces(space: Workspace) -> None:
    """Removes what erased documents left: words in the indexes and the learnt model, and names in jobs."""
    with space.db.shredding():
        rebuilding.prune_lexicon(space)
        learning.learn(space)
        finished_imports = f"project = ? AND kind IN ('import', 'correct', 'sheet') AND NOT {jobs.UNFINISHED}"
        space.db.run(f"DELETE FROM jobs WHERE {finished_imports}", space.project)
