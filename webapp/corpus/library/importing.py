"""Adds documents. They are staged in short transactions, and a last one makes them visible."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from duckseg.errors import UserError
from duckseg.formats.reading import Problem
from duckseg.messages import Message, about, message_of
from duckseg.text.document import Document
from webapp.corpus.library import attaching, imported_gold
from webapp.corpus.library.incoming import Incoming
from webapp.corpus.review import rescoring
from webapp.corpus.storage import jobs
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import batches, counts, documents, file_cuts, lexicon, line_patterns, token_tables
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import SHARED, Header, ids_of, name_for

SHORT_BATCH = 1_000_000
"""Characters imported at once by the worker, which has other work to turn to between batches."""
LONG_BATCH = 4_000_000
"""The same for a command. A longer batch does each distinct form's work less often."""
_MOST_MESSAGES = 500
_OWN_CUTS = Message(
    "The file has cuts of its own. They are not gold, and exports keep them until someone"
    " decides. If people have checked them, import the file again as gold."
)
_UNCHECKED_CUTS = Message("Some of the file's cuts are not gold. Exports keep them until someone decides.")


@dataclass
class Report:
    """What an import has done so far."""

    read: int = 0
    """How many items of the input are dealt with: where an interrupted import resumes."""
    documents: list[int] = field(default_factory=list)
    updated: list[int] = field(default_factory=list)
    """Those of the documents that were in the project before, and took a file's gold."""
    attached: list[int] = field(default_factory=list)
    """Those of the documents that were in the project before, and took a second opinion."""
    replaced: list[int] = field(default_factory=list)
    """Those of the documents that are new versions."""
    unchanged: int = 0
    """How many documents the project had already, under the same id."""
    held_back: int = 0
    """How many of the errors are files that an update would take as new versions."""
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_notes(self, notes: list[str]) -> None:
        self.notes = list(dict.fromkeys(_capped(self.notes, notes)))


VersionRule = Callable[[Workspace, Document, Report], bool]
"""Deals with a document that is a version of one in the project, and says whether it did. See `updating`."""


def import_items(
    space: Workspace,
    items: Iterable[Document | Problem],
    report: Report,
    on_publish: Callable[[], None] = lambda: None,
    batch_size: int = LONG_BATCH,
    versions: VersionRule | None = None,
) -> Iterator[None]:
    """Imports the documents and records the problems in `report`, yielding after each batch.

    It skips the items that `report` has dealt with. `on_publish` runs in the transaction that makes a batch
    visible.
    """
    incoming = Incoming(items, space.db.store.folder)
    for batch in incoming.batches(batch_size, skip=report.read):
        if not batch:
            yield
            continue
        with space.db.store.bulk_lock:
            sweep_staged(space)
            space = space.reopened()
            news = Report()
            rest = _without_versions(space, batch, incoming, report, versions) if versions else batch
            rest, attached = _without_opinions(space, rest, news)
            pairs = attaching.pair_up(item for item in rest if isinstance(item, Document))
            opinions = {id(opinion) for opinion, _ in pairs}
            sources = _sort_out(space, [item for item in rest if id(item) not in opinions], news)
            copies = stage(space, sources)
            _attach_to_new(space, pairs, dict(zip(map(id, sources), copies, strict=True)), news)
            change = counts.change([(copy.header, copy.table) for copy in copies])
            notes = list(dict.fromkeys(notes_on(space, sources)))
            with space.db.write():
                counts.apply(space, change)
                space.db.run_many(
                    "UPDATE documents SET state = 'live' WHERE id = ?", [(copy.id,) for copy in copies]
                )
                report.read += len(batch)
                report.documents += [*(copy.id for copy in copies), *news.updated]
                known = {*report.documents}
                report.attached += [copy.id for copy in attached if copy.id not in known]
                report.documents += [copy.id for copy in attached if copy.id not in known]
                report.updated += news.updated
                report.unchanged += news.unchanged
                report.errors = _capped(report.errors, news.errors)
                report.add_notes([*news.notes, *notes])
                queue_learning(space, bool(sources))
                on_publish()
            rescoring.rescore(space, [(copy, None) for copy in (*copies, *attached)])
        yield


def with_variety(items: Iterable[Document | Problem], variety: str) -> Iterator[Document | Problem]:
    """The documents read as this variety, if one is given."""
    for item in items:
        yield replace(item, variety=variety) if variety and isinstance(item, Document) else item


def _capped(messages: list[str], more: list[str]) -> list[str]:
    both = messages + more
    return both if len(both) <= _MOST_MESSAGES else [*both[:_MOST_MESSAGES], Message("…and more.")]


def queue_learning(space: Workspace, has_new_text: bool) -> None:
    if has_new_text and space.settings.method == "self-trained":
        jobs.enqueue_once(space, "self-train")
    space.ask_to_learn()


def sweep_staged(space: Workspace) -> None:
    """Removes what a crashed import left. Call it with the bulk lock held."""
    for document in space.db.column(
        "SELECT id FROM documents WHERE project = ? AND state = 'staged'", space.project
    ):
        space.db.run("DELETE FROM documents WHERE id = ?", document)


def digest_of(text: str) -> bytes:
    """A hash of the text that ignores line ends and spacing, by which duplicates are found."""
    return hashlib.sha256(" ".join(text.split()).encode()).digest()[:16]


def _without_versions(
    space: Workspace,
    batch: Sequence[Document | Problem],
    incoming: Incoming,
    report: Report,
    rule: VersionRule,
) -> list[Document | Problem]:
    rest, sources = [], [item for item in batch if isinstance(item, Document)]
    opinions = set(map(id, attaching.still_opinions(space, sources, incoming)))
    for item in batch:
        try:
            if isinstance(item, Problem) or id(item) in opinions or not rule(space, item, report):
                rest.append(item)
        except UserError as error:
            assert isinstance(item, Document)
            rest.append(Problem(item.origin or item.title, message_of(error)))
    return rest


def _without_opinions(
    space: Workspace, batch: Sequence[Document | Problem], report: Report
) -> tuple[list[Document | Problem], list[Copy]]:
    """Attaches the second opinions on the project's documents. Returns the rest, and those documents."""
    finder, rest, attached = attaching.Finder(space), list[Document | Problem](), {}
    for item in batch:
        if isinstance(item, Problem) or (header := finder.document_for(item)) is None:
            rest.append(item)
        elif _attach(space, copy := copy_of(space, header), item, report):
            attached[header.id] = copy
    return rest, list(attached.values())


def _attach_to_new(
    space: Workspace, pairs: Sequence[tuple[Document, Document]], staged: dict[int, Copy], report: Report
) -> None:
    """`staged` has each new document's copy by the `id` of its source."""
    for opinion, source in pairs:
        if id(source) in staged:
            _attach(space, staged[id(source)], opinion, report)
        else:
            _sort_out(space, [opinion], report)


def _attach(space: Workspace, copy: Copy, source: Document, report: Report) -> bool:
    note = attaching.attach(space, copy, source)
    report.notes += [note] if note else []
    report.unchanged += not note
    return bool(note)


def _sort_out(space: Workspace, batch: Sequence[Document | Problem], report: Report) -> list[Document]:
    """Returns the new documents. One that the project already has may still bring it gold."""
    fresh: dict[bytes, Document] = {}
    for item in batch:
        if isinstance(item, Problem):
            report.errors.append(item.message)
            continue
        digest = digest_of(item.text)
        stored = with_digest(space, digest)
        twin = fresh.get(digest) or stored
        try:
            if twin is None:
                fresh[digest] = item
            elif stored and item.gold and (note := imported_gold.apply(space, item, stored)):
                report.updated.append(stored.id)
                report.notes += [about(stored.title, each) for each in (note, *item.notes)]
            elif stored and name_for(item) in ids_of(stored.name):
                report.unchanged += 1
            else:
                # One file may hold many documents.
                cause = Message("a duplicate of “{title}”, which is already in the project", title=twin.title)
                if item.origin and item.title not in item.origin:
                    cause = Message("“{title}” is {duplicate}", title=item.title, duplicate=cause)
                raise UserError(cause)
        except UserError as error:
            report.errors.append(about(item.origin or item.title, error))
    return list(fresh.values())


def notes_on(space: Workspace, sources: Sequence[Document]) -> list[str]:
    """The readers' notes, patterns that failed, and each file with cuts that did not become gold."""
    notes: list[str] = [about(source.title, note) for source in sources for note in source.notes]
    with_gold = {source.origin for source in sources if source.gold}
    for source in sources:
        for failure in line_patterns.failures(source.text, source.wrapped, space.settings.excluded_lines):
            notes.append(about(source.title, Message("{failure} It excludes nothing here.", failure=failure)))
        if any(cuts and span not in source.gold for span, cuts in source.own_cuts.items()):
            notes.append(about(source.origin, _UNCHECKED_CUTS if source.origin in with_gold else _OWN_CUTS))
    return notes


def with_digest(space: Workspace, digest: bytes) -> Header | None:
    clauses = "project = ? AND digest = ? AND +state = 'live'"
    return next(iter(documents.select(space.db, clauses, space.project, digest)), None)


def twin_of(space: Workspace, digest: bytes) -> str | None:
    """The title of the live document with this digest, if there is one."""
    twin = with_digest(space, digest)
    return twin.title if twin else None


def stage(space: Workspace, sources: Sequence[Document]) -> list[Copy]:
    if not sources:
        return []
    derived, vocabulary = token_tables.derive(space, [(source, ()) for source in sources])
    lexicon.register(space, vocabulary)
    copies: list[Copy] = []
    for batch in batches.for_writing(zip(sources, derived, strict=True), lambda pair: len(pair[1].type)):
        with space.db.write():
            for source, table in batch:
                header = _insert(space, source)
                token_tables.save(space, header.id, SHARED, table)
                copies.append(Copy(header, SHARED, source.text, table))
    for source, copy in zip(sources, copies, strict=True):
        file_cuts.store(space.db, copy.id, source)
        if source.gold:
            imported_gold.stage(space, source, copy)
    return copies


def _insert(space: Workspace, source: Document) -> Header:
    base = name_for(source)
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
        variety=source.variety,
        digest=digest_of(source.text),
    )
    documents.store_text(space.db, document, source)
    return Header(document, name, title, source.category, source.date, source.wrapped, False, "live")
