"""Starting and lifting blind annotation. Each is one transaction, so a crash leaves a document as it was."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace

from duckseg.errors import Conflict
from duckseg.messages import Message
from duckseg.text.document import Break
from webapp.corpus.learned import gold
from webapp.corpus.learned.labels import add_labels, labelled_tokens, labels_on
from webapp.corpus.review import rescoring
from webapp.corpus.scoring.scorers import freeze_for
from webapp.corpus.storage import jobs, log
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.jobs import Job
from webapp.corpus.storage.log import Draft
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team import comparison
from webapp.corpus.team.comparison import Stretch
from webapp.corpus.text import counts, documents, lexicon, token_tables
from webapp.corpus.text.copies import Copy, copy_of, shaping_entries
from webapp.corpus.text.documents import SHARED, Header

UNTOUCHED = "NOT EXISTS (SELECT 1 FROM standing WHERE standing.document = documents.id AND kind != 'undo')"
_COPIED_COLUMNS = {
    "token_tables": token_tables.COLUMNS,
    "rereadings": "project, version, fingerprint, adapter, doubtful, done, top, arrays",
    "queue": "project, top, top_unknown, errors, open, spread, arrays",
}


def can_start(db: Database, document: int) -> bool:
    """Whether a document can go blind. Earlier work in it would have been seen, and taught the model."""
    return bool(db.value(f"SELECT 1 FROM documents WHERE id = ? AND NOT blind AND {UNTOUCHED}", document))


def start(space: Workspace, document: int, hides_suggestion: Mapping[int, bool]) -> None:
    """Gives each of two people a copy of their own, under the model as it is now."""
    db = space.db
    with db.write():
        space = space.reopened()
        copy = copy_of(space, documents.find(space, document))
        if not can_start(db, document):
            raise Conflict(
                Message(
                    "“{title}” already has decisions, so it cannot be annotated blind.",
                    title=copy.header.title,
                )
            )
        db.run("UPDATE documents SET blind = 1 WHERE id = ?", document)
        for person, hide in hides_suggestion.items():
            freeze_for(space, document, person, hide)
            for table, columns in _COPIED_COLUMNS.items():
                db.run(
                    f"INSERT INTO {table} (document, annotator, {columns})"
                    f" SELECT document, ?, {columns} FROM {table}"
                    f" WHERE document = ? AND annotator = {SHARED}",
                    *(person, document),
                )


def lift_soon(space: Workspace, wanted: Sequence[int]) -> None:
    """Queues a job that opens these blind documents."""
    jobs.enqueue(space, "lift", {"documents": wanted})


def run(space: Workspace, job: Job) -> Iterator[float]:
    """The job that opens blind documents. It yields the share done."""
    for done, document in enumerate(job.payload["documents"], 1):
        lift(space, document)
        yield done / len(job.payload["documents"])


def lift(space: Workspace, document: int) -> None:
    """Opens a blind document: what nobody contests becomes gold, and the rest waits for an adjudicator."""
    while headers := [each for each in documents.live_among(space, [document]) if each.blind]:
        if merged := _try_to_lift(space.reopened(), headers[0]):
            rescoring.rescore(space.reopened(), [(merged, None)])


def _try_to_lift(space: Workspace, header: Header) -> Copy | None:
    """None if someone worked in the document meanwhile."""
    db, opened = space.db, header._replace(blind=False)
    with db.snapshot():
        state = _state(space, header.id)
        shared, *own = (copy_of(space, header, annotator) for annotator in documents.annotators(db, header))
        stretches = list(comparison.stretches(*(comparison.words_of(space, copy) for copy in own)))
        tally = comparison.tally(space, own, stretches)
        source, steps = documents.source_of(db, header), shaping_entries(space, opened, SHARED)
        kept = [
            (replace(space, person=copy.annotator), list(_kept(db, copy, side, stretches)))
            for side, copy in enumerate(own)
        ]
        history = [*steps, *(entry for each in kept for entry in log.as_entries(*each))]
    [table], vocabulary = token_tables.derive(space, [(source, history)])
    lexicon.register(space, vocabulary)
    merged = Copy(opened, SHARED, shared.text, table)
    with db.write():
        if _state(space, header.id) != state:
            return None
        db.run("UPDATE documents SET blind = 0 WHERE id = ?", header.id)
        now, old = documents.find(space, header.id), token_tables.load(db, header.id, SHARED)
        counts.apply(space, counts.change([(now, table)], [(now, old)]))
        # With no row in the search index, the document is rescored after a crash too.
        for name in ("blind_annotators", "token_tables", "queue", "search_rows"):
            db.run(f"DELETE FROM {name} WHERE document = ?", header.id)
        db.run(f"DELETE FROM rereadings WHERE document = ? AND annotator != {SHARED}", header.id)
        gold.withdraw_document(space, header.id)
        for each in kept:
            add_labels(db, log.append(*each))
        token_tables.save(space, header.id, SHARED, table)
        gold.update_verdicts(space, merged, labelled_tokens(db, merged))
        if tally.tokens[0]:
            first, second = (copy.annotator for copy in own)
            counted = to_json(asdict(tally))
            db.insert(
                "comparisons", replace=True, document=header.id, first=first, second=second, tally=counted
            )
        if steps and space.settings.method != "self-trained":
            jobs.enqueue_once(space, "refit-weights", jobs.REFIT_DELAY)
    return merged


def _state(space: Workspace, document: int) -> object:
    return space.db.row(
        "SELECT state, blind, (SELECT max(id) FROM log WHERE document = ?1),"
        " (SELECT settings FROM projects WHERE id = project) FROM documents WHERE id = ?1",
        document,
    )


def _kept(db: Database, copy: Copy, side: int, stretches: Sequence[Stretch]) -> Iterator[Draft]:
    """Where the two copies differ, what this annotator left as it came. Their edits are labels already."""
    spans = []
    for stretch in stretches:
        if stretch.differs_in_tokens:
            words, others = stretch[side], stretch[1 - side]
            opening = {word.start for word in others if word.opens}
            labels = labels_on(db, copy.id, [(word.start, word.end) for word in words], copy.author)
            for word, said in zip(words, labels, strict=True):
                edited = {label.kind for label in said}
                if "tokens" not in edited and word[:2] not in (other[:2] for other in others):
                    spans.append(word[:2])
                if "break" not in edited and word.opens != (word.start in opening):
                    before = Break.SENTENCE if word.opens else Break.NONE
                    yield Draft(copy.id, "break", {"at": word.start, "break": int(before)}, log.KEPT)
    if spans:
        yield Draft(copy.id, "tokens", {"spans": spans}, log.KEPT)
