"""New versions that need no file: a typo mended, or a return to an earlier version. The worker makes them."""

import re
from collections.abc import Iterator
from dataclasses import asdict, replace

from duckseg.errors import UserError
from duckseg.formats.filetypes.tei.correcting import corrected
from duckseg.formats.reading import checked
from duckseg.messages import Message
from duckseg.text.document import Document, Span, Tokens
from webapp.corpus.library import importing, replacing, updating
from webapp.corpus.library.filing import checked_name
from webapp.corpus.storage import jobs
from webapp.corpus.storage.jobs import Job
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, versions
from webapp.corpus.text.copies import copy_of
from webapp.corpus.text.offsets import OffsetMap

_WORD = re.compile(r"\S+")


def mend(space: Workspace, document: int, span: Span, text: str) -> int:
    """Queues a version with `text` in place of the tokens in the span, and returns the job's id."""
    header, text = documents.find(space, document), checked_name(text, Message("correction"))
    replacing.check_replaceable(space, header)
    copy, (start, end) = copy_of(space, header), span
    under = copy.spans(copy.tokens_under([span])) if 0 <= start < end <= len(copy.text) else []
    if not under or (under[0][0], under[-1][1]) != (start, end):
        raise UserError(
            Message(
                "The span {start}-{end} is not a run of tokens. Reload to see the tokens.",
                start=start,
                end=end,
            )
        )
    if copy.text[start:end] == text:
        raise UserError(Message("That is what the text says already."))
    if space.db.value("SELECT treebank NOT NULL FROM texts WHERE document = ?", document):
        raise UserError(
            Message(
                "This document came as CoNLL-U, whose words and columns would no longer fit the text."
                " Mend the file and import it as an update, or mark the typo."
            )
        )
    return jobs.enqueue(space, "correct", {"document": document, "span": span, "text": text})


def go_back(space: Workspace, document: int, version: int) -> int:
    """Queues a version with an earlier one's text, and returns the job's id."""
    header = documents.find(space, document)
    replacing.check_replaceable(space, header)
    versions.source_of(space, header, version)
    return jobs.enqueue(space, "correct", {"document": document, "version": version})


def run(space: Workspace, job: Job) -> Iterator[float]:
    """The job. Once it has replaced its document it cannot run again, so a crash repeats nothing."""
    payload, report = job.payload, importing.Report()
    with space.db.store.bulk_lock:
        importing.sweep_staged(space)
        space = space.reopened()
        header = documents.find(space, payload["document"])
        old, version = documents.source_of(space.db, header), payload.get("version")
        span = None if version else (payload["span"][0], payload["span"][1])
        if span:
            new = checked(retyped(old, span, payload["text"]))
        else:
            new = versions.source_of(space, header, payload["version"])
        replaced = replacing.replace_text(space, header, new, OffsetMap(old, new, span), version)
    updating.report_on(report, header, replaced)
    job.result = asdict(report)
    yield 1


def retyped(source: Document, span: Span, text: str) -> Document:
    """The document with `text` in place of the span. What its file said of the rest moves along."""
    start, end = span
    if not text and source.text[start - 1 : start] == " ":
        start -= 1  # A deleted word leaves no double space.
    growth = len(text) - (end - start)

    def moved(offset: int) -> int:
        return offset if offset <= start else offset + growth if offset >= end else start + len(text)

    def is_apart(first: int, last: int) -> bool:
        return last <= start or first >= end

    whole = source.text[:start] + text + source.text[end:]
    markup = source.markup and corrected(source.markup, whole)
    if source.markup and not markup:
        raise UserError(
            Message(
                "The tags of the TEI file do not allow this correction, and exports would lose its markup."
                " Mend the file and import it as an update, or mark the typo."
            )
        )
    tokens = None
    if source.tokens:
        rows = [
            (*each, before)
            for each, before in zip(source.tokens.spans(), source.tokens.breaks.tolist(), strict=True)
        ]
        touched = [row for row in rows if not is_apart(*row[:2])]
        first, last = min(touched[0][0], start), moved(max(touched[-1][1], end))
        own = [(*word.span(), 0) for word in _WORD.finditer(whole, first, last)]
        own += [(a + growth, b + growth, before) for a, b, before in rows if a >= end]
        # Whatever comes next opens the sentence that the replaced tokens opened.
        own[:1] = [(a, b, max(before, touched[0][2])) for a, b, before in own[:1]]
        tokens = Tokens.of([*(row for row in rows if row[1] <= start), *own])
    return replace(
        source,
        text=whole,
        tokens=tokens,
        markup=markup,
        excluded=[(moved(a), moved(b)) for a, b in source.excluded if moved(a) < moved(b)],
        links={(moved(a), moved(b)): size for (a, b), size in source.links.items() if is_apart(a, b)},
        references=list({moved(offset): label for offset, label in source.references}.items()),
    )
