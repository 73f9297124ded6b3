"""Joins the encoder with the modern ranker: fits their blend, and has it label raw text for the student."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.model import Ranker
from duckseg.methods.ranker.scoring import prior
from duckseg.methods.ranker.vowels import has_points
from duckseg.methods.thorough.adapter import BlendWeights
from duckseg.methods.thorough.blend import Ask, blended, doubtful, reread
from duckseg.methods.thorough.passages import passages
from duckseg.training.homographs import Homographs
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.pipeline import Distilled, Report
from duckseg.util.arrays import Floats, Ints, firsts, ranges, take_rows

DISTILLED_TOKENS = 35_000
_IN_DOUBT = 0.97
_MOST_OF_A_FORM = 25
"""So that a few common words, whose doubt is one of convention, do not take all of the encoder's time."""


def fit_blend(ranker: Ranker, ask: Ask, labelled: Sequence[Gold | Homographs]) -> BlendWeights:
    """The weights with the best Brier score on the dev tokens, which neither side may have learnt from."""
    columns = []
    for each in labelled:
        corpus, (first, scores) = each.corpus, _prior_of(ranker, each.corpus)
        tokens = np.intersect1d(doubtful(scores, first), np.flatnonzero(each.is_dev & (each.choices >= 0)))
        rows, sizes = take_rows(first, tokens)
        columns.append((scores[rows], ask(list(passages(corpus, tokens))), sizes, each.choices[tokens]))
    ours, theirs, sizes, choices = map(np.concatenate, zip(*columns, strict=True))
    first = firsts(sizes)
    truth = np.bincount(first[:-1] + choices, minlength=first[-1])

    def brier(weights: Floats) -> float:
        return float(((np.exp(blended(ours, theirs, first, BlendWeights(*weights))) - truth) ** 2).sum())

    return BlendWeights(*minimize(brier, [0.5, 0.5], method="Nelder-Mead").x.round(2).tolist())


def distil(ranker: Ranker, raw: Corpus, ask: Ask, weights: BlendWeights, report: Report) -> Distilled:
    """The blend's answers for some of the raw tokens that the ranker doubts."""
    first, scores = _prior_of(ranker, raw)
    tokens = np.random.default_rng(0).permutation(doubtful(scores, first, _IN_DOUBT))
    # The encoder knows neither points nor the spelling that goes with them.
    tokens = tokens[~np.array([bool(has_points(each.text)) for each in raw.documents])[raw.document[tokens]]]
    tokens = tokens[np.argsort(raw.form[tokens], kind="stable")]
    _, starts, counts = np.unique(raw.form[tokens], return_index=True, return_counts=True)
    tokens = np.random.default_rng(0).permutation(tokens[ranges(starts, np.minimum(counts, _MOST_OF_A_FORM))])
    tokens = np.sort(tokens[:DISTILLED_TOKENS])

    def on_progress(done: int, total: int) -> None:
        report(f"Asking the encoder about the raw text: {100 * done // total}%")

    answers = reread(raw, tokens, scores[take_rows(first, tokens)[0]], ask, weights, on_progress)
    return Distilled(tokens, np.exp(answers))


def _prior_of(ranker: Ranker, corpus: Corpus) -> tuple[Ints, Floats]:
    return firsts(corpus.vocabulary.sizes[corpus.form]), prior(ranker, corpus)
