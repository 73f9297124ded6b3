"""Cross-validates the modern ranker's network on the training and dev gold, without distillation.

    python -m tests.bench.folds [--short]

Each fold trains from nothing, raw text included. `--short` stops after two rounds, in a third of the time.
"""

import sys
from functools import partial

import numpy as np

from duckseg.evaluation.report import SURE
from duckseg.model import shipped_model
from duckseg.training.best import training_data
from duckseg.training.ranker.pipeline import SelfTraining, inverse_temperature
from duckseg.training.sources import sources_in
from duckseg.util.arrays import argmax, softmax
from tests.bench.common import DATA, print_table
from tests.bench.segment import documents

FOLDS = 3
TREEBANKS = ("knesset", "wiki")


def held_out(data, rounds, **options):
    """Every ambiguous gold token, and its probabilities from a network that never saw its fold."""
    tokens, probabilities = [], []
    for fold in range(FOLDS):
        is_known = data.gold.part % FOLDS != fold
        training = SelfTraining(
            data, is_known, partial(print, f"Fold {fold + 1}:", file=sys.stderr), **options
        )
        training.run(rounds)
        tokens.append(data.gold_tokens(~is_known))
        probabilities.append(training.gold.predict(training.teacher, tokens[-1]))
    return np.concatenate(tokens), np.concatenate(probabilities)


def rows(gold, tokens, probabilities):
    """Gold outside the candidates counts as an error, and a token with one candidate as a sure answer."""
    first = gold.corpus.batch(tokens).first
    scores = inverse_temperature(gold, tokens, probabilities) * np.log(probabilities + 1e-30)
    is_wrong, is_sure = gold.choices < 0, np.ones(len(gold.choices), bool)
    is_wrong[tokens] = argmax(scores, first) != gold.choices[tokens]
    is_sure[tokens] = np.maximum.reduceat(softmax(scores, first), first[:-1]) >= SURE
    for number, name in enumerate(TREEBANKS):
        own = gold.treebank == number
        shares = ~is_wrong[own], ~is_wrong[own & is_sure], is_sure[own]
        yield name, f"{own.sum():,}", is_wrong[own].sum(), *(f"{100 * each.mean():.2f}" for each in shares)


if __name__ == "__main__":
    sources = sources_in(DATA)["modern"]
    data = training_data(shipped_model(), "modern", sources, DATA, lambda path: documents(DATA / path))
    print_table(
        ["Treebank", "Tokens", "Errors", "Right, %", "p ≥ 0.99: right, %", "p ≥ 0.99: of tokens, %"],
        rows(data.gold, *held_out(data, sources.rounds[: 2 if "--short" in sys.argv else None])),
    )
