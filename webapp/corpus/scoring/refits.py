"""Refits that take seconds, and so run as jobs. Each returns what to tell the user."""

import random

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.messages import Message
from duckseg.methods.duck import duck
from duckseg.methods.duck.self_training import self_trained_weights
from duckseg.util.arrays import Floats, Ints
from webapp.corpus.learned import gold, weights
from webapp.corpus.scoring.examples import undecided_sample
from webapp.corpus.scoring.scored import Scored
from webapp.corpus.scoring.scorers import unadapted_scorer
from webapp.corpus.storage import jobs, log
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.copies import Copy, copy_of

_MOST_GOLD = 60_000
_MOST_ANCHORS = 10_000
_ANCHOR_IMPORTANCE = 3.0
"""A policy, set on the dev files: how much an undecided token counts against a gold one."""
_MOST_TEXT = 500_000


def _gold_to_fit(space: Workspace) -> tuple[dict[Copy, Ints], dict[Copy, dict[int, gold.Verdict]]]:
    """The project's ambiguous gold tokens, newest documents first, and all the verdicts of their copies."""
    chosen: dict[Copy, Ints] = {}
    verdicts, room = {}, _MOST_GOLD
    for header in reversed(gold.documents_with(space)):
        copy = copy_of(space, header)
        own = gold.verdicts(space.db, copy)
        tokens = np.array([token for token, verdict in own.items() if verdict.state == "gold"], np.int64)
        tokens = tokens[copy.table.ambiguous[tokens]][:room]
        if len(tokens):
            chosen[copy], verdicts[copy] = tokens, own
            room -= len(tokens)
        if not room:
            break
    return chosen, verdicts


def _fitted_weights(space: Workspace, start: Floats) -> tuple[Floats, int]:
    """With the number of gold tokens that they were fitted on.

    The queue asks about hard tokens, so a fit to its gold alone would spoil the easy ones. The undecided
    tokens of the same documents therefore count too, each with the probabilities that `start` gives it.
    """
    chosen, verdicts = _gold_to_fit(space)
    if not chosen:
        return start, 0
    anchors, stride = undecided_sample(verdicts, _MOST_ANCHORS)
    selections = [(copy, np.union1d(tokens, anchors[copy])) for copy, tokens in chosen.items()]
    scored = Scored(space, selections, unadapted_scorer(space, "duck"))
    is_anchor = np.concatenate([np.isin(tokens, anchors[copy]) for copy, tokens in selections])
    targets = scored.duck.probabilities(start) * (stride * _ANCHOR_IMPORTANCE * is_anchor)[scored.batch.token]
    targets[(scored.batch.first[:-1] + scored.gold_choices)[scored.gold_choices >= 0]] = 1
    return duck.fit_targets(scored.duck, targets, start), sum(map(len, chosen.values()))


def refit_weights(space: Workspace) -> str:
    """Fits on the project's gold, held towards the shipped weights where the gold says little."""
    start, last = space.model.duck.weights(space.affixes, space.levels), weights.last_checkpoint(space)
    with space.db.snapshot():
        head, (fitted, tokens) = log.head(space.db), _fitted_weights(space, start)
    if not tokens and last.kind != "refit":
        return Message("There is no gold to fit on yet.")
    if not _adopt(space, last, "refit" if tokens else "shipped", fitted, head):
        return Message("The weights were set anew while this refit ran, so it changed nothing.")
    for undone in space.db.column(
        "SELECT undoes FROM log WHERE project = ? AND id > ? AND kind = 'undo'", space.project, head
    ):
        weights.refit_if_absorbed(space, undone)
    return Message("Refitted on {tokens:,} ambiguous gold tokens.", tokens=tokens)


def self_train(space: Workspace) -> str:
    headers, last = documents.live(space), weights.last_checkpoint(space)
    if not headers or space.settings.method != "self-trained":
        return Message("There is nothing to self-train on.")
    random.Random(0).shuffle(headers)
    copies, size = [], 0
    for header in headers:
        if size < _MOST_TEXT:
            copies.append(copy_of(space, header))
            size += len(copies[-1])
    sources = [documents.source_of(space.db, copy.header) for copy in copies]
    corpus = Corpus(sources, space.affixes, [copy.table.tokens for copy in copies])
    _adopt(space, last, "self-trained", self_trained_weights(corpus, space.levels), last.entry)
    return Message("Self-trained on {size:,} tokens.", size=size)


def _adopt(space: Workspace, last: weights.Checkpoint, kind: str, fitted: Floats, entry: int) -> bool:
    """Not if a reset, or a change of levels or affixes, has made another checkpoint since `last`."""
    with space.db.write():
        now = space.reopened()
        if weights.last_checkpoint(space) != last or (now.edition, now.levels) != (
            space.edition,
            space.levels,
        ):
            return False
        weights.checkpoint(space, kind, fitted, entry)
        jobs.enqueue_once(space, "rescore")
    return True
