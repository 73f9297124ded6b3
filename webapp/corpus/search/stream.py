"""The searched documents end to end, as two arrays. It is read anew for each search, and never kept."""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from duckseg.util.arrays import Ints, Mask, firsts
from webapp.corpus.search import detached, dictionary, rows
from webapp.corpus.search.dictionary import Dictionary
from webapp.corpus.storage.packing import parse_cuts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import token_tables
from webapp.corpus.text.copies import open_copy
from webapp.corpus.text.documents import AS_ADDED

GAP = 3
"""Empty places around each document, so that no context reaches into another."""
_SLICE = 1 << 17
_SCOPE = "project = ?1 AND state = 'live' AND coalesce(category = ?2, 1)"


@dataclass(frozen=True)
class Stream:
    """The tokens of all searched documents. A *place* is an index into `analyses` and `marks`."""

    dictionary: Dictionary
    analyses: Ints
    marks: Ints
    documents: Ints
    """Their ids, in the order in which they were added."""
    first: Ints
    """The place of each document's first token."""
    pointed: Ints
    """The places that may have vowel points."""
    blind: int
    """How many documents are left out because they are being annotated blind."""
    waiting: int
    """How many are left out until the worker has scored them."""

    def locate(self, places: Ints) -> tuple[Ints, Ints]:
        """The document and the token at each place."""
        index = np.searchsorted(self.first, places, "right") - 1
        return self.documents[index], places - self.first[index]


def slices(length: int, size: int = _SLICE) -> Iterator[slice]:
    """Slices that cover a length. NumPy widens indices to 64 bits, so whole arrays would take much memory."""
    return (slice(start, start + size) for start in range(0, length, size))


def look_up(table: NDArray[Any], indices: Ints) -> NDArray[Any]:
    """`table[indices]`, a slice at a time."""
    found = np.empty(len(indices), table.dtype)
    for part in slices(len(indices)):
        table.take(indices[part], out=found[part], mode="clip")
    return found


def places_where(mask: Mask) -> Ints:
    """`np.flatnonzero` in 32 bits, a slice at a time."""
    parts = (np.flatnonzero(mask[part]).astype(np.int32) + part.start for part in slices(len(mask)))
    return np.concatenate([np.zeros(0, np.int32), *parts])


def tally(values: Ints, size: int, where: Mask | None = None) -> Ints:
    """How often each number below `size` is among the values."""
    counts = np.zeros(size, np.int32)
    for part in slices(len(values)):
        np.add.at(counts, values[part] if where is None else values[part][where[part]], np.int32(1))
    return counts


def read(space: Workspace, category: str | None) -> Stream:
    """Reads the index of the project, or of one category. Call it in a snapshot."""
    db, known = space.db, dictionary.load(space)
    total, blind = db.row(
        f"SELECT count(*), total(blind) FROM documents WHERE {_SCOPE}", space.project, category
    )
    source = (
        "FROM documents CROSS JOIN search_rows AS row ON row.document = id"
        " CROSS JOIN token_tables INDEXED BY token_table_sizes"
        " ON token_tables.document = id AND annotator = 0"
        f" WHERE {_SCOPE} AND NOT blind AND dictionary = ?3 AND version = table_version"
        " AND fingerprint = ?4 ORDER BY id"
    )
    parameters = (space.project, category, known.id, token_tables.fingerprint(space))
    listed = db.rows(f"SELECT id, length(marks), {AS_ADDED} {source}", *parameters)
    documents, sizes, added = np.array(listed, np.int64).reshape(-1, 3).T
    # The rows are read by id and laid in order here, since SQLite would copy their arrays to sort them.
    order = np.argsort(added)
    first = firsts(sizes[order] + GAP) + GAP
    analyses, marks = _mapped(4 * int(first[-1])), _mapped(int(first[-1]))
    pointed = [np.zeros(0, np.int64)]
    free: dict[int, tuple[str, str]] = {}
    is_behind = "EXISTS (SELECT 1 FROM log WHERE log.document = row.document AND log.id > logged)"
    stored = db.execute(f"SELECT id, {is_behind}, free, analyses, marks, pointed {source}", parameters)
    for start, (document, behind, own_free, own_analyses, own_marks, own_pointed) in zip(
        first[np.argsort(order)].tolist(), stored, strict=True
    ):
        cuts = {} if own_free == "{}" else rows.parse_free(own_free)
        if behind and (row := rows.load(db, document)):
            row.catch_up(space, known, open_copy(space, document))
            cuts, own_analyses, own_marks = row.free, row.analyses.tobytes(), row.marks.tobytes()
        if cuts:
            free |= {start + token: each for token, each in cuts.items()}
        if own_pointed:
            pointed.append(np.frombuffer(own_pointed, "<i4") + np.int64(start))
        analyses[4 * start : 4 * start + len(own_analyses)] = own_analyses
        marks[start : start + len(own_marks)] = own_marks
    numbers = np.frombuffer(analyses, "<i4")
    known = _number_detached_prefixes(space, known, numbers)
    return Stream(
        dictionary=_number_free_cuts(space, known, numbers, free),
        analyses=numbers,
        marks=np.frombuffer(marks, np.uint8),
        documents=documents[order],
        first=first[:-1],
        pointed=np.sort(np.concatenate(pointed), kind="stable"),
        blind=int(blind),
        waiting=total - int(blind) - len(documents),
    )


def _mapped(size: int) -> mmap.mmap:
    """Zeros that go back to the system after use. From the heap, each server thread would keep its own."""
    return mmap.mmap(-1, size, access=mmap.ACCESS_COPY)


def _number_detached_prefixes(space: Workspace, known: Dictionary, analyses: Ints) -> Dictionary:
    """Gives the likes of ב in ב-1990 stemless analyses, in `analyses` and in the dictionary returned."""
    known, stemless = detached.with_detached(known, space.affixes)
    places = places_where(look_up(stemless > 0, analyses))
    places = places[detached.starts_host(known, analyses[places + 1])]
    analyses[places] = stemless[analyses[places]]
    return known


def _number_free_cuts(
    space: Workspace, known: Dictionary, analyses: Ints, free: dict[int, tuple[str, str]]
) -> Dictionary:
    """Gives gold that is no candidate its own numbers, in `analyses` and in the dictionary returned."""
    numbers: dict[tuple[str, str], int] = {}
    forms: list[int] = []
    for place, cut in free.items():
        if cut not in numbers:
            numbers[cut] = len(known.form) + len(forms)
            forms.append(int(known.form[analyses[place]]))
        analyses[place] = numbers[cut]
    return known.with_analyses(
        forms, [space.affixes.analyse(form, parse_cuts(cuts)) for form, cuts in numbers]
    )
