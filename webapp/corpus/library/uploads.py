"""Uploads wait on disk for the worker, so that an import survives a crash."""

import io
import os
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any

from more_itertools import countable

from duckseg.errors import UserError
from duckseg.formats.reading import Problem, Releases, checked, checked_date, read_file, read_paths
from duckseg.languages import HEBREW
from duckseg.messages import Message, about
from duckseg.methods.best.varieties import checked_variety
from duckseg.text.document import Document
from webapp.corpus.library import updating
from webapp.corpus.library.filing import checked_name
from webapp.corpus.library.importing import SHORT_BATCH, Report, import_items, with_variety
from webapp.corpus.storage import jobs
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.jobs import Job
from webapp.corpus.storage.workspace import Workspace

_ABANDONED_AFTER = 3600


def submit_files(
    space: Workspace,
    files: Sequence[tuple[str, IO[bytes]]],
    category: str = "",
    date: str = "",
    gold: bool = False,
    update: bool = False,
    variety: str = "",
) -> int:
    """Queues the import of (name, content) pairs, and returns the job's id.

    The category and date go to the documents that state none, whatever their folder, and a variety to all.
    With `update`, a file is the new version of the document with its id.
    """
    if not files:
        raise UserError(Message("Choose at least one file."))
    payload = {
        "category": checked_name(category, Message("category")),
        "date": checked_date(date),
        "variety": checked_variety(variety),
        "gold": gold,
    }
    return submit(space, "import", files, payload | {"update": update})


def submit_text(
    space: Workspace, text: str, title: str = "", category: str = "", date: str = "", variety: str = ""
) -> int:
    """Queues the import of pasted text, and returns the job's id. The title defaults to its first words."""
    title = checked_name(title, Message("title")) or " ".join(text[:200].split()[:6])[:60]
    try:
        document = checked(
            Document(title, text, title, checked_name(category, Message("category")), checked_date(date))
        )
    except UserError as error:
        raise type(error)(about(title or Message("The pasted text"), error)) from None
    payload = {"category": document.category, "date": document.date, "pasted": True}
    payload["variety"] = checked_variety(variety)
    return submit(space, "import", [(title, io.BytesIO(text.encode()))], payload)


def submit_sample(space: Workspace) -> int:
    """Queues the import of the sample corpus, and returns the job's id."""
    return jobs.enqueue(space, "import", {"sample": True})


def submit(
    space: Workspace, kind: str, files: Sequence[tuple[str, IO[bytes]]], payload: dict[str, Any]
) -> int:
    """Saves all the files as one, since each flush to disk takes time, and queues the job."""
    path = _spool(space.db) / secrets.token_hex(8)
    try:
        with space.db.store.faults():
            path.parent.mkdir(exist_ok=True)
            with path.open("wb") as spool:
                members = []
                for name, stream in files:
                    start = spool.tell()
                    shutil.copyfileobj(stream, spool)
                    members.append((name, spool.tell() - start))
                spool.flush()
                os.fsync(spool.fileno())
            return jobs.enqueue(space, kind, {**payload, "spool": path.name, "files": members})
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _spool(db: Database) -> Path:
    return db.store.folder / "uploads"


def content(db: Database, job: Job) -> bytes:
    """The upload of a job that has one file."""
    return (_spool(db) / str(job.payload["spool"])).read_bytes()


def run(space: Workspace, job: Job) -> Iterator[float]:
    """The import job. It resumes where its stored report ends, and yields the share done."""
    report = Report(**job.result)

    def remember() -> None:
        job.result = asdict(report)
        jobs.save(space.db, job)

    items = countable(with_variety(_items(space.db, job), job.payload.get("variety", "")))
    rule = updating.Versions(job.payload["update"]) if "update" in job.payload else None
    for _ in import_items(space, items, report, remember, SHORT_BATCH, rule):
        # Files with cuts are read well before they are imported.
        yield job.progress * min(report.read / max(items.items_seen, 1), 1)


def _items(db: Database, job: Job) -> Iterator[Document | Problem]:
    payload = job.payload
    if payload.get("sample"):
        yield from read_paths([HEBREW / "sample"])
        return
    total = sum(size for _, size in payload["files"]) or 1
    releases = Releases(name for name, _ in payload["files"])
    with (_spool(db) / payload["spool"]).open("rb") as spool:
        for name, size in payload["files"]:
            job.progress = spool.tell() / total
            data = spool.read(size)
            if payload.get("pasted"):
                yield Document(name, data.decode(), name, payload["category"], payload["date"])
                continue
            if releases.skips(name):
                continue
            file, note = io.BytesIO(data), releases.note(name)
            for item in read_file(name, file, payload["gold"], payload["category"], note):
                yield replace(item, date=item.date or payload["date"]) if isinstance(item, Document) else item


def discard(db: Database, job: Job) -> None:
    """Removes a finished job's upload from the disk, if it had one."""
    if "spool" in job.payload:
        _remove(_spool(db) / job.payload["spool"])


def discard_abandoned(db: Database) -> None:
    """Removes uploads that a crash left without a job."""
    awaited = db.column(f"SELECT json_extract(payload, '$.spool') FROM jobs WHERE {jobs.UNFINISHED}")
    for path in _spool(db).glob("*"):
        if path.name not in awaited and time.time() - path.stat().st_mtime > _ABANDONED_AFTER:
            _remove(path)


def _remove(path: Path) -> None:
    """Windows refuses while any program has the file open. `discard_abandoned` then tries again later."""
    with suppress(PermissionError):
        path.unlink(missing_ok=True)
