"""Fits the reranker's weights: a conditional log-linear model with a Gaussian prior on each weight."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.methods.best import features, opinions
from duckseg.methods.best.features import PRIOR_FEATURES, WITNESS_FEATURES, Indicators
from duckseg.methods.best.reranker import Reranker
from duckseg.methods.best.scoring import Inputs, scores_without_witnesses
from duckseg.util.arrays import Floats, Ints, Keys, Mask, softmax, sums

# Policies, set by hand from trials on the dev files: how far each kind of weight is expected to move.
_OF_ONE_WORD = {"reading": 2.5, "pointed_reading": 2.5}
_OF_CONSTRUCTIONS = {
    "infinitive": 5.0,
    "frozen_expression": 3.5,
    "suffixed_preposition": 5.0,
    "other_suffix": 5.0,
}
_OF_OPINIONS = {
    "opinion": 0.7,
    "one_opinion": 0.7,
    **dict.fromkeys(("opinion_on_prefix", "opinion_on_suffix"), 0.5),
    **dict.fromkeys(("one_opinion_on_prefix", "one_opinion_on_suffix"), 0.5),
}
_GENERAL = {
    "prior": 0.3,
    "learnt_affix": 2.0,
    "duck": 0.3,
    "host_witnesses": 0.5,
    "stem_witnesses": 0.5,
    "bare_stem": 0.5,
    "learnt_host_frequency": 0.5,
    **dict.fromkeys(("suffix", "stem_length", "prefix_and_letter"), 1.5),
    **dict.fromkeys(("stem", "prefix_and_stem", "stem_consonants"), 1.5),
    **dict.fromkeys(("host_start3", "ending", "stem_pattern", "pointed_stem"), 1.2),
    **dict.fromkeys(("prefix", "last_prefix", "suffix_after_prefix", "stem_end1"), 1.0),
    **dict.fromkeys(("host_start_and_ending", "word_after_and_suffix"), 1.0),
    **dict.fromkeys(("prefix_and_letters", "host_start2", "host"), 0.7),
    **dict.fromkeys(("word_before_and_suffix", "letter_after_and_suffix"), 0.7),
    **dict.fromkeys(("stem_end2", "letter_and_suffix", "letter_before_and_suffix"), 0.5),
    **dict.fromkeys(("word_before_and_prefix", "word_after_and_prefix"), 0.4),
    **dict.fromkeys(("vowels_at_prefix", "vowels_at_suffix", "first_vowel"), 2.0),
}
_SURPRISE_TO_GENERALISE = 30
"""A policy: at this `_excess_surprise`, general weights have half the variance that they end with."""
_PER_UNFAMILIAR_FORM = 0.5
"""A policy: in unfamiliar text the model is unsure, so even answers that it half expected teach it."""
_MOST_SURPRISE = 6
"""A policy: one word, which may be a slip, counts for no more."""
_NEGLIGIBLE = 0.01
_NUMERIC = (*PRIOR_FEATURES, *WITNESS_FEATURES)


def fit(
    start: Reranker,
    inputs: Inputs,
    choices: Ints,
    importance: Floats,
    deviations: Mapping[str, float] | None = None,
    unfamiliarity: float = 0.0,
) -> Reranker:
    """The reranker that best explains the choices, held towards `start`.

    Each token counts by its `importance`. One whose choice is -1 is an *anchor*: it asks that the
    probabilities of `start` stay as they are. `deviations` names the only weights that may move, and how far.
    """
    from scipy import sparse  # Slow to import, and scoring never needs it.

    batch, tokens = inputs.batch, np.arange(len(inputs.batch))
    witnesses = np.vstack(
        [features.duck_feature(inputs.duck_scores(tokens), batch.first), inputs.count_features(tokens)]
    )
    scores = scores_without_witnesses(start, inputs) + start.numeric_weights(WITNESS_FEATURES) @ witnesses
    is_gold = choices >= 0
    targets = softmax(scores, batch.first) * ~is_gold[batch.token]
    targets[(batch.first[:-1] + choices)[is_gold]] = 1
    if deviations is None:
        # A model that errs no more than it expects to has nothing general to learn, and would only fit noise.
        surprise = _excess_surprise(batch, softmax(scores, batch.first), choices)
        surprise += _PER_UNFAMILIAR_FORM * unfamiliarity * len(np.unique(batch.form[is_gold]))
        trust = np.sqrt(surprise / (surprise + _SURPRISE_TO_GENERALISE))
        deviations = {name: trust * each for name, each in _GENERAL.items()}
        deviations |= _OF_ONE_WORD | _OF_CONSTRUCTIONS | _OF_OPINIONS

    numeric = np.vstack([features.prior_features(batch, inputs.prior), witnesses])
    keys, kinds, indicators = _indicator_matrix(*_indicators(inputs), is_gold[batch.token])
    if len(inputs.opinions.candidate):
        more = _indicator_matrix(*opinions.indicators(batch, inputs.opinions), is_gold[batch.token])
        keys, kinds, indicators = (
            np.append(keys, more[0]),
            kinds + more[1],
            sparse.hstack([indicators, more[2]]),
        )
    design = sparse.hstack([sparse.csr_array(numeric.T), indicators], "csr")
    # Only differences between a token's candidates matter, and taking them drops what all of them share.
    design = design - design[batch.first[:-1][batch.token]]
    spread = np.array([deviations.get(name, 0.0) for name in (*_NUMERIC, *kinds)])
    moves = _posterior_mode(design, spread, scores, targets, importance[batch.token], batch.first)
    by_name, by_key = np.split(moves, [len(_NUMERIC)])
    kept = np.abs(by_key) > _NEGLIGIBLE
    changes = {name: move for name, move in zip(_NUMERIC, by_name.tolist(), strict=True) if move}
    return start.moved_by(changes, keys[kept], by_key[kept])


def _excess_surprise(batch: Batch, probabilities: Floats, choices: Ints) -> float:
    """In nats, by how much the choices' log loss exceeds what the model expected. A form counts once."""
    gold, logs = np.flatnonzero(choices >= 0), np.log(probabilities + 1e-300)
    expected = sums(batch.token, -probabilities * logs)[gold]
    found = np.minimum(-logs[batch.first[gold] + choices[gold]], _MOST_SURPRISE)
    return max(0.0, float(((found - expected) / np.bincount(batch.form[gold])[batch.form[gold]]).sum()))


def _indicators(inputs: Inputs) -> tuple[list[str], Keys, Ints]:
    """Those of the words and their neighbours, in the shape of `opinions.indicators`."""
    indicators = Indicators(inputs.batch, inputs.words, inputs.prior)
    (word_names, of_words), (token_names, of_tokens) = indicators.of_words, indicators.of_tokens
    all_keys = np.vstack([of_words[:, indicators.rows], of_tokens])
    return [*word_names, *token_names], all_keys, np.arange(all_keys.shape[1])


def _indicator_matrix(
    names: list[str], all_keys: Keys, candidates: Ints, is_gold: Mask
) -> tuple[Keys, list[str], Any]:
    """The keys that gold tokens have, the name of each, and a sparse row for each candidate."""
    from scipy import sparse

    of_gold = all_keys[:, is_gold[candidates]]
    keys, example = np.unique(of_gold, return_index=True)
    if not len(keys):
        return keys, [], sparse.csr_array((len(is_gold), 0))
    columns = np.minimum(np.searchsorted(keys, all_keys), len(keys) - 1)
    kinds, at = np.nonzero((keys[columns] == all_keys) & (all_keys != 0))
    cells = candidates[at], columns[kinds, at]
    matrix = sparse.csr_array((np.ones(len(at)), cells), (len(is_gold), len(keys)))
    return keys, [names[kind] for kind in (example // of_gold.shape[1]).tolist()], matrix


def _posterior_mode(
    design: Any, spread: Floats, scores: Floats, targets: Floats, importance: Floats, first: Ints
) -> Floats:
    from scipy.optimize import minimize

    # Common features are thousands of times more curved than rare ones; unscaled, the search crawls.
    scale = 1 / np.sqrt(1 + spread**2 * (design.power(2).T @ (0.02 * importance)))
    step, transposed = spread * scale, design.T.tocsr()

    def loss(point: Floats) -> tuple[float, Floats]:
        moves, found = point * scale, softmax(scores + design @ (point * step), first)
        gradient = moves * scale + step * (transposed @ (importance * (found - targets)))
        return moves @ moves / 2 - (importance * targets) @ np.log(found + 1e-300), gradient

    options = {"maxiter": 150, "ftol": 1e-6}
    moves: Floats = step * minimize(loss, np.zeros(len(step)), jac=True, method="L-BFGS-B", options=options).x
    return moves
