"""Releases are kept as the bytes of their archives, so nothing that happens later can change one."""

import hashlib
import re
from collections.abc import Iterator
from itertools import count
from typing import IO, NamedTuple

import msgspec

from duckseg.errors import Conflict, NotFound, UserError
from duckseg.messages import Message
from webapp.corpus.storage import jobs
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.workspace import Workspace

_PART_BYTES = 1 << 20
_is_name = re.compile(r"\w(?:[\w.-]{0,58}\w)?").fullmatch


class Size(NamedTuple):
    """The size of one split."""

    documents: int = 0
    sentences: int = 0
    tokens: int = 0


class Release(NamedTuple):
    id: int
    name: str
    time: float
    bytes: int
    sha256: str
    sizes: dict[str, Size]
    """By split."""


def check_name(name: str) -> None:
    if not _is_name(name):
        raise UserError(
            Message("A release's name has up to 60 letters, digits, dots and hyphens, such as v1.0.")
        )


def start(space: Workspace, name: str) -> int:
    """Queues the making of a release under an unused name, and returns the job's id."""
    check_name(name)
    with space.db.write():
        coming = [job.payload["name"].lower() for job in jobs.under_way(space) if job.kind == "release"]
        used = "SELECT 1 FROM releases WHERE project = ? AND name = ? AND state != 'staged'"
        if name.lower() in coming or space.db.value(used, space.project, name):
            raise Conflict(
                Message("The name '{name}' has been used for a release. Choose another.", name=name)
            )
        return jobs.enqueue(space, "release", {"name": name})


def _select(space: Workspace, clauses: str, *parameters: object) -> list[Release]:
    rows = space.db.rows(
        f"SELECT {', '.join(Release._fields)} FROM releases WHERE project = ? AND state = 'live' {clauses}",
        *(space.project, *parameters),
    )
    return [Release._make((*row[:5], msgspec.json.decode(row[5], type=dict[str, Size]))) for row in rows]


def listed(space: Workspace) -> list[Release]:
    """The project's releases, newest first."""
    return _select(space, "ORDER BY id DESC")


def find(space: Workspace, name: str) -> Release:
    for release in _select(space, "AND name = ?", name):
        return release
    raise NotFound(Message("There is no release '{name}'.", name=name))


def content(space: Workspace, release: Release) -> Iterator[bytes]:
    """The release's zip, a part at a time."""
    sql = "SELECT content FROM release_parts WHERE release = ? AND number = ?"
    for number in count():
        if (part := space.db.value(sql, release.id, number)) is None:
            return
        yield part


def is_made_by(space: Workspace, job: int) -> bool:
    """Whether this job has already stored its release."""
    return bool(space.db.value("SELECT 1 FROM releases WHERE job = ? AND state != 'staged'", job))


def keep(space: Workspace, job: jobs.Job, time: float, sizes: dict[str, Size], archive: IO[bytes]) -> None:
    """Stores the archive in short transactions, and a last one shows it."""
    db, digest = space.db, hashlib.sha256()
    db.run("DELETE FROM releases WHERE project = ? AND state = 'staged'", space.project)
    release = db.insert(
        "releases",
        project=space.project,
        name=job.payload["name"],
        state="staged",
        job=job.id,
        time=time,
        bytes=0,
        sha256="",
        sizes=to_json(sizes),
    )
    archive.seek(0)
    for number, part in enumerate(iter(lambda: archive.read(_PART_BYTES), b"")):
        digest.update(part)
        db.insert("release_parts", release=release, number=number, content=part)
    db.run(
        "UPDATE releases SET state = 'live', bytes = ?, sha256 = ? WHERE id = ?",
        *(archive.tell(), digest.hexdigest(), release),
    )


def delete(space: Workspace, name: str) -> None:
    """Erases the archive. Its name stays taken, so that it never stands for other bytes."""
    release = find(space, name)
    with space.db.shredding(), space.db.write():
        space.db.run("UPDATE releases SET state = 'deleted' WHERE id = ?", release.id)
        space.db.run("DELETE FROM release_parts WHERE release = ?", release.id)
