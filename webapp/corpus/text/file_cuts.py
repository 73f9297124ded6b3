"""The cuts that a file brought. They are not gold, and stand in exports until a person decides."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from duckseg.text.document import Break, Cuts, Document, Span, pieces_of
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.packing import cuts_text, parse_cuts
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import Header


class FileCuts(NamedTuple):
    """The cuts that one imported file gave a document's tokens."""

    name: str
    """The file's; empty if the release that imported it did not keep it."""
    cuts: dict[Span, Cuts | None]
    """As `Document.own_cuts`."""


def store(db: Database, document: int, source: Document) -> None:
    """Keeps the cuts that the document's file brought, if any."""
    if not source.own_cuts:
        return
    name = source.origin.replace("\\", "/").rpartition("/")[2]
    file = db.insert("cut_files", document=document, name=name)
    rows = [
        (file, *span, None if cuts is None else cuts_text(cuts)) for span, cuts in source.own_cuts.items()
    ]
    db.run_in_batches("INSERT INTO file_cuts (file, start, end, cuts) VALUES (?, ?, ?, ?)", rows)


def carry(db: Database, old: int, new: int, moved: Callable[[Span], Span | None]) -> None:
    """Copies files' cuts to a new version's unchanged tokens. Its own file replaces the old version's."""
    present = db.column("SELECT name FROM cut_files WHERE document = ?", new)
    files = db.rows("SELECT id, name FROM cut_files WHERE document = ? ORDER BY id", old)
    for file, name in files[bool(present) :]:
        if name not in present:
            copy = db.insert("cut_files", document=new, name=name)
            rows = db.rows("SELECT start, end, cuts FROM file_cuts WHERE file = ?", file)
            db.run_in_batches(
                "INSERT INTO file_cuts (file, start, end, cuts) VALUES (?, ?, ?, ?)",
                [(copy, *there, cuts) for start, end, cuts in rows if (there := moved((start, end)))],
            )


def load(db: Database, header: Header, within: Span = (0, 2**31)) -> FileCuts:
    """The file's cuts for the tokens that start within the span."""
    file = db.row("SELECT id, name FROM cut_files WHERE document = ? ORDER BY id LIMIT 1", header.id)
    if not file or (header.blind and _was_taken_as_gold(db, header)):
        return FileCuts("", {})
    rows = db.rows(
        "SELECT start, end, cuts FROM file_cuts WHERE file = ? AND start >= ? AND start < ?", file[0], *within
    )
    return FileCuts(
        file[1], {(start, end): None if cuts is None else parse_cuts(cuts) for start, end, cuts in rows}
    )


class FileReading(NamedTuple):
    """How a file cuts one of its tokens."""

    file: str
    start: int
    pieces: list[str]

    def agrees(self, start: int, pieces: Sequence[str]) -> bool:
        """Whether the file gives these pieces to the token, or the part of it, at that offset."""
        end = start + sum(map(len, pieces))
        own = {edge for edge in accumulate(map(len, self.pieces), initial=self.start) if start <= edge <= end}
        return own == set(accumulate(map(len, pieces), initial=start))


def readings(db: Database, copy: Copy, tokens: range) -> dict[int, FileReading]:
    """The file's reading of each of these tokens, for the screen. Empty for a blind document.

    Where we split one of the file's tokens, its parts share one reading.
    """
    if copy.header.blind:
        return {}
    breaks, first, last = copy.table.tokens.breaks, tokens.start, tokens.stop
    while breaks[first] == Break.GLUED:
        first -= 1
    while last < len(copy) and breaks[last] == Break.GLUED:
        last += 1
    heads = first + np.flatnonzero(breaks[first:last] != Break.GLUED)
    starts, ends = copy.table.tokens.starts, copy.table.tokens.ends
    name, known = load(db, copy.header, (int(starts[first]), int(ends[last - 1])))
    found: dict[int, FileReading] = {}
    for head, following in pairwise([*heads.tolist(), last] if known else []):
        start, end = int(starts[head]), int(ends[following - 1])
        if (cuts := known.get((start, end))) is not None:
            reading = FileReading(name, start, pieces_of(copy.text[start:end], cuts))
            found |= dict.fromkeys(range(head, following), reading)
    return found


def _was_taken_as_gold(db: Database, header: Header) -> bool:
    """Then the cuts would give away what a blind document hides."""
    sql = "SELECT 1 FROM log WHERE document = ? AND kind = 'choice' AND how = 'imported'"
    return bool(db.value(sql, header.id))
