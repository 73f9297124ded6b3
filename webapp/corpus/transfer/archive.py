"""The file: a zip with a manifest, and each table's rows as JSON. It holds no SQL and no database."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
from more_itertools import constrained_batches
from sqlite_utils import Database

from duckseg.errors import Forbidden, TooLarge, UserError
from duckseg.formats.common.archive import open_zip, unpacked
from duckseg.formats.limits import MAX_PACKING_RATIO, MAX_UPLOAD_BYTES, MEGABYTE, megabytes
from duckseg.messages import Message
from webapp.corpus.storage.schema import migrations
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.transfer.tables import Table, tables_of

ENDING = ".duckproject"
MAX_BYTES = 1024 * MEGABYTE
_MAX_UNPACKED_BYTES = 8 * MAX_BYTES
_PART_BYTES, _MAX_PART_BYTES = 4 * MEGABYTE, 400 * MEGABYTE
"""A part is larger only where one row is."""
_COMPRESSION = 4
"""The default level takes four times as long on Hebrew, and the download waits for it."""
_MANIFEST = "duck-project.json"


class _Manifest(msgspec.Struct):
    steps: list[str]
    """The migrations of the store that it came from."""
    columns: dict[str, list[str]]


def _steps() -> list[str]:
    with closing(Database(memory=True)) as empty:
        return [step.name for step in migrations.pending(empty)]


def has_blind_documents(space: Workspace) -> bool:
    """Those in the bin count too."""
    return bool(space.db.value("SELECT 1 FROM documents WHERE project = ? AND blind", space.project))


def write(space: Workspace, file: IO[bytes], with_blind_work: bool = False) -> None:
    """One consistent state of the project. Blind work is only for someone who can read the store itself."""
    with space.db.snapshot(), ZipFile(file, "w", ZIP_DEFLATED, compresslevel=_COMPRESSION) as archive:
        if not with_blind_work and has_blind_documents(space):
            raise Forbidden(
                Message(
                    "The file would show blind work. Open the blind documents first, also any in the bin,"
                    " or run `duck project export --with-blind-work` on the server."
                )
            )
        tables = tables_of(space.db).values()
        manifest = _Manifest(_steps(), {table.name: list(table.columns) for table in tables})
        archive.writestr(_MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        for table in tables:
            lines = map(msgspec.json.encode, space.db.execute(table.select(), [space.project]))
            for number, part in enumerate(constrained_batches(lines, _PART_BYTES, strict=False)):
                archive.writestr(f"{table.name}/{number:06}.jsonl", b"\n".join(part))


@contextmanager
def opened(data: bytes) -> Iterator[Database]:
    """The file's rows in a temporary database of our own making, brought up to this release's format."""
    archive, manifest = _checked_zip(data)
    steps = _steps()
    if not set(manifest.steps) <= set(steps):
        raise UserError(Message("it is from a newer DUCK; upgrade to import it"))
    with closing(Database("")) as db:  # SQLite keeps a database with no name on disk, until it is closed.
        migrations.apply(db, stop_before=next((step for step in steps if step not in manifest.steps), None))
        tables = tables_of(db)
        if manifest.columns != {name: list(table.columns) for name, table in tables.items()}:
            raise ValueError("its tables are not a project's")
        with db.conn:
            db.conn.execute("DELETE FROM people")
            for table in tables.values():
                db.conn.executemany(table.insert(), _rows(archive, table))
        migrations.apply(db)
        yield db


def _checked_zip(data: bytes) -> tuple[ZipFile, _Manifest]:
    if len(data) > MAX_BYTES:
        raise TooLarge(
            Message("it is larger than {size}; use `duck backup` to move it", size=megabytes(MAX_BYTES))
        )
    try:
        archive = open_zip(data)
        entry = archive.getinfo(_MANIFEST)
    except (BadZipFile, KeyError):
        raise UserError(Message("it is not a project that DUCK exported, or is cut short")) from None
    limit = min(_MAX_UNPACKED_BYTES, max(MAX_UPLOAD_BYTES, MAX_PACKING_RATIO * len(data)))
    if sum(each.file_size for each in archive.infolist()) > limit:
        raise TooLarge(Message("it unpacks to more than {size}", size=megabytes(limit)))
    return archive, msgspec.json.decode(unpacked(archive, entry, MEGABYTE), type=_Manifest)


def _rows(archive: ZipFile, table: Table) -> Iterator[tuple[Any, ...]]:
    """SQLite takes any value in any column, so the types are checked here."""
    shape: Any = tuple.__class_getitem__(tuple(kind | None for kind in table.columns.values()))
    decoder = msgspec.json.Decoder(shape)
    for entry in archive.infolist():
        if entry.filename.startswith(f"{table.name}/") and not entry.is_dir():
            yield from decoder.decode_lines(unpacked(archive, entry, _MAX_PART_BYTES))
