"""What stays the same from release to release: a document's split and name, and its sentences' ids."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from unicodedata import normalize

from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.workspace import Workspace

SHARES = {"train": 0.8, "dev": 0.1, "test": 0.1}


class Entrant(NamedTuple):
    """A document that has something to release."""

    digest: bytes
    name: str
    tokens: int
    sentence_ids: list[str]
    """Those that its treebank brought."""


class Seat(NamedTuple):
    """What a document keeps in every release: its name, its split and its sentence ids."""

    name: str
    split: str
    sentence_ids: set[str]
    """Those of its own that it may keep, since no document released before had them."""


def deal(new: Mapping[bytes, int], held: Mapping[str, int]) -> dict[bytes, str]:
    """Splits for new documents, given their sizes and the tokens that each split holds already.

    In the order of their digests, which is as good as random, each goes to the split furthest below its
    share. The last ones fill any split that would stay empty.
    """
    tokens = {split: held.get(split, 0) for split in SHARES}
    dealt: dict[bytes, str] = {}
    for digest in sorted(new):
        empty = [split for split in SHARES if not tokens[split]]
        allowed = empty if len(new) - len(dealt) <= len(empty) else SHARES
        _, _, split = min(
            ((tokens[each] + new[digest] / 2) / SHARES[each], rank, each) for rank, each in enumerate(allowed)
        )
        dealt[digest] = split
        tokens[split] += new[digest]
    return dealt


def seat(space: Workspace, entrants: Mapping[int, Entrant]) -> dict[int, Seat]:
    """Each document's seat, by id. It records those of documents that are released for the first time."""
    db = space.db
    rows = db.rows("SELECT digest, name, split FROM released_documents WHERE project = ?", space.project)
    names, splits = {row[0]: row[1] for row in rows}, {row[0]: row[2] for row in rows}
    held = dict.fromkeys(SHARES, 0)
    for each in entrants.values():
        if each.digest in splits:
            held[splits[each.digest]] += each.tokens
    dealt = deal({each.digest: each.tokens for each in entrants.values() if each.digest not in splits}, held)
    taken = set(names.values())
    kept = db.column("SELECT id FROM released_sentences WHERE project = ? AND instr(id, '@')", space.project)
    reserved = set(map(_name_in, kept))
    for each in entrants.values():
        if each.digest in dealt:
            names[each.digest] = _free_name(each, taken, reserved)
            taken.add(names[each.digest])
    db.run_in_batches(
        "INSERT INTO released_documents (project, digest, name, split) VALUES (?, ?, ?, ?)",
        [(space.project, digest, names[digest], split) for digest, split in dealt.items()],
    )
    splits |= dealt
    return {
        document: Seat(
            names[each.digest], splits[each.digest], _claim(space, each, names[each.digest], taken)
        )
        for document, each in entrants.items()
    }


def _free_name(entrant: Entrant, taken: set[str], reserved: set[str]) -> str:
    """Sentence ids are made of the name, and may hold no space or slash."""
    name = normalize("NFC", re.sub(r"[\s/]+", "_", entrant.name))
    return f"{name}~{entrant.digest.hex()[:8]}" if name in taken or name in reserved else name


def _name_in(sentence_id: str) -> str:
    """An id of the shape NAME@OFFSET could be the one that a sentence of the document NAME is given."""
    return sentence_id.rpartition("@")[0]


def _claim(space: Workspace, entrant: Entrant, name: str, taken: set[str]) -> set[str]:
    wanted = [id for id in entrant.sentence_ids if (stem := _name_in(id)) == name or stem not in taken]
    space.db.run_in_batches(
        "INSERT OR IGNORE INTO released_sentences (project, id, name) VALUES (?, ?, ?)",
        [(space.project, id, name) for id in wanted],
    )
    return set(
        space.db.column(
            "SELECT released_sentences.id FROM json_each(?) CROSS JOIN released_sentences"
            " ON project = ? AND released_sentences.id = value WHERE name = ?",
            *(to_json(entrant.sentence_ids), space.project, name),
        )
    )
