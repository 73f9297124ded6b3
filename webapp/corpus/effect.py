"""The effect on a project's gold. It reads only the shared copies, which show nothing of a blind document."""

import threading
from collections import Counter, defaultdict
from collections.abc import Hashable

import numpy as np
from cachetools import LRUCache, cached

from duckseg.errors import Forbidden
from duckseg.evaluation.effect import ablation, report
from duckseg.evaluation.effect.accuracy import Accuracy, accuracy
from duckseg.evaluation.effect.ladder import Ladder, ladder
from duckseg.evaluation.effect.report import Counts
from duckseg.messages import Message
from duckseg.text.document import Cuts, Document, Span
from webapp.corpus.learned import gold
from webapp.corpus.scoring.scored import Scored
from webapp.corpus.scoring.scorers import scorer_for, unadapted_scorer
from webapp.corpus.storage.packing import form_keys, parse_cuts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import counts, documents
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import Header

MOST_SCORED = 30_000
"""Accuracy is measured on at most this many ambiguous tokens, so that the page does not hold up reviewers."""
_KIND_OF = {
    "adjudicated": "independent",
    "single": "independent",
    "imported": "independent",
    "sweep": "swept",
}
"""Group and bulk choices have one segmentation by construction, so they count for nothing."""


def _state(space: Workspace) -> Hashable:
    """Changes with the gold, the text around it and the settings. Random versions tell stores apart."""
    return (
        space.db.value("SELECT max(id) FROM log WHERE project = ?", space.project),
        tuple(space.db.column("SELECT version FROM counts WHERE project = ?", space.project)),
        tuple(gold.documents_with(space)),
        space.settings_json,
    )


@cached(LRUCache(8), key=_state, lock=threading.Lock())
def _counts(space: Workspace) -> Counts:
    labels = Counter[str]()
    by_kind: dict[str, list[Document]] = {kind: [] for kind in report.KINDS_OF_LABEL}
    for header in gold.documents_with(space):
        by_how: dict[str, dict[Span, Cuts]] = defaultdict(dict)
        for start, end, cuts, how in space.db.rows(
            "SELECT start, end, cuts, how FROM gold WHERE document = ?", header.id
        ):
            by_how[how][start, end] = parse_cuts(cuts)
        text = documents.text_of(space.db, header.id)
        for each in by_kind.values():
            each.append(Document(str(header.id), text, header.title))
        for how, found in by_how.items():
            labels[how] += len(found)
            if how in _KIND_OF:
                by_kind[_KIND_OF[how]][-1].gold.update(found)
    return report.count(dict(labels), by_kind, space.affixes)


def recurrence_counts(space: Workspace) -> Counts:
    """How often types recur with two segmentations in the project's own gold."""
    with space.db.snapshot():
        return _counts(space)


def counts_or_shipped(space: Workspace) -> tuple[Counts, bool]:
    """The counts to show, and whether they are the shipped ones since no type recurs in the project's."""
    own = recurrence_counts(space)
    return (own, False) if own.recurrence else (report.shipped().counts, True)


def _complete(space: Workspace, header: Header) -> Copy | None:
    """The document, if every ambiguous token in it has gold, and none of that was confirmed in bulk.

    Bulk labels are mostly the model's own cuts. The rest of such a document is no fair sample either.
    """
    copy = copy_of(space, header)
    tokens = np.flatnonzero(copy.table.ambiguous)
    verdicts = gold.verdicts(space.db, copy, tokens).values()
    decided = sum(each.state == "gold" and each.how != "bulk" for each in verdicts)
    return copy if 0 < decided == len(tokens) else None


@cached(LRUCache(8), key=_state, lock=threading.Lock())
def _accuracy(space: Workspace) -> Accuracy | None:
    selections, room = [], MOST_SCORED
    for header in gold.documents_with(space):
        if room > 0 and (copy := _complete(space, header)):
            selections.append((copy, np.flatnonzero(copy.table.ambiguous)[:room]))
            room -= len(selections[-1][1])
    if not selections:
        return None
    scored = Scored(space, selections, unadapted_scorer(space, "duck"))
    levels = ablation.levels_for(any(copy.header.date for copy, _ in selections))
    duck = scored.relatives.duck(levels)
    return accuracy(duck, scored.gold_choices, len(selections))


def accuracy_or_shipped(space: Workspace) -> tuple[Accuracy, bool]:
    """Accuracy by level on the fully labelled documents, and False; with none, the shipped and True."""
    with space.db.snapshot():
        own = _accuracy(space)
    return (own, False) if own else (report.shipped().accuracy, True)


def next_occurrence(copy: Copy, form: str, after: int) -> int | None:
    """The next token with this form, going round at the end of the document."""
    tokens = copy.table.occurrences(form_keys([form])).tolist()
    return min(tokens, key=lambda token: (token <= after, token), default=None)


def ladder_for(space: Workspace, copy: Copy, token: int) -> Ladder:
    """A token's context ladder. It is refused where the suggestion is hidden from this person."""
    if scorer_for(space, copy).hides_suggestion:
        raise Forbidden(
            Message("The machine's suggestions are hidden from you in this document, and so is its ladder.")
        )
    table, header = copy.table, copy.header
    paragraph = np.searchsorted(table.paragraph_first, token, "right")
    with space.db.snapshot():
        sizes = {
            "sentence": len(copy.sentence_of(token)),
            "paragraph": int(table.paragraph_first[paragraph] - table.paragraph_first[paragraph - 1]),
            "document": int(table.counts.sum()),
            **{level: counts.load(space, level, header.context(level)).size for level in counts.WIDE_LEVELS},
        }
        scored = Scored(space, [(copy, np.array([token]))], unadapted_scorer(space, "duck"))
        levels = ablation.levels_for(bool(header.date))
        duck = scored.relatives.duck(levels)
        form_counts = {level: scored.relatives.form_counts(level) for level in levels}
    return ladder(scored.word(0), duck, form_counts, sizes)
