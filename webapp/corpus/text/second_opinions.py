"""How each of a document's files cuts its present tokens."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from duckseg.text.document import Break, Cuts, Span, pieces_of
from duckseg.util.arrays import Ints
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.packing import parse_cuts
from webapp.corpus.text.copies import Copy


class SecondOpinion(NamedTuple):
    """One file's cuts of some tokens."""

    file: str
    is_own: bool
    """Whether the document came with it. Only such cuts stand in exports."""
    logged: int
    """The log's last entry when the file came."""
    cuts: dict[int, Cuts]
    """By token. Where we split one of the file's tokens, each part has the cuts inside it."""


def load(db: Database, copy: Copy, tokens: Ints) -> list[SecondOpinion]:
    """On these tokens, with the document's own file first. A blind document has none."""
    sql = "SELECT id, name, attached, logged FROM cut_files WHERE document = ? ORDER BY attached, id"
    files = [] if copy.header.blind else db.rows(sql, copy.id)
    if not files:
        return []
    wholes, found = whole_spans(copy, tokens), []
    starts, spans = to_json(sorted({start for start, _ in wholes})), copy.spans(tokens)
    for file, name, attached, logged in files:
        rows = db.rows(
            "SELECT start, end, cuts FROM json_each(?) CROSS JOIN file_cuts ON file = ? AND start = value"
            " WHERE cuts NOT NULL",
            *(starts, file),
        )
        known = {(start, end): parse_cuts(cuts) for start, end, cuts in rows}
        cuts = {
            token: own if span == whole else _inside(span, whole[0], own)
            for token, span, whole in zip(tokens.tolist(), spans, wholes, strict=True)
            if (own := known.get(whole)) is not None
        }
        found.append(SecondOpinion(name, not attached, logged, cuts))
    return found


def exported(db: Database, copy: Copy, tokens: Ints) -> dict[int, Cuts]:
    """The cuts of those of the tokens that have the status `file` for as long as they are not gold."""
    own = next((each.cuts for each in load(db, copy, tokens) if each.is_own), {})
    needs_choice, excluded = copy.table.needs_choice, copy.table.excluded
    return {
        token: cuts for token, cuts in own.items() if needs_choice[token] or (cuts and not excluded[token])
    }


class Reading(NamedTuple):
    """How a file cuts a token, for the screen."""

    file: str
    is_own: bool
    pieces: list[str]


def readings(db: Database, copy: Copy, tokens: Ints) -> dict[int, list[Reading]]:
    """By token. One that no file cuts has an empty list."""
    found = defaultdict(list)
    for file, is_own, _, cuts in load(db, copy, tokens):
        for (token, own), word in zip(cuts.items(), copy.words(np.array(list(cuts), np.int64)), strict=True):
            found[token].append(Reading(file, is_own, pieces_of(word, own)))
    return found


def whole_spans(copy: Copy, tokens: Ints) -> list[Span]:
    """Each token's span, or that of the file's own token which it is a part of."""
    all_tokens, first, last = copy.table.tokens, tokens, tokens
    if (all_tokens.breaks[np.append(tokens, np.minimum(tokens + 1, len(copy) - 1))] == Break.GLUED).any():
        heads = np.append(np.flatnonzero(all_tokens.breaks != Break.GLUED), len(copy))
        following = np.searchsorted(heads, tokens, "right")
        first, last = heads[following - 1], heads[following] - 1
    return list(zip(all_tokens.starts[first].tolist(), all_tokens.ends[last].tolist(), strict=True))


def _inside(part: Span, start: int, cuts: Cuts) -> Cuts:
    return tuple(start + cut - part[0] for cut in cuts if part[0] < start + cut < part[1])
