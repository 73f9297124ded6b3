"""Listing a project's documents, with how far the work on each has come."""

from collections import Counter
from typing import NamedTuple

from duckseg.candidates.settled import may_hide_a_cut
from duckseg.learning.error_rates import likely_range
from webapp.corpus.scoring import adaptations, learning_report
from webapp.corpus.storage import log
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.documents import AS_ADDED

ORDERS = {
    "newest": f"{AS_ADDED} DESC",
    "title": "title, id",
    "errors": "errors DESC, id",
    "oldest": AS_ADDED,
    "id": "id",
}


class Listing(NamedTuple):
    """A row of the Documents screen, or the sums of several."""

    id: int
    title: str
    category: str
    date: str
    variety: str
    """What it is read as."""
    detected: str
    """What its words show it to be."""
    blind: bool
    tokens: int
    ambiguous: int
    """The tokens that need a choice: all but the settled and the excluded."""
    open: int
    """Those with no decision yet."""
    errors: float
    """How many of those the model is expected to have wrong."""
    spread: float
    """How unsure `errors` is, as the standard deviation of its log."""
    unresolved: int = 0
    """Those that are marked unsure or are disputed. They have left the queue, but are not gold."""

    @property
    def errors_range(self) -> tuple[float, float]:
        """Where the true number of errors lies nine times in ten."""
        low, high = likely_range(self.errors, self.spread)
        return low, min(high, self.open)

    @property
    def decided(self) -> int:
        """How many of the tokens that need a choice are gold."""
        return self.ambiguous - self.open - self.unresolved


_LISTED = """
    FROM documents
    CROSS JOIN token_tables INDEXED BY token_table_sizes ON token_tables.document = id
    AND token_tables.annotator = iif(
        blind AND EXISTS (SELECT 1 FROM blind_annotators WHERE document = id AND person = :person),
        :person, 0)
    LEFT JOIN queue ON queue.document = id AND queue.annotator = token_tables.annotator
    WHERE documents.project = :project AND state = 'live' AND id BETWEEN :first AND :last
    AND coalesce(category = :category, 1) AND instr(lower(title), lower(:text))
    AND (NOT :mine OR id IN (SELECT document FROM assignments WHERE person = :person AND NOT finished))
"""


class DocumentList:
    """The documents that pass a filter, with this person's view of their progress."""

    def __init__(
        self,
        space: Workspace,
        category: str | None = None,
        text: str = "",
        after: int = 0,
        document: int | None = None,
        mine: bool = False,
    ) -> None:
        self._db, self._affixes = space.db, space.affixes
        self._parameters = {
            "project": space.project,
            "edition": space.edition,
            "person": space.person,
            "category": category,
            "text": text,
            "mine": mine,
            "variety": space.settings.variety,
            "first": document or after + 1,
            "last": document or 2**62,
        }

    def page(self, order: str, limit: int, offset: int = 0) -> list[Listing]:
        """A run of the list in one of `ORDERS`. A limit of -1 gives all."""
        rows = self._db.execute(
            "SELECT id, title, category, date,"
            " coalesce(nullif(documents.variety, ''), nullif(:variety, ''), detected), detected,"
            " blind, tokens, ambiguous, coalesce(open, ambiguous),"
            f" coalesce(errors, 0), coalesce(spread, 0) {_LISTED}"
            f" ORDER BY {ORDERS[order]} LIMIT :limit OFFSET :offset",
            {**self._parameters, "limit": limit, "offset": offset},
        )
        unresolved = self.unresolved()
        return [Listing._make((*row, unresolved[row[0]])) for row in rows]

    def totals(self) -> tuple[int, Listing]:
        """How many documents there are, and the sums of their figures."""
        count, tokens, ambiguous, waiting, errors, spread = self._db.execute(
            "SELECT count(*), total(tokens), total(ambiguous), total(coalesce(open, ambiguous)),"
            f" total(errors), total(errors * spread) {_LISTED}",
            self._parameters,
        ).fetchone()
        sums = (
            int(tokens),
            int(ambiguous),
            int(waiting),
            errors,
            spread / max(errors, 1e-9),
            self.unresolved().total(),
        )
        return count, Listing(0, "", "", "", "", "", False, *sums)

    def unresolved(self) -> Counter[int]:
        """By document, how many tokens that need a choice are unsure or disputed."""
        rows = self._db.execute(
            "SELECT document, letters FROM verdicts CROSS JOIN forms USING (project, form)"
            " WHERE verdicts.project = :project AND state != 'gold' AND edition = :edition"
            f" AND (+document, annotator) IN (SELECT id, token_tables.annotator {_LISTED})",
            self._parameters,
        )
        return Counter(
            document
            for document, form in rows
            if len(self._affixes.pattern(form).cuts) > 1 or may_hide_a_cut(form)
        )


def figures_lag(space: Workspace, document: int | None = None) -> bool:
    """Whether the errors expected in the project, or in one document, have yet to follow its learning."""
    return learning_report.is_behind(space) or bool(
        space.db.value(
            "SELECT 1 FROM queue CROSS JOIN documents ON documents.id = document WHERE queue.project = ?"
            " AND annotator = 0 AND adaptation < ? AND state = 'live' AND coalesce(document = ?, 1) LIMIT 1",
            *(space.project, adaptations.live_id(space), document),
        )
    )


def last_worked_on(space: Workspace, document: int | None = None) -> tuple[int | None, int]:
    """The document and offset of this person's latest action; before any, the start of the first document."""
    for entry in log.latest_by_hand(space, "log", document):
        return entry.document, max((start for start, _ in entry.spans), default=0)
    first = "SELECT min(id) FROM documents WHERE project = ? AND state = 'live'"
    return document or space.db.value(first, space.project), 0
