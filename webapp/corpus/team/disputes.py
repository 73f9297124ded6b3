"""What waits for an adjudicator: disputed and unsure tokens, with what each person said."""

from dataclasses import dataclass
from itertools import groupby

from duckseg.text.document import Span
from webapp.corpus.learned.labels import labels_on
from webapp.corpus.review import decisions
from webapp.corpus.storage import log
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team import people, readings
from webapp.corpus.team.readings import Option, Statement
from webapp.corpus.text import documents, opinions
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import SHARED
from webapp.corpus.text.opinions import Label

_WAITING = f"FROM verdicts WHERE project = ? AND state != 'gold' AND annotator = {SHARED}"
_CONTEXT_TOKENS = 14


@dataclass(frozen=True)
class Dispute:
    """A stretch of text that waits for an adjudicator, with all that its page shows."""

    copy: Copy
    span: Span
    context: tuple[str, str]
    kinds: list[str]
    """Any of "tokens", "sentence" and "exclusion"; or else "unsure" or "cuts"."""
    statements: list[Statement]
    options: list[Option]
    unsure: list[str]
    notes: list[tuple[str, str]]
    """Who wrote each, and what."""

    @property
    def word(self) -> str:
        return self.copy.text[slice(*self.span)]


def waiting(space: Workspace) -> dict[str, int]:
    """How many tokens are "disputed" and "unsure"."""
    return dict(space.db.rows(f"SELECT state, count(*) {_WAITING} GROUP BY state", space.project))


def page(space: Workspace, limit: int, place: tuple[int, int] = (0, 0)) -> list[Dispute]:
    """Disputes in reading order from a (document, offset). A blind document has none until it opens."""
    rows = space.db.rows(
        f"SELECT document, start, end {_WAITING} AND (document, end) > (?, ?)"
        " ORDER BY document, start LIMIT ?",
        *(space.project, *place, limit),
    )
    names, found = people.names(space.db), list[Dispute]()
    for document, own in groupby(rows, lambda row: row[0]):
        copy = copy_of(space, documents.find(space, document))
        remarks, reached = decisions.remarks(space, copy), 0
        for _, start, end in own:
            if start >= reached:
                found.append(_dispute(space, copy, (start, end), names, remarks))
                reached = found[-1].span[1]
    return found


def _dispute(
    space: Workspace, copy: Copy, span: Span, names: dict[int, str], remarks: dict[Span, list[log.Entry]]
) -> Dispute:
    span, labels = _whole_stretch(space, copy, span)
    tokens = copy.tokens_under([span])
    spans = copy.spans(tokens)
    kinds, unsure = dict[str, None](), set[str]()
    for (start, _), said in zip(spans, opinions.by_span(labels, spans), strict=True):
        kinds |= dict.fromkeys(opinions.disputed_edits(start, said))
        unsure |= {names[label.person] for label in opinions.on_cuts(said) if label.cuts is None}
    statements = readings.statements(copy, spans, labels, names)
    return Dispute(
        copy,
        span,
        (copy.around(tokens[0], _CONTEXT_TOKENS)[0], copy.around(tokens[-1], _CONTEXT_TOKENS)[1]),
        list(kinds) or ["unsure" if unsure else "cuts"],
        statements,
        readings.options(space, copy, tokens, statements),
        sorted(unsure),
        [
            (names[entry.person], entry.body["text"])
            for (start, end), entries in remarks.items()
            if start < span[1] and end > span[0]
            for entry in entries
        ],
    )


def _whole_stretch(space: Workspace, copy: Copy, span: Span) -> tuple[Span, list[Label]]:
    """Widens the span until no token sticks out of it: neither one that is shown, nor anyone's own."""
    while True:
        [labels] = labels_on(space.db, copy.id, [span])
        own = [label.span for held in readings.edges_by_letter(span, labels) for label in held]
        edges = [edge for each in (*copy.spans(copy.tokens_under([span])), *own) for edge in each]
        if (min(edges), max(edges)) == span:
            return span, labels
        span = min(edges), max(edges)
