"""DUCK over a corpus in memory."""

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.context.corpus import Corpus
from duckseg.context.levels import NEARBY, Levels
from duckseg.context.witnesses import Evidence
from duckseg.methods.duck.duck import ROWS, Duck
from duckseg.util.arrays import Floats, Ints, take_rows
from duckseg.util.threads import in_threads

_BLOCK = 20_000


def duck_over(corpus: Corpus, tokens: Ints, levels: Levels) -> Duck:
    return Duck(corpus.batch(tokens), {level: corpus.witnesses(level, tokens) for level in levels})


def duck_scores(corpus: Corpus, tokens: Ints, levels: Levels, weights: Floats) -> Floats:
    """`duck_over(...).scores(weights)` for ascending tokens, in a fraction of the time and memory."""
    vocabulary = corpus.vocabulary
    by_form = weights[-1][vocabulary.prefix_slot] + weights[-1][vocabulary.suffix_slot]
    batch = corpus.batch(tokens)

    def evidence(level: str, some: Batch, tokens: Ints) -> Floats:
        return Evidence(some, corpus.witnesses(level, tokens)).scores(weights[ROWS.index(level)])

    def nearby(some: Ints) -> Floats:
        block = corpus.batch(some)
        found = (evidence(level, block, some) for level in levels if level in NEARBY)
        return sum(found, by_form[block.candidate])

    # Blocks of whole documents fit the processor's cache.
    heads = np.flatnonzero(np.diff(corpus.first[corpus.document[tokens]] // _BLOCK)) + 1
    scores = np.concatenate(list(in_threads(nearby, np.split(tokens, heads))))
    if wide := [level for level in levels if level not in NEARBY]:
        # Tokens of one form, category and period score alike at these levels, so one stands for them all.
        category, period = (
            corpus.contexts(level)[tokens].astype(np.int64) for level in ("category", "period")
        )
        kinds = (category * (period.max(initial=0) + 1) + period) * len(vocabulary) + batch.form
        _, examples, kind = np.unique(kinds, return_index=True, return_inverse=True)
        few = corpus.batch(tokens[examples])
        total = np.sum([evidence(level, few, tokens[examples]) for level in wide], axis=0)
        scores += total[take_rows(few.first, kind)[0]]
    return scores
