"""A finding as it is shown: the gold of its form in its document, each occurrence in context."""

from dataclasses import dataclass
from typing import NamedTuple

from duckseg.text.document import Cuts, Span, pieces_of
from duckseg.text.forms import form_cuts, form_of, surface_cuts
from webapp.corpus.learned import gold
from webapp.corpus.learned.labels import any_by_another, labels_on
from webapp.corpus.quality.lint import Finding, Lint
from webapp.corpus.review.groups import MOST_SHOWN
from webapp.corpus.storage.packing import cuts_text, parse_cuts
from webapp.corpus.text.copies import Copy, open_copy
from webapp.corpus.text.opinions import on_cuts

_CONTEXT_TOKENS = 16
_MOST_FOR_COMPARISON = 4


class Occurrence(NamedTuple):
    """One gold token in its context, with the cuts that the lint proposes for it."""

    span: Span
    before: str
    after: str
    pieces: list[str]
    proposed: list[str] | None
    """None for one that is shown only for comparison."""
    probability: float | None
    how: str
    is_a_colleagues: bool


@dataclass(frozen=True)
class Shown:
    """All that the Lint page shows of one finding."""

    copy: Copy
    letters: str
    occurrences: list[Occurrence]
    """The suspects first."""
    candidates: list[list[str]]
    """The proposed one first."""


def show(lint: Lint, finding: Finding) -> Shown | None:
    """The finding with its occurrences.

    None if new settings exclude its tokens, and the worker has not yet taken their gold away.
    """
    space, copy = lint.space, open_copy(lint.space, finding.key.document)
    tokens = copy.table.occurrences([finding.key.form])
    verdicts = gold.verdicts(space.db, copy, tokens)
    suspects: list[Occurrence] = []
    others: list[Occurrence] = []
    readings: list[Cuts] = []
    for token, span, word in zip(tokens.tolist(), copy.spans(tokens), copy.words(tokens), strict=True):
        if (verdict := verdicts.get(token)) is None or verdict.cuts is None:
            continue
        cuts = form_cuts(word, verdict.cuts)
        wanted, probability = finding.proposals.get(span[0], (finding.expected, None))
        proposed = None
        if wanted not in (None, cuts_text(cuts)) and (copy.id, span[0]) not in lint.dismissed:
            readings.insert(min(len(suspects), 1), parse_cuts(wanted or ""))
            proposed = pieces_of(word, surface_cuts(word, parse_cuts(wanted or "")))
        readings.append(cuts)
        kept, most = (suspects, MOST_SHOWN) if proposed else (others, _MOST_FOR_COMPARISON)
        if len(kept) < most:
            [labels] = labels_on(space.db, copy.id, [span], copy.author)
            is_a_colleagues = any_by_another(space, on_cuts(labels))
            context, pieces = copy.around(token, _CONTEXT_TOKENS), pieces_of(word, verdict.cuts)
            kept.append(
                Occurrence(span, *context, pieces, proposed, probability, verdict.how, is_a_colleagues)
            )
    if not suspects:
        return None
    letters = form_of(copy.words(tokens[:1])[0])
    candidates = dict.fromkeys([*readings, *space.affixes_in(copy.table.variety).options(letters)])
    return Shown(copy, letters, suspects + others, [pieces_of(letters, cuts) for cuts in candidates])
