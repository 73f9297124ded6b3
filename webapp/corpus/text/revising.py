"""Updates a token table after an edit, in a fraction of the time that deriving it takes.

Its tokens and exclusions are exact. Only the new tokens are ranked, and among their neighbours alone, so the
scores are rough until the worker has derived it again.
"""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from cachetools import LRUCache, cached

from duckseg.text.document import Document, Tokens
from duckseg.text.tokenizer import tokens_of
from duckseg.util.arrays import Ints, Mask, firsts, take_rows
from webapp.corpus.storage import log
from webapp.corpus.storage.log import Draft, Entry
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, lexicon, token_tables
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.replay import replay_exclusions, replay_tokens
from webapp.corpus.text.token_table import TokenTable, places_among

_NEIGHBOURS = np.arange(-5, 6)


def with_drafts(space: Workspace, copy: Copy, drafts: Sequence[Draft]) -> TokenTable:
    """The copy's token table once these drafts are added to its history."""
    return with_history(space, copy, [*copy.shaping_entries(space), *log.as_entries(space, drafts)])


def with_history(space: Workspace, copy: Copy, entries: Sequence[Entry]) -> TokenTable:
    """The copy's token table if these entries were all its history."""
    source = documents.source_of(space.db, copy.header)
    tokens = replay_tokens(_unedited(space, copy.id, source), entries)
    return _revised(space, source, copy.table, tokens, entries)


@cached(LRUCache(4), key=lambda space, document, source: (space.db.store, document), lock=threading.Lock())
def _unedited(space: Workspace, document: int, source: Document) -> Tokens:
    return tokens_of(source)


def _revised(
    space: Workspace, source: Document, old: TokenTable, tokens: Tokens, entries: Sequence[Entry]
) -> TokenTable:
    at = places_among(old.tokens, tokens)
    new = np.flatnonzero(at < 0)
    known = [old]
    if len(new):
        near = np.unique((new[:, None] + _NEIGHBOURS).clip(0, len(tokens) - 1))
        excerpt = Tokens(tokens.starts[near], tokens.ends[near], tokens.breaks[near])
        ranked, vocabulary = token_tables.rank(space, [replace(source, variety=old.variety)], [excerpt])
        lexicon.register(space, vocabulary)
        known += ranked
        at[new] = len(old.tokens) + np.searchsorted(near, new)
    excluded = replay_exclusions(source, tokens, space.settings.excluded_lines, entries)
    return _picked(known, at, tokens, excluded)


def _picked(known: Sequence[TokenTable], at: Ints, tokens: Tokens, excluded: Mask) -> TokenTable:
    """A table of the tokens at the indices `at` of the known tables, laid end to end."""
    forms, sizes, ranked_sizes, unknown, settled, prior = (
        np.concatenate([getattr(each, name) for each in known])
        for name in ("forms", "sizes", "ranked_sizes", "unknown", "settled", "prior")
    )
    offsets = firsts(np.array([len(each.forms) for each in known]))
    types = np.concatenate([each.type + offset for each, offset in zip(known, offsets, strict=False)])
    used = np.flatnonzero(np.bincount(types[at]))
    distinct, example = np.unique(forms[used], return_index=True)
    return TokenTable(
        forms=distinct,
        tokens=tokens,
        type=np.searchsorted(distinct, forms).astype(np.int32)[types[at]],
        prior=prior[take_rows(firsts(ranked_sizes[types]), at)[0]],
        sizes=sizes[used[example]],
        ranked_sizes=ranked_sizes[used[example]],
        unknown=unknown[used[example]],
        excluded=excluded,
        settled=settled[used[example]],
        lost_spaces=token_tables.among(
            {k: v for each in known for k, v in each.lost_spaces.items()}, distinct
        ),
        variety=known[0].variety,
        detected=known[0].detected,
    )
