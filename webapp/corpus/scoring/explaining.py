"""The evidence behind one token's candidates."""

from dataclasses import dataclass

import numpy as np

from duckseg.methods.duck.explanation import Witness, find_witnesses
from duckseg.text.document import pieces_of
from duckseg.util.arrays import softmax
from webapp.corpus.scoring.scored import Scored, score
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy

_MOST_WORDS = 4


@dataclass(frozen=True)
class Support:
    """What speaks for one candidate."""

    pieces: list[str]
    origin: str
    """Why it is offered: `listed`, `variety` or `learnt` affixes, a `lost space`, a `file`, or `given`."""
    duck: float | None
    """DUCK's own probability, if it has a choice: it knows only the listed candidates."""
    in_document: list[Witness]
    """Its witnesses in this document, commonest first."""
    beyond: dict[str, list[str]]
    """By wider level, the witnesses that add most to its score and that no narrower level showed."""


def explain(space: Workspace, copy: Copy, token: int) -> list[Support]:
    """Best candidate first."""
    scored = score(space, copy, [token])
    options, word = scored.options(0), scored.word(0)
    if len(options) == 1 or scored.scorer.hides_suggestion:
        return []
    weights = scored.scorer.weights
    # Undated documents share a period, and uncategorised ones a category, but nobody thinks of them so.
    named = [level for level in ("category", "period") if copy.header.context(level)]
    wider = [level for level in (*named, "corpus", "language") if level in scored.duck.evidence]
    witnesses = {
        level: find_witnesses(scored.duck, 0, level, scored.relatives.form_counts(level), weights)
        for level in ("document", *wider)
    }
    origins = _origins(scored)
    listed = origins.count("listed")
    scores = scored.duck.scores(weights)[:listed]
    duck = dict(enumerate(softmax(scores, np.array([0, listed])).tolist())) if listed > 1 else {}
    supports = []
    for cuts, _ in scored.ranked([0]):
        candidate = options.index(cuts)
        near = witnesses["document"][candidate]
        beyond = _beyond({level: witnesses[level][candidate] for level in wider}, near)
        supports.append(Support(pieces_of(word, cuts), origins[candidate], duck.get(candidate), near, beyond))
    return supports


def _origins(scored: Scored) -> list[str]:
    """For each candidate of the one token. The listed ones come first."""
    vocabulary, key = scored.batch.vocabulary, int(scored.form_keys[0])
    form, pattern = vocabulary.forms[0], vocabulary.patterns[0]
    listed = len(pattern.cuts) - len(pattern.unlisted)
    given = {*scored.scorer.adaptation.reranker.cuts.get(form, ()), *scored.form_votes[0].get(key, ())}
    lost_space, _ = scored.copy(0).table.lost_spaces.get(key, (None, 0))
    origins = (
        {each.cuts[0]: "file" for each in scored.files}
        | {lost_space: "lost space"}
        | dict.fromkeys(given, "given")
    )
    older = pattern.unlisted.count(0)
    rest = [origins.get(cuts, "learnt") for cuts in pattern.cuts[listed + older :]]
    return ["listed"] * listed + ["variety"] * older + rest


def _beyond(by_level: dict[str, list[Witness]], near: list[Witness]) -> dict[str, list[str]]:
    seen = {witness.form for witness in near}
    found = {}
    for level, witnesses in by_level.items():
        strongest = sorted(witnesses, key=lambda witness: -witness.term)
        if forms := [each.form for each in strongest if each.term > 0 and each.form not in seen][
            :_MOST_WORDS
        ]:
            found[level] = forms
            seen.update(forms)
    return found
