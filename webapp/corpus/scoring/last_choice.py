"""A person's last choice, and how the project's odds for it differ from those that it started with."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from duckseg.text.document import Cuts, pieces_of
from webapp.corpus.scoring.scored import Scored
from webapp.corpus.scoring.scorers import Scorer, live_scorer, unadapted_scorer
from webapp.corpus.storage import log
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy, open_copy


class LastChoice(NamedTuple):
    document: int
    title: str
    start: int
    pieces: list[str]
    at_first: float | None
    """Its probability under the model that the project started with, or None if that did not offer it."""
    now: float | None


def of(space: Workspace) -> LastChoice | None:
    """None if the person's last action was no choice, or was blind and so taught nothing.

    Of a choice for several tokens, it gives the one that surprised the model most.
    """
    entries = log.latest_by_hand(space, "standing", None)
    if not entries or not entries[0].choices:
        return None
    copy = open_copy(space, entries[0].document)
    said = min(entries[0].choices, key=lambda each: (each.cuts == each.guess, each.sureness))
    token = copy.token_near(said.start)
    if copy.header.blind or copy.spans(np.array([token])) != [(said.start, said.end)]:
        return None
    scorers = unadapted_scorer(space, space.settings.method), replace(live_scorer(space), counts_votes=False)
    at_first, now = (_probability(space, copy, token, said.cuts, scorer) for scorer in scorers)
    pieces = list(pieces_of(copy.text[said.start : said.end], said.cuts))
    return LastChoice(copy.id, copy.header.title, said.start, pieces, at_first, now)


def _probability(space: Workspace, copy: Copy, token: int, cuts: Cuts, scorer: Scorer) -> float | None:
    return dict(Scored(space, [(copy, np.array([token]))], scorer).ranked([0])).get(cuts)
