"""From gold and raw text to a ranker, by self-training.

A teacher learns the gold and labels the raw text. A student learns those labels, and which words belong in
which sentences. Fine-tuned on the gold, the student becomes the next round's teacher.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from duckseg.evaluation.report import SURE
from duckseg.methods.ranker import network
from duckseg.methods.ranker.backend import Parameters
from duckseg.methods.ranker.model import Ranker
from duckseg.methods.ranker.scoring import PROBABILITY_FLOOR
from duckseg.training.ranker.data import TrainingData
from duckseg.training.ranker.dataset import Dataset
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.lost_spaces import fit_lost_spaces
from duckseg.training.ranker.trainer import Examples, Hyperparameters, fit, initial_parameters
from duckseg.util.arrays import Floats, Ints, Mask, argmax, softmax, take_rows

_TEACHER = Hyperparameters(epochs=4, batch_size=256, learning_rate=4e-3)
_STUDENT = Hyperparameters(
    epochs=1,
    batch_size=1024,
    learning_rate=6e-3,
    embedding_learning_rate=0.09,
    frequency_noise=0.35,
    contrastive_weight=6.0,
)
_FINE_TUNING = Hyperparameters(epochs=3, batch_size=256, learning_rate=2e-3, frequency_noise=0.2)
_LEAST_FINE_TUNING = 50_000
"""With fewer tokens of gold, pseudo-labelled ones make up the number, or the rest would be forgotten."""
_MOST_SURE_ERRORS = 0.005
"""Policy: the share of the sure answers on dev that may be wrong."""
_OWN_REPEATS = 4
"""How much more the first teacher sees of the variety's own gold than of borrowed gold."""

Report = Callable[[str], None]
"""Is told the name of each stage as it begins."""


class Distilled(NamedTuple):
    """Some ascending tokens of the raw text, and better probabilities for them than a teacher's."""

    tokens: Ints
    probabilities: Floats


class _Calibration(NamedTuple):
    ranker: Ranker
    scale: float


@dataclass
class SelfTraining:
    """It sees no gold but the known."""

    data: TrainingData
    is_known: Mask
    report: Report
    fine_tunings: int = 3
    """The student is fine-tuned on the gold this many times over, and the results are averaged."""
    distilled: Distilled | None = None

    def __post_init__(self) -> None:
        self.gold = self.data.gold_dataset(self.is_known)
        self.raw, self._unlisted = self.data.raw_datasets(self.is_known)
        self.student = self.teacher = initial_parameters(self.gold)
        self._sample: Ints = np.zeros(0, np.int64)
        self._homograph_datasets: dict[bool, Dataset] = {}
        """With and without dev, as each is first needed."""
        self._calibration: _Calibration | None = None

    def run(self, rounds: Sequence[tuple[int, int]]) -> None:
        """For each round, how many raw tokens the student reads, and how many times."""
        self._calibration = None
        if not len(self._sample):
            self._train_first_teacher()
        for count, epochs in rounds:
            self.report(f"Reading {count:,} raw tokens")
            self._sample = self.data.raw_tokens(count)
            # The teacher answers without the list, so that the list does not count again in every round.
            self.data.pseudo_label(self._unlisted, self.teacher, self._sample)
            if self.distilled:
                rows, _ = take_rows(self.raw.first, self.distilled.tokens)
                self.raw.targets[rows] = self.distilled.probabilities
            examples = [Examples(self.raw, self._sample), *self._model_labelled(with_dev=False)]
            self.student = fit(self.student, examples, replace(_STUDENT, epochs=epochs), count + epochs)
            self.teacher = self.fine_tuned(with_dev=False)

    def _train_first_teacher(self) -> None:
        self.report("Training the first teacher")
        own, borrowed = (self.data.gold_tokens(self.is_known & (self.data.is_own == each)) for each in (1, 0))
        examples = [Examples(self.gold, own)]
        if len(borrowed):
            examples = [Examples(self.gold, own, _OWN_REPEATS), Examples(self.gold, borrowed)]
        self.teacher = fit(self.student, examples, _TEACHER)

    def fine_tuned(self, with_dev: bool) -> Parameters:
        is_known = self.is_known | with_dev
        tokens = self.data.gold_tokens(is_known & self.data.is_own)
        examples = [Examples(self.data.gold_dataset(is_known) if with_dev else self.gold, tokens)]
        examples += self._model_labelled(with_dev)
        if (lacking := _LEAST_FINE_TUNING - len(tokens)) > 0:
            examples.append(Examples(self.raw, np.intersect1d(self._sample, self.data.raw_tokens(lacking))))
        results = [fit(self.student, examples, _FINE_TUNING, seed) for seed in range(self.fine_tunings)]
        return {name: np.mean([each[name] for each in results], axis=0) for name in self.student}

    def _model_labelled(self, with_dev: bool) -> list[Examples]:
        examples = [Examples(self.raw, self.distilled.tokens, is_scattered=True)] if self.distilled else []
        if homographs := self.data.homographs:
            datasets, tokens = self._homograph_datasets, homographs.tokens(~homographs.is_dev | with_dev)
            if with_dev not in datasets:
                datasets[with_dev] = self.data.homograph_dataset(homographs, self.is_known | with_dev)
            examples.append(Examples(datasets[with_dev], tokens, 2, True))
        return examples

    def calibrated(self) -> Ranker:
        """The teacher as it stands, with the scale of its probabilities fitted on dev."""
        return self._calibrated().ranker

    def _calibrated(self) -> _Calibration:
        self._calibration = self._calibration or self._calibrate()
        return self._calibration

    def _calibrate(self) -> _Calibration:
        data, gold = self.data, self.data.gold
        dev, lexicon = data.gold_tokens(gold.is_dev), data.lexicon(self.is_known)
        scale = inverse_temperature(gold, dev, self.gold.predict(self.teacher, dev))
        parameters = network.scale_logits(self.teacher, scale)
        prior = np.log(np.maximum(self.gold.predict(parameters, dev), PROBABILITY_FLOOR))
        lost_spaces = fit_lost_spaces(lexicon, gold, self.is_known & data.is_own)
        affixes = gold.corpus.vocabulary.affixes
        ranker = Ranker(lexicon, parameters, affixes, lost_spaces, data.points, _dev_errors(gold, dev, prior))
        return _Calibration(ranker, scale)

    def with_dev(self) -> Ranker:
        """Fine-tuned on the dev gold as well, at the scale that was fitted before."""
        self.report("Fine-tuning on train and dev")
        everything = np.ones_like(self.is_known)
        lexicon = self.data.lexicon(everything)
        held_out, scale = self._calibrated()
        return replace(
            held_out,
            lexicon=lexicon,
            parameters=network.scale_logits(self.fine_tuned(with_dev=True), scale),
            lost_spaces=fit_lost_spaces(lexicon, self.data.gold, self.data.is_own),
        )


def inverse_temperature(gold: Gold, dev: Ints, probabilities: Floats) -> float:
    """The factor on the logits with the best Brier score, or less if sure answers would be wrong too often.

    Log loss would go by the few slips in the gold.
    """
    scores, first = np.log(probabilities.astype(np.float64) + 1e-30), gold.corpus.batch(dev).first
    truth = np.bincount(first[:-1] + gold.choices[dev], minlength=len(scores))
    best = minimize_scalar(
        lambda scale: ((softmax(scale * scores, first) - truth) ** 2).sum(), bounds=(0.3, 1.5)
    )
    is_wrong = argmax(scores, first) != gold.choices[dev]
    for scale in np.arange(best.x, 0.3, -0.02):
        is_sure = np.maximum.reduceat(softmax(scale * scores, first), first[:-1]) >= SURE
        if (is_wrong & is_sure).sum() <= _MOST_SURE_ERRORS * is_sure.sum():
            return float(scale)
    return 0.3


def _dev_errors(gold: Gold, dev: Ints, prior: Floats) -> list[dict[str, int]]:
    """For each treebank, from the network before it saw dev. Gold outside the candidates is an error."""
    is_wrong = gold.choices < 0
    is_wrong[dev] = argmax(prior, gold.corpus.batch(dev).first) != gold.choices[dev]
    masks = [gold.is_dev & (gold.treebank == number) for number in np.unique(gold.treebank)]
    return [{"tokens": int(mask.sum()), "errors": int(is_wrong[mask].sum())} for mask in masks if mask.any()]
