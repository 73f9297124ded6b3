"""Finds a query's hits in the index, and puts them in order."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce

import numpy as np

from duckseg.messages import Message
from duckseg.util.arrays import Ints, Mask
from webapp.corpus.scoring.witnesses import Selection
from webapp.corpus.search import stream
from webapp.corpus.search.entries import counted_under
from webapp.corpus.search.query import Query
from webapp.corpus.search.rows import EXCLUDED, MARKS
from webapp.corpus.search.stream import GAP, look_up, places_where, tally
from webapp.corpus.search.typos import correct_forms
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import open_copy

ORDERS = {
    "text": Message("In text order"),
    "before": Message("By the words before (right)"),
    "after": Message("By the words after (left)"),
    "doubt": Message("Most doubtful first"),
}
_OTHER, _NOW = 1, 2


class Hits:
    """The tokens that a query finds. Make and use it within one snapshot."""

    def __init__(self, space: Workspace, query: Query) -> None:
        self.space, self.query = space, query
        self.stream = stream.read(space, query.category or None)

    @cached_property
    def _readings(self) -> Ints:
        """For each place, whether it is read as the query asks, only could be, or neither (0)."""
        found = reduce(np.maximum, map(self._phrase_readings, self.query.phrases))
        for entry in self.query.entry:
            found *= look_up(counted_under(self.stream.dictionary, entry), self.stream.analyses)
        return found

    def _phrase_readings(self, phrase: Sequence[Query]) -> Ints:
        found = self._token_readings(phrase[0])
        if len(phrase) == 1 or not found.any():
            return found
        # The empty places after each document fit nothing, so no phrase runs into the next.
        rest = self._token_readings(phrase[-1])
        for query in phrase[-2::-1]:
            rest[self._maqafs] = np.maximum(rest[self._maqafs], rest[self._maqafs + 1])
            own = found if query is phrase[0] else self._token_readings(query)
            np.minimum(own[:-1], rest[1:], out=own[:-1])
            rest = own
        return found

    @cached_property
    def _maqafs(self) -> Ints:
        """A phrase runs across these places: על פני is mostly written על־פני in the Bible."""
        return places_where(self._token_readings(Query(form="\u05be")) > 0)

    def _token_readings(self, query: Query) -> Ints:
        analyses, known = self.stream.analyses, self.stream.dictionary
        is_wanted = np.zeros(256, np.uint8)
        is_wanted[MARKS.get(query.status, range(EXCLUDED + 1, 256))] = 1
        found: Ints = look_up(is_wanted * _NOW, self.stream.marks)
        typos = self._typos_for(query, found) if query.form or query.stem else []
        if query.form or query.names_a_cut:
            fits = query.fitting(self.space, known)
            could = np.zeros(len(known.columns.keys), np.uint8)
            could[known.form[fits]] = _OTHER
            np.minimum(found, look_up(look_up(could, known.form) + fits, analyses), out=found)
        if query.points:
            pointed = self.stream.pointed[found[self.stream.pointed] > 0]
            words = [word for copy, tokens in self.selections(pointed) for word in copy.words(tokens)]
            passes = {word: query.has_points(self.space.affixes, word) for word in set(words)}
            kept = np.zeros(len(found), bool)
            kept[pointed] = [passes[word] for word in words]
            found *= kept
        found[typos] = _NOW
        return found

    def _typos_for(self, query: Query, has_status: Ints) -> list[int]:
        """The places of the typos whose correct form answers to the query."""
        known, affixes = self.stream.dictionary, self.space.affixes
        return [
            place
            for place, correct in self._correct_forms.items()
            if has_status[place]
            and query.fits_correction(
                affixes, correct, known.sides[known.columns.sides[self.stream.analyses[place]]]
            )
            and (not query.points or query.has_points(affixes, correct))
        ]

    @cached_property
    def _correct_forms(self) -> dict[int, str]:
        return correct_forms(self.space, self.stream)

    @cached_property
    def mask(self) -> Mask:
        """Which places are hits."""
        if self.query.reading == "possible":
            return self._readings > 0
        mask: Mask = self._readings == (_NOW if self.query.reading == "now" else _OTHER)
        return mask

    def counts(self) -> dict[str, int]:
        """How many hits the query has under each of `READINGS`."""
        now, possible = int(np.count_nonzero(self._readings == _NOW)), int(np.count_nonzero(self._readings))
        return {"now": now, "possible": possible, "other": possible - now}

    def selections(self, places: Ints) -> Iterator[Selection]:
        """The tokens at these ascending places, by document."""
        documents, tokens = self.stream.locate(places)
        first = np.flatnonzero(np.diff(documents, prepend=-1))
        for document, own in zip(documents[first].tolist(), np.split(tokens, first[1:]), strict=False):
            yield open_copy(self.space, document), own

    def ordered(self, order: str, offset: int, limit: int) -> Ints:
        """The places of a run of the hits in one of `ORDERS`. Ties stay in text order."""
        places = places_where(self.mask)
        if order == "text" or offset >= len(places):
            return places[offset : offset + limit]
        step = -1 if order == "before" else 1
        ranks: Ints | None = None
        # Each key narrows the hits to those that tie with the run, so no search sorts them all.
        for distance in [0] if order == "doubt" else range(step, step * (GAP + 1), step):
            key = self._word_ranks(places + distance) if distance else ~look_up(self.stream.marks, places)
            if ranks is not None and ranks.min() < ranks.max():
                key = np.unique(ranks.astype(np.int64) << 32 | key, return_inverse=True)[1]
            reached = np.cumsum(tally(key, int(key.max()) + 1))
            low, high = np.searchsorted(reached, [offset, offset + limit - 1], "right").tolist()
            near = (key >= low) & (key <= high)
            offset -= int(reached[low - 1]) if low else 0
            places, ranks = places[near], key[near]
        return places[np.argsort(key[near], kind="stable")[offset : offset + limit]]

    def _word_ranks(self, places: Ints) -> Ints:
        """The alphabetical rank of the word at each place."""
        known = self.stream.dictionary
        forms = look_up(known.form, look_up(self.stream.analyses, places))
        ranks = tally(forms, len(known.columns.heads))
        distinct = np.flatnonzero(ranks)
        ranks[distinct[np.argsort(known.columns.heads[distinct])]] = np.arange(len(distinct))
        return look_up(ranks, forms)
