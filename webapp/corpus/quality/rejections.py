"""Gold that the project's starting model confidently rejects. A job finds it, since that takes seconds."""

from collections.abc import Iterator, Sequence

import numpy as np

from duckseg.text.forms import form_cuts
from webapp.corpus.learned import gold
from webapp.corpus.review.rescoring import BATCH_TOKENS, copies_in_batches
from webapp.corpus.scoring.scored import Scored
from webapp.corpus.scoring.scorers import unadapted_scorer
from webapp.corpus.scoring.witnesses import Selection
from webapp.corpus.storage import jobs
from webapp.corpus.storage.packing import cuts_text
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.copies import Copy

CONFIDENT = 0.95
_Rejection = tuple[int, int, str, str, float]
_LAST = "coalesce((SELECT max(log.id) FROM log WHERE log.document = documents.id AND kind = '{}'), 0)"


def _unchecked(space: Workspace) -> dict[int, int]:
    """The documents whose gold or tokens have changed since their check, each with its last entry."""
    return dict(
        space.db.rows(
            f"""
            SELECT id, max({_LAST.format("choice")}, {_LAST.format("undo")}) AS last FROM documents
            WHERE project = ? AND state = 'live'
            AND EXISTS (SELECT 1 FROM document_votes WHERE document = id AND annotator = 0)
            AND NOT EXISTS (
                SELECT 1 FROM linted
                CROSS JOIN token_tables INDEXED BY token_table_sizes USING (document, version)
                WHERE linted.document = id AND annotator = 0 AND entry = last)
            """,
            space.project,
        )
    )


def request_check(space: Workspace) -> bool:
    """Starts the job if any gold is unchecked, and tells whether some is."""
    if not _unchecked(space):
        return False
    if not jobs.is_under_way(space, "lint"):
        jobs.enqueue_once(space, "lint")
    return True


def check(space: Workspace) -> Iterator[float]:
    """The job that scores the unchecked gold and stores the rejections. It yields the share done."""
    db, unchecked, done = space.db, _unchecked(space), 0
    for batch in copies_in_batches(space, documents.live_among(space, unchecked), only_shared=True):
        found = list(_rejected(space, batch))
        with db.write():
            live = {header.id for header in documents.live_among(space, [copy.id for copy in batch])}
            for copy in batch:
                if copy.id in live:
                    _mark_checked(space, copy, unchecked[copy.id])
            db.run_many(
                "INSERT OR REPLACE INTO rejections (document, start, cuts, proposed, probability)"
                " VALUES (?, ?, ?, ?, ?)",
                [row for row in found if row[0] in live],
            )
        done += len(batch)
        yield done / len(unchecked)


def _mark_checked(space: Workspace, copy: Copy, entry: int) -> None:
    if space.db.value("SELECT version FROM linted WHERE document = ?", copy.id) != copy.table.version:
        space.db.run("DELETE FROM rejections WHERE document = ?", copy.id)
    space.db.insert("linted", replace=True, document=copy.id, version=copy.table.version, entry=entry)


def _rejected(space: Workspace, copies: Sequence[Copy]) -> Iterator[_Rejection]:
    suspects = {
        copy: np.array(
            [
                token
                for token, verdict in gold.verdicts(space.db, copy).items()
                if verdict.state == "gold" and (verdict.cuts or copy.table.ambiguous[token])
            ],
            np.int64,
        )
        for copy in copies
    }
    for offset in range(0, max(map(len, suspects.values())), BATCH_TOKENS):
        parts = [(copy, tokens[offset : offset + BATCH_TOKENS]) for copy, tokens in suspects.items()]
        yield from _rejected_among(space, [(copy, tokens) for copy, tokens in parts if len(tokens)])


def _rejected_among(space: Workspace, selections: Sequence[Selection]) -> Iterator[_Rejection]:
    # The project has learnt from this gold, so only the model that it started from has a say.
    scored = Scored(space, selections, unadapted_scorer(space, "best"))
    best, sureness = scored.best, 1 - scored.doubt
    for place in np.flatnonzero((sureness >= CONFIDENT) & (best != scored.gold_choices)).tolist():
        verdict = scored.verdicts.get(place)
        if verdict and verdict.cuts is not None:
            proposed = cuts_text(form_cuts(scored.word(place), scored.options(place)[best[place]]))
            where = scored.copy(place).id, scored.span(place)[0]
            yield *where, cuts_text(verdict.cuts), proposed, float(sureness[place])
