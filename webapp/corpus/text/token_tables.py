"""Derives token tables, and keeps them in the store."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from duckseg.candidates.settled import may_hide_a_cut
from duckseg.candidates.vocabulary import Vocabulary
from duckseg.context.corpus import Corpus
from duckseg.text.document import Cuts, Document, Tokens
from duckseg.text.tokenizer import tokens_of
from duckseg.util.arrays import Ints
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.log import Entry
from webapp.corpus.storage.packing import form_keys, new_version, pack, positions_in, unpack
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.replay import replay_exclusions, replay_tokens
from webapp.corpus.text.token_table import TokenTable

_TYPES = ("<i8", "<i4", "<i4", "<i4", "<f2", "i1", "u1", "?", "?")
COLUMNS = (
    "version, fingerprint, tokens, ambiguous, arrays, settled, lost_spaces, variety, detected, ranked_sizes"
)
_DERIVATION = 3
"""Raise it when the tokenizer or the candidates change, and stored token tables are derived again."""


class Stamp(NamedTuple):
    """Identifies a stored table: its random version, and the `fingerprint` that it was derived under."""

    version: int
    fingerprint: str


def fingerprint(space: Workspace) -> str:
    """Changes with all that a token table depends on, besides the text and the log."""
    patterns = zlib.crc32(to_json(space.settings.excluded_lines).encode())
    return f"{_DERIVATION} {space.model.ranker_version} {space.edition} {patterns} {space.settings.variety}"


def derive(
    space: Workspace, sources: Sequence[tuple[Document, Sequence[Entry]]]
) -> tuple[list[TokenTable], Vocabulary]:
    """Token tables for documents, each with its log, and the vocabulary of them all."""
    tokens = [replay_tokens(tokens_of(source), steps) for source, steps in sources]
    ranked, vocabulary = rank(space, [source for source, _ in sources], tokens)
    patterns = space.settings.excluded_lines
    return [
        replace(table, excluded=replay_exclusions(source, table.tokens, patterns, steps))
        for table, (source, steps) in zip(ranked, sources, strict=True)
    ], vocabulary


def rank(
    space: Workspace, sources: Sequence[Document], tokens: Sequence[Tokens]
) -> tuple[list[TokenTable], Vocabulary]:
    """Runs each document's ranker over these of its tokens. Nothing is excluded yet."""
    corpus = Corpus(sources, space.affixes, tokens)
    vocabulary = corpus.vocabulary
    keys = form_keys(vocabulary.forms)
    by_key = np.argsort(keys)
    place = np.argsort(by_key)
    detected = space.model.varieties.classifier.varieties(corpus)
    varieties = space.model.varieties.of(corpus, space.settings.variety)
    ranked = space.model.varieties.rank(corpus, varieties)
    unknown = {each: ~space.model.in_training(vocabulary.forms, each) for each in set(varieties)}
    settled = vocabulary.sizes == 1
    settled[settled] = [
        not may_hide_a_cut(vocabulary.forms[form]) for form in np.flatnonzero(settled).tolist()
    ]
    lost_spaces = {
        variety: dict(zip(form_keys(list(each.lost_spaces)).tolist(), each.lost_spaces.values(), strict=True))
        for variety, each in dict(zip(varieties, ranked, strict=True)).items()
    }
    tables = []
    for index, own in enumerate(tokens):
        places, types = np.unique(
            place[corpus.form[corpus.first[index] : corpus.first[index + 1]]], return_inverse=True
        )
        forms, ranked_sizes = by_key[places], np.zeros(len(places), np.uint8)
        ranked_sizes[types] = ranked[index].sizes
        tables.append(
            TokenTable(
                forms=keys[forms],
                tokens=own,
                type=types.astype(np.int32),
                prior=np.maximum(ranked[index].prior, -60).astype(np.float16),
                sizes=vocabulary.sizes[forms],
                ranked_sizes=ranked_sizes,
                unknown=unknown[varieties[index]][forms],
                excluded=np.zeros(len(own), bool),
                settled=settled[forms],
                lost_spaces=among(lost_spaces[varieties[index]], keys[forms]),
                variety=varieties[index],
                detected=detected[index],
            )
        )
    return tables, vocabulary


def among(lost_spaces: dict[int, tuple[Cuts, float]], forms: Ints) -> dict[int, tuple[Cuts, float]]:
    """The lost spaces of the forms with these sorted keys."""
    at = positions_in(forms, np.array(list(lost_spaces), np.int64))
    return {key: lost_spaces[key] for key in forms[at[at >= 0]].tolist()}


def save(space: Workspace, document: int, annotator: int, table: TokenTable) -> None:
    tokens = table.tokens
    arrays = (table.forms, tokens.starts, tokens.ends, table.type, table.prior, tokens.breaks)
    space.db.run(
        f"INSERT INTO token_tables (document, annotator, {COLUMNS})"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)"
        f" ON CONFLICT DO UPDATE SET ({COLUMNS}) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
        *(document, annotator, table.version, fingerprint(space), table.size, int(table.needs_choice.sum())),
        pack(_TYPES, *arrays, table.sizes, table.unknown, table.excluded),
        np.packbits(table.settled).tobytes(),
        to_json(list(table.lost_spaces.items())),
        *(table.variety, table.detected, None if table.variety == "modern" else table.ranked_sizes.tobytes()),
    )


def mark_outdated(db: Database, document: int) -> None:
    """Makes readers derive the document's tables anew, until the worker has stored them again."""
    for annotator in db.column("SELECT annotator FROM token_tables WHERE document = ?", document):
        sql = "UPDATE token_tables SET version = ?, fingerprint = '' WHERE document = ? AND annotator = ?"
        db.run(sql, new_version(), document, annotator)


def stamp(db: Database, document: int, annotator: int) -> Stamp | None:
    """The stored table's stamp, or None if there is no table, as for a document in the bin."""
    row = db.row(
        "SELECT version, fingerprint FROM token_tables WHERE document = ? AND annotator = ?",
        document,
        annotator,
    )
    return Stamp._make(row) if row else None


def load(db: Database, document: int, annotator: int) -> TokenTable:
    """The token table as stored, whatever its fingerprint."""
    version, blob, settled, lost_spaces, variety, detected, ranked_sizes = db.row(
        "SELECT version, arrays, settled, lost_spaces, variety, detected, ranked_sizes FROM token_tables"
        " WHERE document = ? AND annotator = ?",
        *(document, annotator),
    )
    forms, starts, ends, types, prior, breaks, sizes, unknown, excluded = unpack(_TYPES, blob)
    return TokenTable(
        *(forms, Tokens(starts, ends, breaks), types, prior, sizes),
        ranked_sizes=sizes if ranked_sizes is None else np.frombuffer(ranked_sizes, np.uint8),
        unknown=unknown,
        excluded=excluded,
        settled=np.unpackbits(np.frombuffer(settled.ljust(len(forms) // 8 + 1, b"\0"), np.uint8))[
            : len(forms)
        ]
        > 0,
        lost_spaces={key: (tuple(cuts), share) for key, (cuts, share) in json.loads(lost_spaces)},
        variety=variety,
        detected=detected,
        version=version,
    )
