"""Adds documents. They are staged in short transactions, and a last one makes them visible."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from more_itertools import constrained_batches

from duckseg.formats.reading import Problem
from duckseg.text.document import Document
from webapp.corpus.learned import gold
from webapp.corpus.learned.labels import add_labels
from webapp.corpus.review import rescoring
from webapp.corpus.storage import jobs, log
from webapp.corpus.storage.log import Draft, Said
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import counts, documents, lexicon, token_tables
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED, Header

SHORT_BATCH = 1_000_000
"""Characters imported at once by the worker, which has other work to turn to between batches."""
LONG_BATCH = 4_000_000
"""The same for a command. A longer batch does each distinct form's work less often."""
_MOST_MESSAGES = 500


@dataclass
class Report:
    read: int = 0
    """How many items of the input are dealt with: where an interrupted import resumes."""
    documents: list[int] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_items(
    space: Workspace,
    items: Iterable[Document | Problem],
    report: Report,
    on_publish: Callable[[], None] = lambda: None,
    batch_size: int = LONG_BATCH,
) -> Iterator[None]:
    """Yields after each batch of documents. `on_publish` runs in the transaction that shows them."""
    for batch in constrained_batches(items, batch_size, get_len=_characters, strict=False):
        with space.db.store.bulk_lock:
            sweep_staged(space)
            space = space.reopened()
            errors: list[str] = []
            sources = _new_documents(space, batch, errors)
            copies = _stage(space, sources)
            change = counts.change([(copy.header, copy.table) for copy in copies])
            with space.db.write():
                counts.apply(space, change)
                space.db.run_many(
                    "UPDATE documents SET state = 'live' WHERE id = ?", [(copy.id,) for copy in copies]
                )
                report.read += len(batch)
                report.documents += [copy.id for copy in copies]
                notes = [f"{source.title}: {note}" for source in sources for note in source.notes]
                report.errors, report.notes = _capped(report.errors, errors), _capped(report.notes, notes)
                _queue_learning(space, sources)
                on_publish()
            rescoring.rescore(space, [(copy, None) for copy in copies])
        yield


def _capped(messages: list[str], more: list[str]) -> list[str]:
    both = messages + more
    return both if len(both) <= _MOST_MESSAGES else [*both[:_MOST_MESSAGES], "…and more."]


def _queue_learning(space: Workspace, sources: Sequence[Document]) -> None:
    if sources and space.settings.method == "self-trained":
        jobs.enqueue_once(space, "self-train")
    if any(source.gold for source in sources):
        jobs.enqueue_once(space, "rescore")
        jobs.enqueue_once(space, "refit-model")


def _characters(item: Document | Problem) -> int:
    return 500 + (len(item.text) if isinstance(item, Document) else 0)


def sweep_staged(space: Workspace) -> None:
    """Removes what a crashed import left. Call it with the bulk lock held."""
    for document in space.db.column(
        "SELECT id FROM documents WHERE project = ? AND state = 'staged'", space.project
    ):
        space.db.run("DELETE FROM documents WHERE id = ?", document)


def digest_of(text: str) -> bytes:
    """The same text with other line ends or spacing is the same document."""
    return hashlib.sha256(" ".join(text.split()).encode()).digest()[:16]


def _new_documents(
    space: Workspace, batch: Sequence[Document | Problem], errors: list[str]
) -> list[Document]:
    fresh: dict[bytes, Document] = {}
    for item in batch:
        if isinstance(item, Problem):
            errors.append(str(item))
            continue
        digest = digest_of(item.text)
        twin = fresh[digest].title if digest in fresh else twin_of(space, digest)
        if twin is None:
            fresh[digest] = item
        else:
            cause = f"a duplicate of “{twin}”, which is already in the project"
            errors.append(str(Problem(item.origin or item.title, cause)))
    return list(fresh.values())


def twin_of(space: Workspace, digest: bytes) -> str | None:
    title: str | None = space.db.value(
        "SELECT title FROM documents WHERE project = ? AND digest = ? AND +state = 'live'",
        space.project,
        digest,
    )
    return title


def _stage(space: Workspace, sources: Sequence[Document]) -> list[Copy]:
    if not sources:
        return []
    derived, vocabulary = token_tables.derive(space, [(source, ()) for source in sources])
    lexicon.register(space, vocabulary)
    copies: list[Copy] = []
    for batch in rescoring.in_batches([len(table.type) for table in derived]):
        with space.db.write():
            for index in batch:
                header = _insert(space, sources[index])
                token_tables.save(space, header.id, SHARED, derived[index])
                copies.append(Copy(header, SHARED, sources[index].text, derived[index]))
    for source, copy in zip(sources, copies, strict=True):
        if source.gold:
            _stage_gold(space, source, copy)
    return copies


def _insert(space: Workspace, source: Document) -> Header:
    base = re.sub(r"\s+", "_", source.id or source.title) or "document"
    name, number = base, 1
    while space.db.value("SELECT 1 FROM documents WHERE project = ? AND name = ?", space.project, name):
        number = max(number + 1, space.db.value("SELECT max(id) + 1 FROM documents"))
        name = f"{base}~{number}"
    title = source.title or name
    document = space.db.insert(
        "documents",
        project=space.project,
        state="staged",
        name=name,
        title=title,
        category=source.category,
        date=source.date,
        wrapped=source.wrapped,
        digest=digest_of(source.text),
    )
    documents.store_text(space.db, document, source)
    return Header(document, name, title, source.category, source.date, source.wrapped, False, "live")


def _stage_gold(space: Workspace, source: Document, copy: Copy) -> None:
    # No model proposed anything here, and the weights learn from it only by a refit.
    said = [Said(*span, cuts) for span, cuts in sorted(source.gold.items())]
    with space.db.write():
        entries = log.append(space, [Draft(copy.id, "choice", {"tokens": said}, "imported")])
    add_labels(space.db, entries)
    gold.update_verdicts(space, copy, copy.tokens_under(list(source.gold)))
