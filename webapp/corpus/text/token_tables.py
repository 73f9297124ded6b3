"""A token table is a document's tokens as packed arrays, with all that the text alone decides about them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from duckseg.candidates.vocabulary import Vocabulary
from duckseg.context.corpus import Corpus
from duckseg.methods import ranker
from duckseg.text.document import Break, Document, Tokens
from duckseg.text.tokenizer import tokens_of
from duckseg.util.arrays import Floats, Ints, Mask, firsts
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.log import Entry
from webapp.corpus.storage.packing import form_keys, new_version, pack, positions_in, unpack
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.replay import replay_exclusions, replay_tokens

_TYPES = ("<i8", "<i4", "<i4", "<i4", "<f2", "i1", "u1", "?", "?")
_DERIVATION = 2
"""Raise it when the tokenizer or the candidates change, and stored token tables are derived again."""


@dataclass(frozen=True)
class TokenTable:
    forms: Ints
    """The keys of its distinct forms, sorted. A *type* is an index into them."""
    tokens: Tokens
    type: Ints
    prior: Floats
    """`ranker.prior` for each candidate of each token."""
    sizes: Ints
    """For each type, its number of candidates."""
    unknown: Mask
    """For each type, whether the training gold lacks it."""
    excluded: Mask
    version: int = field(default_factory=new_version)

    @cached_property
    def first(self) -> Ints:
        """Where each token's candidates start in `prior`."""
        return firsts(self.sizes[self.type])

    @cached_property
    def counts(self) -> Ints:
        """How often each type occurs outside the exclusions."""
        return np.bincount(self.type[~self.excluded], minlength=len(self.forms))

    @cached_property
    def size(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def ambiguous(self) -> Mask:
        """The tokens that wait for a choice."""
        mask: Mask = (self.sizes > 1)[self.type] & ~self.excluded
        return mask

    @cached_property
    def sentence_first(self) -> Ints:
        """Each sentence's first token, and then the number of tokens."""
        return np.append(np.flatnonzero(self.tokens.breaks >= Break.SENTENCE), len(self.type))

    @property
    def sentences(self) -> int:
        """How many are not wholly excluded."""
        return int(np.logical_or.reduceat(~self.excluded, self.sentence_first[:-1]).sum())

    @cached_property
    def paragraph_first(self) -> Ints:
        return np.append(np.flatnonzero(self.tokens.breaks >= Break.PARAGRAPH), len(self.type))

    def occurrences(self, forms: Ints | Sequence[int]) -> Ints:
        """The tokens of the forms with these keys, outside the exclusions."""
        types = positions_in(self.forms, np.asarray(forms, np.int64))
        types = types[types >= 0]
        wanted = np.zeros(len(self.forms), bool)
        wanted[types] = True
        # The queue asks for one type, and comparing is ten times as fast as looking up.
        found = np.flatnonzero(self.type == int(types[0]) if len(types) == 1 else wanted.take(self.type))
        return found[~self.excluded[found]]

    def differences_from(self, other: "TokenTable") -> Ints:
        """The tokens that the other lacks, or that only one of the two excludes."""
        at = places_among(other.tokens, self.tokens)
        return np.flatnonzero((at < 0) | (other.excluded[at] != self.excluded))

    def reads_like(self, other: "TokenTable") -> bool:
        """Whether the two have the same tokens, sentences and exclusions."""
        return np.array_equal(self.tokens.breaks, other.tokens.breaks) and not len(
            self.differences_from(other)
        )


class Stamp(NamedTuple):
    version: int
    fingerprint: str


def places_among(others: Tokens, tokens: Tokens) -> Ints:
    """For each token, the index of the one with the same span among the others, or -1."""
    at = positions_in(others.starts, tokens.starts)
    return np.where(others.ends[at] == tokens.ends, at, -1)


def fingerprint(space: Workspace) -> str:
    """Names all that a token table depends on besides the text and the log."""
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
    prior = np.maximum(ranker.prior(space.model.ranker, corpus), -60).astype(np.float16)
    prior_first = firsts(vocabulary.sizes[corpus.form])[corpus.first]
    token_tables = []
    for index, own in enumerate(tokens):
        places, types = np.unique(
            place[corpus.form[corpus.first[index] : corpus.first[index + 1]]], return_inverse=True
        )
        forms = by_key[places]
        token_tables.append(
            TokenTable(
                forms=keys[forms],
                tokens=own,
                type=types.astype(np.int32),
                prior=prior[prior_first[index] : prior_first[index + 1]],
                sizes=vocabulary.sizes[forms],
                unknown=unknown[forms],
                excluded=np.zeros(len(own), bool),
            )
        )
    return token_tables, vocabulary


def save(space: Workspace, document: int, annotator: int, table: TokenTable) -> None:
    tokens = table.tokens
    arrays = (table.forms, tokens.starts, tokens.ends, table.type, table.prior, tokens.breaks)
    space.db.run(
        "INSERT INTO token_tables (document, annotator, version, fingerprint, tokens, ambiguous, arrays)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)"
        " ON CONFLICT DO UPDATE SET (version, fingerprint, tokens, ambiguous, arrays) = (?3, ?4, ?5, ?6, ?7)",
        *(document, annotator, table.version, fingerprint(space), table.size, int(table.ambiguous.sum())),
        pack(_TYPES, *arrays, table.sizes, table.unknown, table.excluded),
    )


def stamp(db: Database, document: int, annotator: int) -> Stamp | None:
    """None while the document is in the bin."""
    row = db.row(
        "SELECT version, fingerprint FROM token_tables WHERE document = ? AND annotator = ?",
        document,
        annotator,
    )
    return Stamp._make(row) if row else None


def load(db: Database, document: int, annotator: int) -> TokenTable:
    """The token table as stored, whatever its fingerprint."""
    version, blob = db.row(
        "SELECT version, arrays FROM token_tables WHERE document = ? AND annotator = ?", document, annotator
    )
    forms, starts, ends, types, prior, breaks, sizes, unknown, excluded = unpack(_TYPES, blob)
    return TokenTable(forms, Tokens(starts, ends, breaks), types, prior, sizes, unknown, excluded, version)
