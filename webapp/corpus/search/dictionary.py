"""Numbers every candidate of every form in a project, so that a token's analysis is one integer."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from duckseg.candidates.affixes import Affixes, Candidate, Pattern
from duckseg.candidates.vocabulary import Vocabulary
from duckseg.text.forms import form_of
from duckseg.util.arrays import Ints, Keys, Mask, firsts
from duckseg.util.final_letters import fold_finals
from duckseg.util.hashing import Spellings
from webapp.corpus.storage.packing import form_keys, new_version, pack, positions_in, unpack
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy

_HEAD = "S16"
_TYPES = ("<i8", "<u8", _HEAD, "<i4", "u1", "?")
_WHERE = "WHERE project = ? AND edition = ?"


class Sides(NamedTuple):
    """What stands on either side of a stem."""

    prefixes: tuple[str, ...]
    suffix: str


class Columns(NamedTuple):
    """The dictionary's arrays, as they are stored."""

    keys: Ints
    """For each form, as are `heads`, `sizes` and `is_word`."""
    stems: Keys
    """For each analysis, as are `sides`: a key of its stem, whatever shape the last letter has."""
    heads: NDArray[Any]
    """The first letters, as bytes in alphabetical order."""
    sides: Ints
    sizes: Ints
    is_word: Mask


# Form 0 and its analysis 0 stand for no token.
_NOTHING = Columns(*(np.zeros(1, dtype) for dtype in _TYPES))._replace(sizes=np.ones(1, np.uint8))


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Every analysis (a form cut one way) by number. Those of form f are `first[f]:first[f + 1]`."""

    id: int
    columns: Columns
    sides: Sequence[Sides]
    """What the numbers in `columns.sides` mean."""
    first: Ints
    form: Ints
    """For each analysis."""

    @cached_property
    def _by_key(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.columns.keys)
        return self.columns.keys[order], order

    def forms_with(self, keys: Ints) -> Ints:
        """The number of the form with each key, or 0."""
        ordered, order = self._by_key
        at = positions_in(ordered, keys)
        return np.where(at < 0, 0, order[at])

    def with_analyses(self, forms: Sequence[int], analyses: Sequence[Candidate]) -> "Dictionary":
        """A dictionary that also has these analyses of these forms, numbered after all others."""
        if not forms:
            return self
        sides = {each: number for number, each in enumerate(self.sides)}
        added = [sides.setdefault(Sides(each.prefixes, each.suffix), len(sides)) for each in analyses]
        columns = self.columns._replace(
            stems=np.append(self.columns.stems, stem_keys([each.stem for each in analyses])),
            sides=np.append(self.columns.sides, np.array(added, np.int32)),
        )
        form = np.append(self.form, np.array(forms, np.int32))
        return replace(self, columns=columns, sides=list(sides), form=form)


def stem_keys(stems: list[str]) -> Keys:
    """A hash of each stem that ignores the shape of its last letter."""
    return Spellings(stems).keys(np.arange(len(stems)))


def head_of(form: str) -> bytes:
    """The form as bytes that sort alphabetically."""
    return fold_finals(form).lower().encode("cp1255", "replace")


def load(space: Workspace) -> Dictionary:
    with space.db.snapshot():
        return _load(space, _parts(space))


def _parts(space: Workspace) -> tuple[tuple[int, int], ...]:
    sql = f"SELECT id, version FROM search_dictionary {_WHERE} ORDER BY id"
    return tuple(space.db.rows(sql, space.project, space.edition))


@cached(LRUCache(2), key=lambda space, parts: (space.affixes, parts), lock=threading.Lock())
def _load(space: Workspace, parts: tuple[tuple[int, int], ...]) -> Dictionary:
    sql = f"SELECT arrays FROM search_dictionary {_WHERE} ORDER BY id"
    stored = [unpack(_TYPES, blob) for blob in space.db.column(sql, space.project, space.edition)]
    columns = Columns(*map(np.concatenate, zip(_NOTHING, *stored, strict=True)))
    form = np.repeat(np.arange(len(columns.keys), dtype=np.int32), columns.sizes)
    sides = list(_side_numbers(space.affixes))
    return Dictionary(parts[0][0] if parts else 0, columns, sides, firsts(columns.sizes), form)


def covering(space: Workspace, copies: Sequence[Copy]) -> Dictionary:
    """The project's dictionary, after adding any forms of the copies that it lacks."""
    while True:
        with space.db.snapshot():
            parts, known = _parts(space), load(space)
        examples: dict[int, str] = {}
        for copy in copies:
            table = copy.table
            types = np.flatnonzero(known.forms_with(table.forms) == 0)
            if len(types):
                token_of_type = np.empty(len(table.forms), np.int64)
                token_of_type[table.type] = np.arange(len(copy))
                examples |= zip(table.forms[types].tolist(), copy.words(token_of_type[types]), strict=True)
        if not examples:
            return known
        part = pack(_TYPES, *_describe(list(map(form_of, examples.values())), space.affixes))
        with space.db.write():
            if _parts(space) == parts:  # Else another process has just added forms, perhaps the same.
                space.db.insert(
                    "search_dictionary",
                    project=space.project,
                    edition=space.edition,
                    version=new_version(),
                    arrays=part,
                )


def _describe(forms: list[str], affixes: Affixes) -> Columns:
    vocabulary = Vocabulary(forms, affixes)
    examples = dict(zip(vocabulary.patterns, forms, strict=True))
    sides = {pattern: _sides_of(affixes, pattern, example) for pattern, example in examples.items()}
    return Columns(
        keys=form_keys(forms),
        stems=vocabulary.spellings.keys(vocabulary.form, vocabulary.prefix_length, vocabulary.suffix_length),
        heads=np.array(list(map(head_of, forms)), _HEAD),
        sides=np.fromiter(chain.from_iterable(map(sides.__getitem__, vocabulary.patterns)), np.int32),
        sizes=vocabulary.sizes,
        is_word=np.array([form.isalnum() or any(map(str.isalnum, form)) for form in forms]),
    )


@cached(LRUCache(20_000), key=lambda affixes, pattern, example: pattern, lock=threading.Lock())
def _sides_of(affixes: Affixes, pattern: Pattern, example: str) -> list[int]:
    numbers = _side_numbers(affixes)
    return [numbers[Sides(each.prefixes, each.suffix)] for each in affixes.candidates(example)]


@lru_cache(16)
def _side_numbers(affixes: Affixes) -> dict[Sides, int]:
    suffixes = sorted({"", *affixes.lists["suffixes"]})
    pairs = (Sides(prefixes, suffix) for prefixes in sorted(affixes.sequences) for suffix in suffixes)
    return {sides: number for number, sides in enumerate(pairs)}


def forget(space: Workspace) -> None:
    """Deletes the dictionary. Rescoring then builds the index anew."""
    space.db.run("DELETE FROM search_dictionary WHERE project = ?", space.project)


def prune(space: Workspace, used: Ints) -> None:
    """Forgets older editions, and blanks the forms that no document has. The others keep their numbers."""
    db = space.db
    db.run("DELETE FROM search_dictionary WHERE project = ? AND edition < ?", space.project, space.edition)
    for part, _ in _parts(space):
        with db.write():
            for blob in db.column("SELECT arrays FROM search_dictionary WHERE id = ?", part):
                columns = Columns(*(array.copy() for array in unpack(_TYPES, blob)))
                gone = (positions_in(used, columns.keys) < 0) & (columns.keys != 0)
                if gone.any():
                    columns.keys[gone], columns.heads[gone] = 0, b""
                    columns.stems[np.repeat(gone, columns.sizes)] = 0
                    db.run(
                        "UPDATE search_dictionary SET version = ?, arrays = ? WHERE id = ?",
                        *(new_version(), pack(_TYPES, *columns), part),
                    )
