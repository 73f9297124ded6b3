"""Gathers from the store just those counts that bear on some tokens, for the engine to score."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.context.language import language_relatives, language_witnesses
from duckseg.context.levels import Levels
from duckseg.context.witnesses import Witnesses, in_context, size_scale
from duckseg.methods.duck.duck import Duck
from duckseg.util.arrays import Floats, Ints, ranges, sums, take_rows
from webapp.corpus.storage.packing import positions_in
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import counts, lexicon
from webapp.corpus.text.copies import Copy

Selection = tuple[Copy, Ints]
"""Some tokens of a copy."""
_Sightings = tuple[Ints, Ints, Floats, Ints]
"""For each sighting its context, relative and scaled count; and then the context of each selected token."""
_Scale = Callable[[str, Ints], Floats]


class Relatives:
    """The project's forms that share a host or a stem with one of a batch's tokens."""

    def __init__(self, space: Workspace, batch: Batch, selections: Sequence[Selection]) -> None:
        self._space = space
        self._batch = batch
        self._vocabulary = vocabulary = batch.vocabulary
        self._selections = selections
        is_used = np.bincount(batch.form, minlength=len(vocabulary)) > 0
        ambiguous = (is_used & (vocabulary.sizes > 1))[vocabulary.reading_form]
        cells, forms = lexicon.relatives(space, vocabulary.cells[ambiguous])
        order = np.argsort(forms)
        self._cells = cells[order]
        self._forms, first = np.unique(forms[order], return_index=True)
        self._first = np.append(first, len(forms))

    def duck(self, levels: Levels) -> Duck:
        """The batch's evidence at these levels."""
        # With one category or one period, as most projects have, that context is the corpus.
        sources = {level: "corpus" if self._is_corpus(level) else level for level in levels}
        found = {level: self._witnesses(level) for level in set(sources.values())}
        return Duck(self._batch, {level: found[source] for level, source in sources.items()})

    def _is_corpus(self, level: str) -> bool:
        if level not in ("category", "period"):
            return False
        sql = "SELECT count(*) FROM (SELECT 1 FROM counts WHERE project = ? AND level = ? LIMIT 2)"
        return bool(self._space.db.value(sql, self._space.project, level) == 1)

    def _witnesses(self, level: str) -> Witnesses:
        if level == "language":
            return language_witnesses(
                self._vocabulary.affixes, sum(len(tokens) for _, tokens in self._selections)
            )
        context, relative, count, token_context = self._sightings(level, size_scale)
        readings, lengths = take_rows(self._first, relative)
        cells = in_context(self._cells[readings], np.repeat(context, lengths))
        return Witnesses.tally(cells, np.repeat(count, lengths), token_context)

    def form_counts(self, level: str) -> dict[str, int]:
        """For a selection of one token: how often each relative occurs in its context."""
        if level == "language":
            return language_relatives(self._vocabulary.forms[0], self._vocabulary.affixes)
        _, relative, count, _ = self._sightings(level, lambda _, sizes: np.ones(len(sizes)))
        totals = dict(zip(self._forms.tolist(), sums(relative, count).tolist(), strict=False))
        letters = lexicon.letters(self._space, self._forms[np.unique(relative)])
        return {form: round(totals[key]) for key, form in letters.items()}

    def _sightings(self, level: str, scale: _Scale) -> _Sightings:
        gather = self._in_corpus if level in counts.WIDE_LEVELS else self._in_documents
        context, relative, count, token_context = map(np.concatenate, zip(*gather(level, scale), strict=True))
        return context, relative, count, token_context

    @cached_property
    def _relative_of_type(self) -> list[Ints]:
        found = []
        for copy, _ in self._selections:
            forms = copy.table.forms
            if len(forms) < len(self._forms):
                found.append(positions_in(self._forms, forms))
            else:
                # Searching the short list in the long one keeps a decision quick in a long document.
                relative = np.full(len(forms) + 1, -1)
                relative[positions_in(forms, self._forms)] = np.arange(len(self._forms))
                found.append(relative[:-1])
        return found

    def _in_documents(self, level: str, scale: _Scale) -> Iterator[_Sightings]:
        offset = 0
        for (copy, tokens), relative in zip(self._selections, self._relative_of_type, strict=True):
            table = copy.table
            if level == "document":
                types = np.flatnonzero((relative >= 0) & (table.counts > 0))
                scaled = table.counts[types] * scale(level, np.array([table.size]))
                yield np.full(len(types), offset), relative[types], scaled, np.full(len(tokens), offset)
            else:
                first = table.sentence_first if level == "sentence" else table.paragraph_first
                context = np.searchsorted(first, tokens, "right") - 1
                wanted = np.unique(context)
                sizes = first[wanted + 1] - first[wanted]
                near, owner = ranges(first[wanted], sizes), np.repeat(np.arange(len(wanted)), sizes)
                seen = relative[table.type[near]]
                keep = np.flatnonzero((seen >= 0) & ~table.excluded[near])
                owner = owner[keep]
                yield wanted[owner] + offset, seen[keep], scale(level, sizes)[owner], context + offset
            offset += len(copy)

    def _in_corpus(self, level: str, scale: _Scale) -> Iterator[_Sightings]:
        numbers: dict[str, int] = {}
        none = np.zeros(0, np.int64)
        for copy, tokens in self._selections:
            name = copy.header.context(level)
            if name in numbers:
                yield none, none, np.zeros(0), np.full(len(tokens), numbers[name])
                continue
            numbers[name] = number = len(numbers)
            tally = counts.load(self._space, level, name)
            at = positions_in(tally.forms, self._forms)
            seen = np.flatnonzero(at >= 0)
            scaled = tally.counts[at[seen]] * scale(level, np.array([tally.size]))
            yield np.full(len(seen), number), seen, scaled, np.full(len(tokens), number)
