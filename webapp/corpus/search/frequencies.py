"""Frequency lists of the words among a query's hits, each token counted under its current analysis."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from duckseg.util.arrays import Ints, sums
from duckseg.util.final_letters import with_final
from webapp.corpus.search.dictionary import Sides, stem_keys
from webapp.corpus.search.entries import AFFIXES_OF
from webapp.corpus.search.hits import Hits
from webapp.corpus.search.rows import EXCLUDED, MARKS
from webapp.corpus.search.stream import look_up, tally
from webapp.corpus.text import lexicon


class Entry(NamedTuple):
    """A line of a frequency list."""

    text: str
    tokens: int
    gold: int
    """How many of the tokens are gold. The others are settled, or cut by the machine."""


@dataclass(frozen=True)
class Frequencies:
    """A page of a frequency list."""

    entries: list[Entry]
    """The run that was asked for, most frequent first."""
    total: int
    """The length of the whole list."""
    words: int
    """How many words the searched documents have, hits or not."""


def frequencies(hits: Hits, kind: str, offset: int = 0, limit: int | None = None) -> Frequencies:
    """Counts the hits by one of `entries.KINDS`, and returns `limit` lines from `offset` on."""
    stream, known = hits.stream, hits.stream.dictionary
    tokens = tally(stream.analyses, len(known.form), hits.mask)
    gold = tally(stream.analyses, len(known.form), hits.mask & (stream.marks == MARKS["gold"].start))
    used = np.flatnonzero(tokens)
    used = used[known.columns.is_word[known.form[used]]]
    if kind == "stems":
        used = used[known.columns.stems[used] != stem_keys([""])]
    tokens, gold = tokens[used], gold[used]
    is_word = look_up(known.columns.is_word[known.form], stream.analyses)
    words = int(np.count_nonzero(is_word & (stream.marks != EXCLUDED)))
    run = slice(offset, None if limit is None else offset + limit)
    if kind in AFFIXES_OF:
        entries = _affix_entries(hits, kind, used, tokens, gold)
        return Frequencies(entries[run], len(entries), words)
    keys = known.form[used] if kind == "forms" else known.columns.stems[used]
    distinct, group = np.unique(keys, return_inverse=True)
    totals, golds = (sums(group, counts.astype(float)).astype(np.int64) for counts in (tokens, gold))
    top = np.sort((-totals << 32) + np.arange(len(totals)))[run] & 0xFFFFFFFF
    # A stem is spelled as it is without a suffix, if it is ever seen so.
    is_bare = np.array([not sides.suffix for sides in known.sides], np.int64)
    example = np.zeros(len(distinct), np.int64)
    np.maximum.at(example, group, is_bare[known.columns.sides[used]] << 32 | used)
    texts = _texts(hits, example[top] & 0xFFFFFFFF, kind)
    entries = list(map(Entry, texts, totals[top].tolist(), golds[top].tolist()))
    return Frequencies(entries, len(distinct), words)


def _affix_entries(hits: Hits, kind: str, used: Ints, tokens: Ints, gold: Ints) -> list[Entry]:
    known = hits.stream.dictionary
    by_sides = [sums(known.columns.sides[used], counts.astype(float)) for counts in (tokens, gold)]
    totals, golds = Counter[str](), Counter[str]()
    for number in np.flatnonzero(by_sides[0]).tolist():
        for affix in filter(None, AFFIXES_OF[kind](known.sides[number])):
            totals[affix] += int(by_sides[0][number])
            golds[affix] += int(by_sides[1][number])
    entries = (Entry(affix, total, golds[affix]) for affix, total in totals.items())
    return sorted(entries, key=lambda entry: (-entry.tokens, entry.text))


def _texts(hits: Hits, analyses: Ints, kind: str) -> list[str]:
    known = hits.stream.dictionary
    keys = known.columns.keys[known.form[analyses]]
    letters = lexicon.letters(hits.space, np.unique(keys))
    # The lexicon lacks a form only for a moment, while `duck check` writes it again.
    forms = [letters.get(key, "…") for key in keys.tolist()]
    if kind == "forms":
        return forms
    return list(map(_stem, forms, (known.sides[each] for each in known.columns.sides[analyses].tolist())))


def _stem(form: str, sides: Sides) -> str:
    stem = form[sum(map(len, sides.prefixes)) : len(form) - len(sides.suffix)]
    return with_final(stem) if sides.suffix and len(stem) > 1 else stem
