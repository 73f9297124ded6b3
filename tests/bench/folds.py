"""Cross-validates the ranker's network on the training and dev gold, for docs/development/ranker.md.

    python -m tests.bench.folds [--short] [--no-list]

Each fold trains from nothing, raw text included, so a run takes as long as three of `duck train`.
`--short` stops after two rounds, in a third of the time.
`--no-list` leaves out the model-labelled readings.
"""

import sys
from functools import partial

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.evaluation.report import SURE
from duckseg.training.ranker.data import TrainingData
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.pipeline import TrainingConfig, inverse_temperature, self_train
from duckseg.training.ranker.readings import Readings
from duckseg.util.arrays import argmax, softmax
from tests.bench.common import DATA, print_table
from tests.bench.segment import documents

FOLDS = 3
TREEBANKS = ("knesset", "wiki")


def held_out(data, config):
    """Every ambiguous gold token, and its probabilities from a network that never saw its fold."""
    tokens, probabilities = [], []
    for fold in range(FOLDS):
        is_known = data.gold.part % FOLDS != fold
        _, teacher = self_train(data, is_known, config, partial(print, f"Fold {fold + 1}:", file=sys.stderr))
        tokens.append(data.gold_tokens(~is_known))
        probabilities.append(data.gold_dataset(is_known).predict(teacher, tokens[-1]))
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
    files = [(DATA / f"gold/{name}-train.tsv", DATA / f"gold/{name}-dev.conllu") for name in TREEBANKS]
    gold = Gold.of([(documents(train), documents(dev)) for train, dev in files])
    readings = Readings([]) if "--no-list" in sys.argv else Readings.shipped()
    config = TrainingConfig(TrainingConfig().rounds[:2]) if "--short" in sys.argv else TrainingConfig()
    data = TrainingData(gold, Corpus(documents(DATA / "raw")), readings)
    print_table(
        ["Treebank", "Tokens", "Errors", "Right, %", "p ≥ 0.99: right, %", "p ≥ 0.99: of tokens, %"],
        rows(gold, *held_out(data, config)),
    )
