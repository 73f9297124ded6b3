"""Keeps the stored scores, which order the queue, in step with the model."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from more_itertools import constrained_batches

from duckseg.util.arrays import Floats, Ints, argmax, firsts, softmax, take_rows
from webapp.corpus.learned import gold
from webapp.corpus.review import groups
from webapp.corpus.scoring.scored import score_all
from webapp.corpus.search import dictionary, rows
from webapp.corpus.storage.packing import positions_in
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, token_tables
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import SHARED, Header

BATCH_TOKENS = 150_000
"""Tokens scored at once: enough to share the work on common forms, few enough to keep memory flat."""
_SURE = 0.005
"""Under `best`, a token with less doubt than this in its prior is ordered by the prior alone."""
_WRITE_BATCH = 15_000

Work = tuple[Copy, Ints | None]
"""A copy, and the keys of the forms to rescore in it: None for all."""


def copies_in_batches(
    space: Workspace, headers: Iterable[Header], only_shared: bool = False, batch: int = BATCH_TOKENS
) -> Iterator[Sequence[Copy]]:
    copies = (
        copy_of(space, header, annotator)
        for header in headers
        for annotator in ([SHARED] if only_shared else documents.annotators(space.db, header))
        if token_tables.stamp(space.db, header.id, annotator)
    )
    return constrained_batches(copies, batch, get_len=lambda copy: len(copy) + 100, strict=False)


def in_batches(sizes: Sequence[int]) -> Iterator[Sequence[int]]:
    """Runs of indices of documents, given their sizes in tokens, that one short transaction can write."""
    return constrained_batches(
        range(len(sizes)), _WRITE_BATCH, get_len=lambda n: sizes[n] + 200, strict=False
    )


def rescore(space: Workspace, work: Sequence[Work]) -> None:
    voted = np.array(
        space.db.column("SELECT DISTINCT form FROM corpus_votes WHERE project = ? ORDER BY 1", space.project),
        np.int64,
    )
    plans = {copy: _Plan(space, copy, forms, voted) for copy, forms in work}
    pending = [(copy, plan.tokens[plan.needs_model]) for copy, plan in plans.items()]
    for offset in range(0, max((len(tokens) for _, tokens in pending), default=0), BATCH_TOKENS):
        part = slice(offset, offset + BATCH_TOKENS)
        for scored in score_all(space, [(copy, tokens[part]) for copy, tokens in pending]):
            for index, (copy, _) in enumerate(scored.selections):
                plan, places = plans[copy], slice(*scored.first[index : index + 2])
                plan.doubt[plan.needs_model[part]] = scored.doubt[places]
                plan.best[plan.needs_model[part]] = scored.best[places]
    ordered = list(plans.values())
    known = dictionary.covering(
        space, [copy for copy, forms in work if forms is None and copy.annotator == SHARED]
    )
    for batch in in_batches([len(copy) for copy in plans]):
        fresh = [(ordered[index].open_groups(), ordered[index].search_row(known)) for index in batch]
        with space.db.write():
            for index, found in zip(batch, fresh, strict=True):
                ordered[index].save(*found)


class _Plan:
    """The ambiguous tokens of one copy that are being rescored, with their scores so far."""

    def __init__(self, space: Workspace, copy: Copy, forms: Ints | None, voted: Ints) -> None:
        self.space, self.copy, self.forms = space, copy, forms
        table = copy.table
        if forms is None:
            self.tokens: Ints = np.flatnonzero(table.ambiguous)
        else:
            found = table.occurrences(forms)
            self.tokens = found[table.ambiguous[found]]
        positions, sizes = take_rows(table.first, self.tokens)
        first = firsts(sizes)
        prior = softmax(np.float32(space.blend.prior) * table.prior[positions].astype(np.float32), first)
        self.best: Ints = argmax(prior, first)
        self.doubt: Floats = 1 - prior[first[:-1] + self.best]
        trusts_prior = copy.annotator == SHARED and space.settings.method == "best"
        has_votes = (positions_in(voted, table.forms) >= 0)[table.type[self.tokens]]
        self.needs_model = np.flatnonzero((self.doubt > _SURE) | has_votes | (not trusts_prior))

    def open_groups(self) -> groups.Groups:
        decided = gold.verdicts(self.space.db, self.copy, None if self.forms is None else self.tokens)
        waiting = ~np.isin(self.tokens, list(decided)) if decided else slice(None)
        return groups.from_doubts(self.copy, self.tokens[waiting], self.doubt[waiting], self.best[waiting])

    def search_row(self, known: dictionary.Dictionary) -> rows.Row | None:
        if self.copy.annotator != SHARED:
            return None
        return rows.rescored(
            self.space, known, self.copy, self.tokens, self.best, self.doubt, self.forms is None
        )

    def save(self, fresh: groups.Groups, row: rows.Row | None) -> None:
        db, copy = self.space.db, self.copy
        stamp = token_tables.stamp(db, copy.id, copy.annotator)
        if stamp is None or stamp.version != copy.table.version:
            return  # It was edited or deleted meanwhile, which brings its own rescoring.
        if self.forms is not None:
            stored = groups.load(db, copy.id, copy.annotator)
            if stored is None:
                return
            fresh = stored.replacing(self.forms, fresh)
        groups.save(self.space, copy, fresh)
        if row is not None:
            rows.save(db, copy.id, row)


def rescore_project(space: Workspace, done: float = 0, batch: int = BATCH_TOKENS) -> Iterator[float]:
    """Yields the share done, from which an interrupted run can resume."""
    headers = documents.live(space)
    position = {header.id: index for index, header in enumerate(headers, 1)}
    for copies in copies_in_batches(space, headers[int(done * len(headers)) :], batch=batch):
        rescore(space.reopened(), [(copy, None) for copy in copies])
        yield position[copies[-1].id] / len(headers)
