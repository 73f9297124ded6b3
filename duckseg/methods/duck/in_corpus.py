"""DUCK over a corpus in memory."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.context.levels import NEARBY, Levels
from duckseg.methods.duck.duck import ROWS, Duck
from duckseg.util.arrays import Floats, Ints, take_rows
from duckseg.util.threads import in_threads

_BLOCK = 20_000


def duck_over(corpus: Corpus, tokens: Ints, levels: Levels) -> Duck:
    """DUCK's evidence at these levels, for some tokens of the corpus."""
    return Duck(corpus.batch(tokens), {level: corpus.witnesses(level, tokens) for level in levels})


def duck_scores(corpus: Corpus, tokens: Ints, levels: Levels, weights: Floats) -> Floats:
    """`duck_over(...).scores(weights)` for ascending tokens, in a fraction of the time and memory."""
    vocabulary = corpus.vocabulary
    by_form = weights[-1][vocabulary.prefix_slot] + weights[-1][vocabulary.suffix_slot]

    def scores_at(some_levels: Iterable[str], some: Ints) -> Floats:
        duck = duck_over(corpus, some, tuple(some_levels))
        terms = (each.scores(weights[ROWS.index(level)]) for level, each in duck.evidence.items())
        return sum(terms, np.zeros(duck.batch.first[-1]))

    # Blocks of whole documents fit the processor's cache.
    heads = np.flatnonzero(np.diff(corpus.first[corpus.document[tokens]] // _BLOCK)) + 1
    nearby = partial(scores_at, [level for level in levels if level in NEARBY])
    scores = np.concatenate(list(in_threads(nearby, np.split(tokens, heads))))
    examples, positions = wide_examples(corpus, tokens)
    scores += scores_at((level for level in levels if level not in NEARBY), examples)[positions]
    scores += by_form[corpus.batch(tokens).candidate]
    return scores


def wide_examples(corpus: Corpus, tokens: Ints) -> tuple[Ints, Ints]:
    """Picks the tokens that must be scored at the levels wider than a document.

    Beyond the document, tokens of one form, category and period have the same witnesses.

    Returns one token of each such kind, and where each candidate of `tokens` is among theirs.
    """
    category, period = (corpus.contexts(level)[tokens].astype(np.int64) for level in ("category", "period"))
    kinds = (category * (period.max(initial=0) + 1) + period) * len(corpus.vocabulary) + corpus.form[tokens]
    _, examples, kind = np.unique(kinds, return_index=True, return_inverse=True)
    return tokens[examples], take_rows(corpus.batch(tokens[examples]).first, kind)[0]
