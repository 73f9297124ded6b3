"""Refits that take seconds, and so run as jobs. Each returns what to tell the user."""

import random

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.methods.duck import duck
from duckseg.methods.duck.self_training import self_trained_weights
from duckseg.util.arrays import Floats
from webapp.corpus.learned import gold, weights
from webapp.corpus.scoring.scored import Scored
from webapp.corpus.scoring.scorers import unadapted_scorer
from webapp.corpus.storage import jobs, log
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.copies import copy_of

_MOST_GOLD = 60_000
_MOST_TEXT = 500_000


def scored_gold(space: Workspace, most: int = _MOST_GOLD) -> Scored | None:
    """The project's ambiguous gold tokens, newest documents first."""
    selections = []
    for header in reversed(gold.documents_with(space)):
        copy = copy_of(space, header)
        verdicts = gold.verdicts(space.db, copy)
        tokens = np.array([token for token, verdict in verdicts.items() if verdict.state == "gold"], np.int64)
        tokens = tokens[copy.table.ambiguous[tokens]][:most]
        if len(tokens):
            selections.append((copy, tokens))
            most -= len(tokens)
        if not most:
            break
    return Scored(space, selections, unadapted_scorer(space, "duck")) if selections else None


def refit_weights(space: Workspace) -> str:
    """Fits on the project's gold, held towards the shipped weights where the gold says little."""
    start, last = space.model.duck.weights(space.affixes, space.levels), weights.last_checkpoint(space)
    with space.db.snapshot():
        head, scored = log.head(space.db), scored_gold(space)
        fitted = start if scored is None else duck.fit(scored.duck, scored.gold_choices, start)
    if scored is None and last.kind != "refit":
        return "There is no gold to fit on yet."
    if not _adopt(space, last, "shipped" if scored is None else "refit", fitted, head):
        return "The weights were reset meanwhile, so the refit was dropped."
    for undone in space.db.column(
        "SELECT undoes FROM log WHERE project = ? AND id > ? AND kind = 'undo'", space.project, head
    ):
        weights.refit_if_absorbed(space, undone)
    return f"Refitted on {len(scored or ()):,} ambiguous gold tokens."


def self_train(space: Workspace) -> str:
    headers, last = documents.live(space), weights.last_checkpoint(space)
    if not headers or space.settings.method != "self-trained":
        return "There is nothing to self-train on."
    random.Random(0).shuffle(headers)
    copies, size = [], 0
    for header in headers:
        if size < _MOST_TEXT:
            copies.append(copy_of(space, header))
            size += len(copies[-1])
    sources = [documents.source_of(space.db, copy.header) for copy in copies]
    corpus = Corpus(sources, space.affixes, [copy.table.tokens for copy in copies])
    _adopt(space, last, "self-trained", self_trained_weights(corpus, space.levels), last.entry)
    return f"Self-trained on {size:,} tokens."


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
