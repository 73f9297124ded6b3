"""From gold and raw text to a ranker, by self-training.

A teacher learns the gold and labels the raw text. A student learns those labels, and which words belong in
which sentences. Fine-tuned on the gold, the student becomes the next round's teacher.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from duckseg.context.corpus import Corpus
from duckseg.methods.duck.fitted import FittedWeights
from duckseg.methods.ranker import network
from duckseg.methods.ranker.backend import Parameters
from duckseg.methods.ranker.model import Ranker
from duckseg.methods.ranker.scoring import PROBABILITY_FLOOR
from duckseg.training.ranker.data import TrainingData
from duckseg.training.ranker.dataset import Dataset
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.lost_spaces import fit_lost_spaces
from duckseg.training.ranker.readings import Readings
from duckseg.training.ranker.trainer import Hyperparameters, fit, initial_parameters
from duckseg.training.reranker import train_reranker
from duckseg.util.arrays import Floats, Ints, Mask, argmax, softmax
from duckseg.util.files import Files

_TEACHER = Hyperparameters(epochs=5, batch_size=256, learning_rate=4e-3)
_STUDENT = Hyperparameters(
    epochs=1,
    batch_size=1024,
    learning_rate=6e-3,
    embedding_learning_rate=0.09,
    frequency_noise=0.35,
    contrastive_weight=6.0,
)
_FINE_TUNING = Hyperparameters(epochs=3, batch_size=256, learning_rate=2e-3, frequency_noise=0.2)


@dataclass(frozen=True)
class TrainingConfig:
    """How long to train."""

    rounds: tuple[tuple[int, int], ...] = ((1_000_000, 1), (2_000_000, 2), (2_000_000, 5))
    """For each round, how many raw tokens the student reads, and how many times."""
    fine_tunings: int = 4
    """The student is fine-tuned on the gold this many times over, and the results are averaged."""


Report = Callable[[str], None]
"""Is told the name of each stage as it begins."""


def train(gold: Gold, raw: Corpus, weights: FittedWeights, config: TrainingConfig, report: Report) -> Files:
    """The ranker's files for a model."""
    report("Counting the raw text")
    data, is_known = TrainingData(gold, raw, Readings.shipped()), ~gold.is_dev
    student, teacher = self_train(data, is_known, config, report)
    report("Calibrating on dev")
    dataset, dev = data.gold_dataset(is_known), data.gold_tokens(gold.is_dev)
    scale = inverse_temperature(gold, dev, dataset.predict(teacher, dev))
    prior = np.log(np.maximum(dataset.predict(network.scale_logits(teacher, scale), dev), PROBABILITY_FLOOR))
    reranker = train_reranker(weights, gold.corpus, dev, gold.choices[dev], prior)
    report("Fine-tuning on train and dev")
    everything = np.ones_like(is_known)
    final = _fine_tune(student, data.gold_dataset(everything), data.gold_tokens(everything), config)
    affixes = gold.corpus.vocabulary.affixes
    lexicon = data.lexicon(everything)
    lost_spaces = fit_lost_spaces(lexicon, gold, everything)
    ranker = Ranker(
        lexicon, network.scale_logits(final, scale), affixes, lost_spaces, _dev_errors(gold, dev, prior)
    )
    return {**ranker.files("modern"), **reranker.files()}


def self_train(
    data: TrainingData, is_known: Mask, config: TrainingConfig, report: Report
) -> tuple[Parameters, Parameters]:
    """The last student, before and after its fine-tuning. It sees no gold but the known."""
    dataset, tokens = data.gold_dataset(is_known), data.gold_tokens(is_known)
    raw, unlisted = data.raw_datasets(is_known)
    report("Training the first teacher")
    student = initial_parameters(dataset)
    teacher = fit(student, dataset, tokens, _TEACHER)
    for number, (count, epochs) in enumerate(config.rounds, 1):
        report(f"Reading the raw text, round {number} of {len(config.rounds)}")
        sample = data.raw_tokens(count)
        # The teacher answers without the list, so that the list does not count again in every round.
        data.pseudo_label(unlisted, teacher, sample)
        student = fit(student, raw, sample, replace(_STUDENT, epochs=epochs), number)
        teacher = _fine_tune(student, dataset, tokens, config)
    return student, teacher


def _fine_tune(student: Parameters, dataset: Dataset, tokens: Ints, config: TrainingConfig) -> Parameters:
    results = [fit(student, dataset, tokens, _FINE_TUNING, seed) for seed in range(config.fine_tunings)]
    return {name: np.mean([each[name] for each in results], axis=0) for name in student}


def inverse_temperature(gold: Gold, dev: Ints, probabilities: Floats) -> float:
    """The factor on the logits with the best Brier score. Log loss would go by the few slips in the gold."""
    scores, first = np.log(probabilities.astype(np.float64) + 1e-30), gold.corpus.batch(dev).first
    truth = np.bincount(first[:-1] + gold.choices[dev], minlength=len(scores))
    best = minimize_scalar(
        lambda scale: ((softmax(scale * scores, first) - truth) ** 2).sum(), bounds=(0.3, 1.5)
    )
    return float(best.x)


def _dev_errors(gold: Gold, dev: Ints, prior: Floats) -> list[dict[str, int]]:
    """For each treebank, from the network before it saw dev. Gold outside the candidates is an error."""
    is_wrong = gold.choices < 0
    is_wrong[dev] = argmax(prior, gold.corpus.batch(dev).first) != gold.choices[dev]
    masks = [gold.is_dev & (gold.treebank == number) for number in np.unique(gold.treebank)]
    return [{"tokens": int(mask.sum()), "errors": int(is_wrong[mask].sum())} for mask in masks]
