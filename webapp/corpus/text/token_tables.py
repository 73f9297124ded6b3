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
from duckseg.methods import ranker
from duckseg.text.document import Cuts, Document, Tokens
from duckseg.text.tokenizer import tokens_of
from duckseg.util.arrays import Ints, firsts
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.log import Entry
from webapp.corpus.storage.packing import form_keys, pack, positions_in, unpack
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.replay import replay_exclusions, replay_tokens
from webapp.corpus.text.token_table import TokenTable

_TYPES = ("<i8", "<i4", "<i4", "<i4", "<f2", "i1", "u1", "?", "?")
_DERIVATION = 3
"""Raise it when the tokenizer or the candidates change, and stored token tables are derived again."""


class Stamp(NamedTuple):
    """Identifies a stored table: its random version, and the `fingerprint` that it was derived under."""

    version: int
    fingerprint: str


def fingerprint(space: Workspace) -> str:
    """Changes with all that a token table depends on, besides the text and the log."""
    patterns = zlib.crc32(to_json(space.settings.excluded_lines).encode())
    return f"{_DERIVATION} {space.model.ranker_version} {space.edition} {patterns}"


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
    """Runs the ranker over these tokens of the documents. Nothing is excluded yet."""
    corpus = Corpus(sources, space.affixes, tokens)
    vocabulary = corpus.vocabulary
    keys, unknown = form_keys(vocabulary.forms), ~space.model.duck.in_training(vocabulary.forms)
    by_key = np.argsort(keys)
    place = np.argsort(by_key)
    prior = np.maximum(ranker.prior(space.model.rankers["modern"], corpus), -60).astype(np.float16)
    prior_first = firsts(vocabulary.sizes[corpus.form])[corpus.first]
    settled = vocabulary.sizes == 1
    settled[settled] = [
        not may_hide_a_cut(vocabulary.forms[form]) for form in np.flatnonzero(settled).tolist()
    ]
    readings = ranker.two_word_readings(space.model.rankers["modern"], corpus, np.arange(len(corpus)))
    lost_spaces = dict(zip(form_keys(list(readings)).tolist(), readings.values(), strict=True))
    tables = []
    for index, own in enumerate(tokens):
        places, types = np.unique(
            place[corpus.form[corpus.first[index] : corpus.first[index + 1]]], return_inverse=True
        )
        forms = by_key[places]
        tables.append(
            TokenTable(
                forms=keys[forms],
                tokens=own,
                type=types.astype(np.int32),
                prior=prior[prior_first[index] : prior_first[index + 1]],
                sizes=vocabulary.sizes[forms],
                unknown=unknown[forms],
                excluded=np.zeros(len(own), bool),
                settled=settled[forms],
                lost_spaces=among(lost_spaces, keys[forms]),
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
        "INSERT INTO token_tables (document, annotator, version, fingerprint, tokens, ambiguous, arrays,"
        " settled, lost_spaces) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)"
        " ON CONFLICT DO UPDATE SET (version, fingerprint, tokens, ambiguous, arrays, settled, lost_spaces)"
        " = (?3, ?4, ?5, ?6, ?7, ?8, ?9)",
        *(document, annotator, table.version, fingerprint(space), table.size, int(table.needs_choice.sum())),
        pack(_TYPES, *arrays, table.sizes, table.unknown, table.excluded),
        np.packbits(table.settled).tobytes(),
        to_json(list(table.lost_spaces.items())),
    )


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
    version, blob, settled, lost_spaces = db.row(
        "SELECT version, arrays, settled, lost_spaces FROM token_tables WHERE document = ? AND annotator = ?",
        *(document, annotator),
    )
    forms, starts, ends, types, prior, breaks, sizes, unknown, excluded = unpack(_TYPES, blob)
    return TokenTable(
        *(forms, Tokens(starts, ends, breaks), types, prior, sizes, unknown, excluded),
        settled=np.unpackbits(np.frombuffer(settled.ljust(len(forms) // 8 + 1, b"\0"), np.uint8))[
            : len(forms)
        ]
        > 0,
        lost_spaces={key: (tuple(cuts), share) for key, (cuts, share) in json.loads(lost_spaces)},
        version=version,
    )
