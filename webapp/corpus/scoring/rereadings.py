"""What the encoder has said of a copy's doubtful tokens. Under `thorough` it lies over the ranker's prior.

It is kept apart from the token table and names tokens by their offsets, so it outlives edits and rebuilding.
"""

import threading
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from cachetools import LRUCache, cached

from duckseg.methods.thorough.blend import VARIETY
from duckseg.util.arrays import Floats, Ints, Mask, firsts, take_rows
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.packing import new_version, pack, positions_in, unpack
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED
from webapp.corpus.text.offsets import OffsetMap

_TYPES = ("<i8", "<i8", "<i4", "<i4", "<f4", "<f4")
_CACHED_TOKENS = 1_000_000


@dataclass(frozen=True)
class Rereading:
    """Arrays with an element for each token that has been reread, unless they say otherwise."""

    passages: Ints
    """The key of the passage that it was read in."""
    forms: Ints
    starts: Ints
    sizes: Ints
    answers: Floats
    """The encoder's log-probability for each candidate of each token."""
    prior: Floats
    """For the same, the blend with the ranker's."""

    @cached_property
    def first(self) -> Ints:
        return firsts(self.sizes)

    def among(self, copy: Copy, tokens: Ints) -> tuple[Mask, Ints]:
        """Which of the copy's tokens it has, and its own index for each of those."""
        table = copy.table
        at = positions_in(self.starts, table.tokens.starts[tokens])
        has = at >= 0
        types, at = table.type[tokens[has]], at[has]
        fits = (self.forms[at] == table.forms[types]) & (self.sizes[at] == table.sizes[types])
        has[has] = fits
        return has, at[fits]


def fingerprint(space: Workspace) -> str:
    """Changes with what a token's candidates are, for the project and for the encoder."""
    return f"{space.model.ranker_version} {space.edition}"


def priors_of(space: Workspace, copy: Copy, tokens: Ints, method: str) -> tuple[Floats, Ints]:
    """`TokenTable.priors_of`, as the method has them so far."""
    prior, first = copy.table.priors_of(tokens)
    if method == "thorough" and copy.table.variety == VARIETY and (reread := load(space, copy)):
        has, at = reread.among(copy, tokens)
        prior[take_rows(first, np.flatnonzero(has))[0]] = reread.prior[take_rows(reread.first, at)[0]]
    return prior, first


def load(space: Workspace, copy: Copy, adapter: str | None = None) -> Rereading | None:
    """None if no token is reread under the project's lists, or by the adapter of that version."""
    with space.db.snapshot():
        version = space.db.value(
            "SELECT version FROM rereadings WHERE document = ? AND annotator = ? AND fingerprint = ?"
            " AND coalesce(adapter = ?, 1) AND done",
            *(copy.id, copy.annotator, fingerprint(space), adapter),
        )
        return None if version is None else _unpacked(space.db, copy, version)


@cached(
    LRUCache(_CACHED_TOKENS, getsizeof=lambda reread: len(reread.starts) + 20),
    key=lambda db, copy, version: version,
    lock=threading.Lock(),
)
def _unpacked(db: Database, copy: Copy, version: int) -> Rereading:
    sql = "SELECT arrays FROM rereadings WHERE document = ? AND annotator = ?"
    return Rereading(*unpack(_TYPES, db.value(sql, copy.id, copy.annotator)))


def save(space: Workspace, document: int, reread: Rereading, doubtful: int, top: float) -> None:
    """For the shared copy. It counts as stale until `mark_current`. `top` is the most doubt left unread."""
    space.db.insert(
        "rereadings",
        replace=True,
        document=document,
        annotator=SHARED,
        project=space.project,
        version=new_version(),
        fingerprint=fingerprint(space),
        adapter=space.model.adapter.version,
        doubtful=doubtful,
        done=len(reread.starts),
        top=top,
        arrays=pack(_TYPES, *(getattr(reread, each.name) for each in fields(reread))),
    )


def carry(space: Workspace, old: Copy, new: int, offsets: OffsetMap) -> None:
    """Gives a new version the answers on its unchanged tokens. The job drops those whose passage changed."""
    if not (stored := load(space, old, space.model.adapter.version)):
        return
    spans = (offsets.span((start, start + 1)) for start in stored.starts.tolist())
    starts = np.array([span[0] if span else -1 for span in spans])
    kept = np.argsort(starts)[np.count_nonzero(starts < 0) :]
    rows, sizes = take_rows(stored.first, kept)
    moved = Rereading(
        stored.passages[kept],
        stored.forms[kept],
        starts[kept],
        sizes,
        stored.answers[rows],
        stored.prior[rows],
    )
    save(space, new, moved, len(kept), 0)


def mark_current(db: Database, copy: Copy) -> None:
    """Records that the rereading fits this token table, and that the stored scores have taken it in."""
    sql = "UPDATE rereadings SET table_version = ? WHERE document = ? AND annotator = ?"
    db.run(sql, copy.table.version, copy.id, copy.annotator)
