"""The evidence behind one token's candidates."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from duckseg.text.document import pieces_of
from webapp.corpus.scoring.scored import Scored, score
from webapp.corpus.storage.packing import positions_in
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import lexicon
from webapp.corpus.text.copies import Copy

_MOST_WORDS = 4


@dataclass(frozen=True)
class Support:
    """What speaks for one candidate."""

    pieces: list[str]
    duck: float
    """DUCK's own probability."""
    in_document: list[tuple[str, int]]
    """Its witnesses in this document, commonest first, with their counts."""
    beyond: dict[str, list[str]]
    """By wider level, the witnesses that add most to its score and that no narrower level showed."""


def explain(space: Workspace, copy: Copy, token: int) -> list[Support]:
    """Best candidate first."""
    scored = score(space, copy, [token])
    options, word = scored.options(0), scored.word(0)
    if len(options) == 1 or scored.model.hides_suggestion:
        return []
    duck = scored.duck.probabilities(scored.model.weights)
    supports = []
    for cuts, _ in scored.ranked([0]):
        candidate = options.index(cuts)
        near = _in_document(scored, copy, candidate)
        beyond = _beyond(scored, candidate, {form for form, _ in near})
        supports.append(Support(pieces_of(word, cuts), float(duck[candidate]), near, beyond))
    return supports


def _in_document(scored: Scored, copy: Copy, candidate: int) -> list[tuple[str, int]]:
    vocabulary, table = scored.batch.vocabulary, copy.table
    readings = (vocabulary.host_reading[candidate], vocabulary.stem_reading[candidate])
    forms = np.unique(np.concatenate([scored.relatives.sharing(vocabulary.cells[each]) for each in readings]))
    types = positions_in(table.forms, forms)
    types = types[(types >= 0) & (table.counts[types] > 0)]
    letters = lexicon.letters(scored.space, table.forms[types])
    found = [
        (letters[form], count)
        for form, count in zip(table.forms[types].tolist(), table.counts[types].tolist(), strict=True)
        if form in letters
    ]
    return sorted(found, key=lambda pair: -pair[1])


def _beyond(scored: Scored, candidate: int, seen: set[str]) -> dict[str, list[str]]:
    witnesses = sorted(
        scored.duck.explain(candidate, scored.model.weights), key=lambda witness: -witness.term
    )
    found: dict[str, list[str]] = defaultdict(list)
    header = scored.copy(0).header
    # Undated documents share a period, and uncategorised ones a category, but nobody thinks of them so.
    for level in (
        *(level for level in ("category", "period") if header.context(level)),
        "corpus",
        "language",
    ):
        for witness in witnesses:
            if (
                witness.level == level
                and witness.term > 0
                and witness.form not in seen
                and len(found[level]) < _MOST_WORDS
            ):
                seen.add(witness.form)
                found[level].append(witness.form)
    return dict(found)
