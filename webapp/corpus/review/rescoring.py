"""Keeps the stored scores, which order the queue, in step with the model."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from duckseg.methods.best.constructions import constructions
from duckseg.util.arrays import Floats, Ints
from webapp.corpus.learned import gold
from webapp.corpus.review import groups
from webapp.corpus.scoring import adaptations
from webapp.corpus.scoring.scored import Scored, export_risk, score_in_parts
from webapp.corpus.search import dictionary, rows
from webapp.corpus.storage.packing import cuts_text
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import batches, counts, documents, token_tables
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import SHARED, Header

BATCH_TOKENS = 150_000
"""Tokens scored at once: enough to share the work on common forms, few enough to keep memory flat."""
LONG_BATCH_TOKENS = 600_000
"""The same where nothing waits between batches. A longer one does each distinct form's work less often."""
_REFRESHED_TOKENS = 30_000
_REFRESHED_DOCUMENTS = 300

Work = tuple[Copy, Ints | None]
"""A copy, and the keys of the forms to rescore in it: None for all."""


def copies_in_batches(
    space: Workspace, headers: Iterable[Header], only_shared: bool = False, batch: int = BATCH_TOKENS
) -> Iterator[Sequence[Copy]]:
    """The documents' stored copies, loaded about `batch` tokens at a time."""
    copies = (
        copy_of(space, header, annotator)
        for header in headers
        for annotator in ([SHARED] if only_shared else documents.annotators(space.db, header))
        if token_tables.stamp(space.db, header.id, annotator)
    )
    return batches.by_size(copies, len, batch)


def rescore(space: Workspace, work: Sequence[Work]) -> None:
    """Scores these forms of these copies again, and stores their queue and search rows."""
    plans = {copy: _Plan(space, copy, forms) for copy, forms in work}
    for scored in score_in_parts(space, [(copy, plan.tokens) for copy, plan in plans.items()]):
        predictors = scored.risk_predictors(scored.doubt, scored.contested)
        read_as = constructions(scored.batch, scored.best)
        for (copy, _), places in zip(scored.selections, pairwise(scored.first.tolist()), strict=True):
            plans[copy].take(scored, slice(*places), predictors, read_as)
    corpus = counts.load(space, "corpus")
    with_gold = "SELECT DISTINCT form FROM corpus_votes WHERE project = ? ORDER BY 1"
    taught = np.array(space.db.column(with_gold, space.project), np.int64)
    known = dictionary.covering(
        space, [copy for copy, forms in work if forms is None and copy.annotator == SHARED]
    )
    for batch in batches.for_writing(plans.values(), lambda plan: len(plan.copy)):
        fresh = [(*plan.open_groups(corpus, taught), plan.search_row(known)) for plan in batch]
        with space.db.write():
            for plan, found in zip(batch, fresh, strict=True):
                plan.save(*found)


class _Plan:
    """The tokens of one copy that are being rescored, with their scores so far."""

    def __init__(self, space: Workspace, copy: Copy, forms: Ints | None) -> None:
        self.space, self.copy, self.forms = space, copy, forms
        table = copy.table
        if forms is None:
            self.tokens: Ints = np.flatnonzero(table.needs_choice)
        else:
            found = table.occurrences(forms)
            self.tokens = found[table.needs_choice[found]]
        self.adaptation = adaptations.load(space)
        self.best, self.doubt = np.zeros(len(self.tokens), np.int64), np.zeros(len(self.tokens))
        self.predictors = np.zeros((len(self.tokens), len(self.adaptation.error_rates.mean)), np.float32)
        self.contested, self.exports_other_cuts = np.zeros((2, len(self.tokens)), bool)
        self.constructions = np.zeros(len(self.tokens), np.uint8)
        self.unlisted: dict[int, tuple[str, str]] = {}

    def take(self, scored: Scored, places: slice, predictors: Floats, constructions: Ints) -> None:
        """Keeps the scores of some of its tokens."""
        tokens, best = scored.token[places], scored.best[places]
        at, table = np.searchsorted(self.tokens, tokens), self.copy.table
        self.adaptation = scored.scorer.adaptation
        self.best[at], self.doubt[at], self.predictors[at] = best, scored.doubt[places], predictors[places]
        self.contested[at], self.exports_other_cuts[at] = (
            scored.contested[places],
            scored.exports_other_cuts[places],
        )
        self.constructions[at] = constructions[places]
        for index in np.flatnonzero(best >= table.sizes[table.type[tokens]]).tolist():
            vocabulary, form = scored.batch.vocabulary, scored.batch.form[places.start + index]
            cuts = vocabulary.patterns[form].cuts[best[index]]
            self.unlisted[int(tokens[index])] = vocabulary.forms[form], cuts_text(cuts)

    def open_groups(self, corpus: counts.Counts, taught: Ints) -> tuple[groups.Groups, float]:
        """The undecided groups, and the spread of the errors expected in them."""
        decided = gold.verdicts(self.space.db, self.copy, None if self.forms is None else self.tokens)
        waiting = ~np.isin(self.tokens, list(decided)) if decided else slice(None)
        rates, predictors = self.adaptation.error_rates, self.predictors[waiting]
        risk = export_risk(rates.risk(predictors), self.exports_other_cuts[waiting])
        found = groups.from_risks(
            self.copy,
            self.tokens[waiting],
            risk,
            self.best[waiting],
            self.contested[waiting],
            self.constructions[waiting],
        )
        taught = taught if self.copy.annotator == SHARED else taught[:0]
        return groups.by_what_they_teach(found, self.copy, corpus, taught), rates.spread(predictors)

    def search_row(self, known: dictionary.Dictionary) -> rows.Row | None:
        if self.copy.annotator != SHARED:
            return None
        scores = (self.tokens, self.best, self.doubt, self.unlisted)
        return rows.rescored(self.space, known, self.copy, *scores, self.forms)

    def save(self, fresh: groups.Groups, spread: float, row: rows.Row | None) -> None:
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
        if self.forms is None:
            groups.mark_scored(db, copy, self.adaptation.id, spread)
        if row is not None:
            rows.save(db, copy.id, row)


def refresh(space: Workspace) -> bool:
    """Rescores some documents that were scored before the project last learnt. False if there is none.

    Half are those at the head of the queue, so that it follows at once. The others have waited longest.
    """
    stale = "SELECT document FROM queue WHERE project = ? AND annotator = 0 AND adaptation < ? ORDER BY"
    parameters, copies = (space.project, adaptations.live_id(space)), dict[int, Copy]()
    for order in ("adaptation", "top DESC"):
        ids = space.db.column(f"{stale} {order} LIMIT {_REFRESHED_DOCUMENTS}", *parameters)
        headers = {header.id: header for header in documents.live_among(space, ids)}
        waiting = (headers[id] for id in ids if id in headers and id not in copies)
        batch = next(copies_in_batches(space, waiting, only_shared=True, batch=_REFRESHED_TOKENS), ())
        if not batch and not copies:
            return False
        copies |= {copy.id: copy for copy in batch}
    rescore(space, [(copy, None) for copy in copies.values()])
    return True


def rescore_project(space: Workspace, done: float = 0, batch: int = BATCH_TOKENS) -> Iterator[float]:
    """Yields the share done, from which an interrupted run can resume."""
    headers = documents.live(space)
    position = {header.id: index for index, header in enumerate(headers, 1)}
    for copies in copies_in_batches(space, headers[int(done * len(headers)) :], batch=batch):
        rescore(space.reopened(), [(copy, None) for copy in copies])
        yield position[copies[-1].id] / len(headers)
