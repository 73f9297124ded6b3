"""The stored side of the queue: for each copy, its undecided groups and what deciding them is worth."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

from duckseg.methods.best.constructions import Construction
from duckseg.util.arrays import Floats, Ints, Mask, sums
from webapp.corpus.scoring.scored import Scored
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.packing import pack, positions_in, unpack
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.counts import Counts

MOST_SHOWN = 12
_TYPES = ("<i8", "<f4", "<f4", "<i4", "u1")
_COLUMNS = "top, top_unknown, top_contested, errors, open, head, arrays"
_NOTHING = -1.0
_HEAD_TYPES, _HEAD_SIZE = ("<f8", "<i8"), 4
"""A row's best groups are kept in its index too: a long document's arrays are slow to read."""
UNKNOWN, CONTESTED = 1, 2
"""The bits of `Groups.kinds`: the training gold lacks the form; a file contests one of its tokens."""
_CONSTRUCTION_SHIFT = 2
"""Above those bits are the `Construction`s that its tokens are read as."""
# Policies, set by hand from trials on the dev files.
_REACH = 0.5
"""The power to which a word's occurrences in other documents count."""
_IF_TAUGHT = 0.4
_OTHER_SCHEME = 0.02
"""The chance that a project cuts a frozen expression otherwise than the model."""
Group = tuple[int, int]
"""A document and a form's key."""


@dataclass(frozen=True)
class Groups:
    forms: Ints
    """Sorted keys."""
    worth: Floats
    """The errors that one decision is expected to remove: among those that it shows, and elsewhere."""
    errors: Floats
    open: Ints
    """How many occurrences are undecided."""
    kinds: Ints

    def arrays(self) -> tuple[NDArray[Any], ...]:
        return self.forms, self.worth, self.errors, self.open, self.kinds

    def best_first(self, kind: int = 0) -> Iterator[tuple[float, int]]:
        """The worth and form of those that have undecided tokens, and are of this kind if one is given."""
        waiting = (self.open > 0) & (self.kinds & kind > 0) if kind else self.open > 0
        places = np.flatnonzero(waiting)
        worth = self.worth[places].astype(np.float32, copy=False)
        for _ in range(len(places)):
            best = worth.argmax()
            yield worth.item(best), self.forms.item(places[best])
            worth[best] = _NOTHING

    def has(self, construction: Construction) -> Mask:
        mask: Mask = self.kinds >> _CONSTRUCTION_SHIFT & construction.value > 0
        return mask

    def replacing(self, forms: Ints, fresh: "Groups") -> "Groups":
        """With the groups of these forms taken from `fresh`."""
        keep = np.ones(len(self.forms) + 1, bool)
        keep[positions_in(self.forms, forms)] = False
        kept = [array[keep[:-1]] for array in self.arrays()]
        gaps = np.searchsorted(kept[0], fresh.forms)
        return Groups(*(np.insert(old, gaps, new) for old, new in zip(kept, fresh.arrays(), strict=True)))


def urgency(scored: Scored) -> Floats:
    """The model's doubt about each token. Those that a file contests come before all others."""
    found: Floats = scored.doubt + scored.contested
    return found


def shown_together(scored: Scored, places: Ints, words: Sequence[str]) -> list[list[int]]:
    """Splits the places where their words' spelling or the model's choice differs, most doubtful first."""
    alike = defaultdict(list)
    for index in np.argsort(-urgency(scored)[places], kind="stable").tolist():
        alike[words[index], scored.scorer.hides_suggestion or scored.best[places[index]]].append(
            int(places[index])
        )
    return [group for each in alike.values() for group in chunked(each, MOST_SHOWN)]


def from_risks(
    copy: Copy,
    tokens: Ints,
    risk: Floats,
    best: Ints | int = 0,
    contested: Mask | None = None,
    constructions: Ints | None = None,
) -> Groups:
    """The groups of these undecided tokens. Only those with the same `best` candidate are shown together."""
    keys = copy.table.type[tokens].astype(np.int64) << 8 | best
    order = np.lexsort((-risk, keys))
    keys, first, sizes = np.unique(keys[order], return_index=True, return_counts=True)
    alike = np.repeat(np.arange(len(keys)), sizes)
    shown = np.arange(len(tokens)) - first[alike] < MOST_SHOWN
    types, starts = np.unique(keys >> 8, return_index=True)
    kinds = np.zeros(len(tokens), np.uint8) if constructions is None else constructions << _CONSTRUCTION_SHIFT
    if contested is not None:
        kinds[contested] |= CONTESTED
    return Groups(
        forms=copy.table.forms[types],
        worth=np.maximum.reduceat(sums(alike, risk[order] * shown), starts),
        errors=np.add.reduceat(sums(alike, risk[order]), starts),
        open=np.add.reduceat(sizes, starts),
        kinds=np.bitwise_or.reduceat(kinds[order], first[starts])
        | copy.table.unknown[types] * np.uint8(UNKNOWN),
    )


def by_what_they_teach(groups: Groups, copy: Copy, corpus: Counts, taught: Ints) -> Groups:
    """In unfamiliar text, a word's first decision also mends it in other documents, and later ones seldom do.

    A frozen expression's first decision also shows whether the project keeps it whole.
    `taught` are the sorted keys of the forms that have gold.
    """
    here = copy.table.counts[positions_in(copy.table.forms, groups.forms)]
    at = positions_in(corpus.forms, groups.forms)
    reach = np.maximum(np.where(at < 0, 0, corpus.counts[at]) / here, 1) ** _REACH if corpus.size else 1
    is_new = positions_in(taught, groups.forms) < 0
    worth = groups.worth * np.where(is_new, reach, _IF_TAUGHT) ** copy.table.unfamiliarity
    # Schemes list their frozen expressions one by one, so an answer on one does not settle the next.
    is_unsettled = is_new & groups.has(Construction.FROZEN_EXPRESSION)
    return replace(groups, worth=worth + _OTHER_SCHEME * is_unsettled * np.minimum(groups.open, MOST_SHOWN))


def load(db: Database, document: int, annotator: int) -> Groups | None:
    blob = db.value("SELECT arrays FROM queue WHERE document = ? AND annotator = ?", document, annotator)
    return None if blob is None else Groups(*unpack(_TYPES, blob))


def stored_best_first(
    db: Database, document: int, annotator: int, head: bytes | None, kind: int
) -> Iterator[tuple[float, int]]:
    """`Groups.best_first` for a stored row, which is read only once its head, if given, has run out."""
    worth, forms = (each.tolist() for each in unpack(_HEAD_TYPES, head)) if head else ([], [])
    yield from zip(worth, forms, strict=True)
    if (stored := load(db, document, annotator)) is not None:
        yield from islice(stored.best_first(kind), len(forms), None)


def save(space: Workspace, copy: Copy, groups: Groups) -> None:
    head = list(islice(groups.best_first(), _HEAD_SIZE))
    bests = iter(head), groups.best_first(UNKNOWN), groups.best_first(CONTESTED)
    space.db.run(
        f"INSERT INTO queue (document, annotator, project, {_COLUMNS})"
        f" VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
        f" ON CONFLICT DO UPDATE SET ({_COLUMNS}) = (?4, ?5, ?6, ?7, ?8, ?9, ?10)",
        *(copy.id, copy.annotator, space.project),
        *(next(each, (_NOTHING,))[0] for each in bests),
        float(groups.errors.sum()),
        int(groups.open.sum()),
        pack(_HEAD_TYPES, np.array([worth for worth, _ in head]), np.array([form for _, form in head])),
        pack(_TYPES, *groups.arrays()),
    )


def mark_scored(db: Database, copy: Copy, adaptation: int, spread: float) -> None:
    """Records the adaptation that all the copy's groups were scored under, and their errors' spread."""
    sql = "UPDATE queue SET adaptation = ?, spread = ? WHERE document = ? AND annotator = ?"
    db.run(sql, adaptation, spread, copy.id, copy.annotator)


def adjust(space: Workspace, copy: Copy, tokens: Ints, risk: Floats, sign: int) -> None:
    """Takes newly decided tokens out (-1) or puts undone ones back (+1). The worker then rescores exactly."""
    stored = load(space.db, copy.id, copy.annotator)
    counted = copy.table.needs_choice[tokens]
    if stored is None or not counted.any():
        return
    moved = from_risks(copy, tokens[counted], risk[counted])
    new = positions_in(stored.forms, moved.forms) < 0
    if new.any():
        none = np.zeros(new.sum())
        stored = stored.replacing(
            moved.forms[new], Groups(moved.forms[new], none, none, none.astype(int), moved.kinds[new])
        )
    at = positions_in(stored.forms, moved.forms)
    worth, errors, waiting = stored.worth.copy(), stored.errors.copy(), stored.open.copy()
    waiting[at] = np.maximum(waiting[at] + sign * moved.open, 0)
    errors[at] = np.maximum(errors[at] + sign * moved.errors, 0) * (waiting[at] > 0)
    if sign > 0:
        worth[at] += moved.worth
    else:
        worth[at] *= errors[at] / np.maximum(stored.errors[at], 1e-9)
    save(space, copy, Groups(stored.forms, worth, errors, waiting, stored.kinds))
