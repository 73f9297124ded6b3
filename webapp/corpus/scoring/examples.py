"""Gathers what a project learns from: its gold, and how its suggestions have fared."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from duckseg.text.document import Cuts
from duckseg.util.arrays import Floats, Ints
from webapp.corpus.learned import gold
from webapp.corpus.scoring.witnesses import Selection
from webapp.corpus.storage import log
from webapp.corpus.storage.packing import positions_in
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy, copy_of

_MOST_GOLD = 25_000
_MOST_ANSWERS = 3000
_BY_HAND = ("adjudicated", "single", "group")
# Policies, set by hand from trials on the dev files.
_ANCHORS = 500
_ANCHOR_IMPORTANCE = 30, 10
"""Of all anchors together, in familiar text and in unfamiliar text."""
_PER_CORRECTION = 5
"""A reader who mends an error has passed over right tokens, so the anchors count this much more for each."""
_CORRELATION = 0.75
"""n tokens of one word in one document count as n to this power."""


class Answer(NamedTuple):
    """What a person said to a suggestion that was put to them, before anything was learnt from it."""

    token: int
    entry: int
    doubt: float
    is_wrong: bool
    guess: Cuts


class Examples:
    """Gold tokens, and as anchors a sample of the undecided ones beside them, by place in `selections`."""

    def __init__(self, space: Workspace) -> None:
        copies = [copy_of(space, header) for header in reversed(gold.documents_with(space))]
        verdicts = {copy: gold.verdicts(space.db, copy) for copy in copies}
        self.answers = _answers(space, verdicts)
        self.selections: list[Selection] = []
        self.gold: dict[int, Cuts | None] = {}
        chosen, importance, corrections = _chosen(verdicts), [np.zeros(0)], _corrections(space)
        anchors, _ = undecided_sample({copy: verdicts[copy] for copy in chosen}, _ANCHORS)
        self.unfamiliarity = sum(copy.table.unfamiliarity * len(own) for copy, own in chosen.items()) / max(
            1, sum(map(len, chosen.values()))
        )
        each_anchor = (
            np.interp(self.unfamiliarity, (0, 1), _ANCHOR_IMPORTANCE) + _PER_CORRECTION * corrections
        ) / max(_ANCHORS / 2, sum(map(len, anchors.values())))
        first = 0
        for copy, labelled in chosen.items():
            tokens = np.union1d(labelled, anchors[copy])
            at = np.searchsorted(tokens, labelled)
            cuts = (verdicts[copy][token].cuts for token in labelled)
            self.gold |= zip((first + at).tolist(), cuts, strict=True)
            importance.append(np.full(len(tokens), each_anchor))
            importance[-1][at] = group_sizes(copy.table.type[labelled]) ** (_CORRELATION - 1)
            self.selections.append((copy, tokens))
            first += len(tokens)
        self.importance: Floats = np.concatenate(importance)


def group_sizes(groups: Ints) -> Ints:
    """For each token, how many are in its group."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return sizes[group]


def _chosen(verdicts: dict[Copy, dict[int, gold.Verdict]]) -> dict[Copy, list[int]]:
    """As much gold as one quick fit takes: all that was decided by hand, and an even share of the rest."""
    by_kind: dict[bool, list[tuple[Copy, int]]] = {True: [], False: []}
    for copy, own in verdicts.items():
        needs_choice = copy.table.needs_choice
        for token, verdict in own.items():
            if verdict.state == "gold" and needs_choice[token]:
                by_kind[verdict.how in _BY_HAND].append((copy, token))
    by_hand, rest = by_kind[True][:_MOST_GOLD], by_kind[False]
    room = min(_MOST_GOLD - len(by_hand), len(rest))
    chosen = defaultdict(list)
    for copy, token in (*by_hand, *(rest[index * len(rest) // room] for index in range(room))):
        chosen[copy].append(token)
    return chosen


def undecided_sample(
    verdicts: dict[Copy, dict[int, gold.Verdict]], most: int
) -> tuple[dict[Copy, Ints], int]:
    """An even sample of these copies' undecided ambiguous tokens, and how many tokens each stands for."""
    undecided = {copy: _undecided(copy, own) for copy, own in verdicts.items()}
    stride = sum(map(len, undecided.values())) // most + 1
    return {copy: tokens[copy.id % stride :: stride] for copy, tokens in undecided.items()}, stride


def _undecided(copy: Copy, verdicts: dict[int, gold.Verdict]) -> Ints:
    is_open = copy.table.ambiguous.copy()
    is_open[list(verdicts)] = False
    return np.flatnonzero(is_open)


def _corrections(space: Workspace) -> int:
    """Decisions that overruled a suggestion which the queue had not asked about."""
    count: int = space.db.value(
        "SELECT count(*) FROM standing WHERE project = ? AND kind = 'choice' AND how IN ('single', 'group')"
        " AND json_extract(body, '$.asked') IS NULL"
        " AND json_extract(body, '$.tokens[0][2]') != json_extract(body, '$.tokens[0][3]')"
        " AND EXISTS (SELECT 1 FROM gold WHERE gold.document = standing.document)",
        space.project,
    )
    return count


def _answers(space: Workspace, verdicts: dict[Copy, dict[int, gold.Verdict]]) -> dict[Copy, list[Answer]]:
    """To the queue and in sweeps. Each suggestion is judged by the gold as it stands."""
    copies, found = {copy.id: copy for copy in verdicts}, defaultdict[Copy, dict[int, Answer]](dict)
    for entry in log.select(
        space.db,
        "standing WHERE project = ? AND kind = 'choice' AND how != 'imported'"
        " AND document NOT IN (SELECT document FROM old_versions)"
        " AND (how = 'sweep' OR json_extract(body, '$.asked')) ORDER BY id DESC LIMIT ?",
        *(space.project, _MOST_ANSWERS),
    ):
        if copy := copies.get(entry.document):
            # Older entries come later and win: only a first suggestion was made without the answer.
            found[copy] |= {answer.token: answer for answer in _judged(copy, entry, verdicts[copy])}
    return {copy: sorted(own.values()) for copy, own in found.items() if own}


def _judged(copy: Copy, entry: log.Entry, verdicts: dict[int, gold.Verdict]) -> Iterator[Answer]:
    choices = entry.choices
    tokens = positions_in(copy.table.tokens.starts, np.array([said.start for said in choices], np.int32))
    for token, said in zip(tokens.tolist(), choices, strict=True):
        verdict = verdicts.get(token)
        if verdict and verdict.cuts is not None and copy.table.needs_choice[token]:
            yield Answer(token, entry.id, 1 - said.sureness, said.guess != verdict.cuts, said.guess or ())
