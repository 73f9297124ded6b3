"""From gold and raw text to the shipped model.

A teacher learns the gold and labels the raw text. A student learns those labels, and which words belong in
which sentences. Finished on the gold, the student becomes the next round's teacher.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from duckseg.context.corpus import Corpus
from duckseg.methods.duck.fitted import FittedWeights
from duckseg.methods.ranker import network
from duckseg.methods.ranker.model import Ranker
from duckseg.methods.ranker.network import Parameters
from duckseg.methods.ranker.scoring import LEAST
from duckseg.training.ranker.blending import fitted_blend
from duckseg.training.ranker.course import Course
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.lessons import Lesson, Schedule
from duckseg.training.ranker.readings import Readings
from duckseg.util.arrays import Floats, Ints, Mask, argmax, softmax
from duckseg.util.files import Files, json_file

_TEACHER = Schedule(passes=5, batch=256, pace=4e-3)
_STUDENT = Schedule(passes=1, batch=1024, pace=6e-3, shape_pace=0.09, rarer=0.35, matching=6.0)
_FINISH = Schedule(passes=3, batch=256, pace=2e-3, rarer=0.2)


@dataclass(frozen=True)
class Recipe:
    rounds: tuple[tuple[int, int], ...] = ((1_000_000, 1), (2_000_000, 2), (2_000_000, 5))
    """For each round, how many raw tokens the student reads, and how many times."""
    finishes: int = 4
    """The student is finished on the gold this many times over, and the results are averaged."""


Report = Callable[[str], None]
"""Is told the name of each stage as it begins."""


def train(gold: Gold, raw: Corpus, weights: FittedWeights, recipe: Recipe, report: Report) -> Files:
    """The ranker's files for a model."""
    report("Counting the raw text")
    course, is_known = Course(gold, raw, Readings.shipped()), ~gold.is_dev
    student, teacher = taught(course, is_known, recipe, report)
    report("Calibrating on dev")
    lesson, dev = course.gold_lesson(is_known), course.gold_tokens(gold.is_dev)
    scale = calibration(gold, dev, lesson.probabilities(teacher, dev))
    prior = np.log(np.maximum(lesson.probabilities(network.scaled(teacher, scale), dev), LEAST))
    blend = fitted_blend(weights, gold, dev, prior)
    report("Finishing on train and dev")
    everything = np.ones_like(is_known)
    final = _finished(student, course.gold_lesson(everything), course.gold_tokens(everything), recipe)
    suffixes = gold.corpus.vocabulary.affixes.lists["suffixes"]
    ranker = Ranker(
        course.lexicon(everything), network.scaled(final, scale), suffixes, _dev_errors(gold, dev, prior)
    )
    return {**ranker.files(), "blend.json": json_file(asdict(blend))}


def taught(course: Course, is_known: Mask, recipe: Recipe, report: Report) -> tuple[Parameters, Parameters]:
    """The last student, before and after its finish. It sees no gold but the known."""
    lesson, tokens = course.gold_lesson(is_known), course.gold_tokens(is_known)
    reading, unlisted = course.raw_lessons(is_known)
    report("Training the first teacher")
    teacher, student = lesson.teach({}, tokens, _TEACHER), Parameters()
    for number, (count, passes) in enumerate(recipe.rounds, 1):
        report(f"Reading the raw text, round {number} of {len(recipe.rounds)}")
        read = course.raw_tokens(count)
        # The teacher answers without the list, so that the list does not count again in every round.
        course.label(unlisted, teacher, read)
        student = reading.teach(student, read, replace(_STUDENT, passes=passes), number)
        teacher = _finished(student, lesson, tokens, recipe)
    return student, teacher


def _finished(student: Parameters, lesson: Lesson, tokens: Ints, recipe: Recipe) -> Parameters:
    results = [lesson.teach(student, tokens, _FINISH, seed) for seed in range(recipe.finishes)]
    return {name: np.mean([each[name] for each in results], axis=0) for name in student}


def calibration(gold: Gold, dev: Ints, probabilities: Floats) -> float:
    """The factor on the scores with the best Brier score. Log loss would go by the few slips in the gold."""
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
