import json

import numpy as np
import pytest

from duckseg.context.corpus import Corpus
from duckseg.formats.reading import read_paths
from duckseg.methods.ranker.model import Ranker
from duckseg.model import shipped_model
from duckseg.training.ranker.course import Course
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.lessons import Schedule
from duckseg.training.ranker.readings import Readings
from duckseg.training.ranker.recipe import Recipe, train
from duckseg.training.ranker.tape import Tape
from duckseg.util.arrays import softmax


def read(*paths, gold=True):
    return list(read_paths(paths, gold))


@pytest.fixture(scope="module")
def data(shared):
    dev = read(shared / "data/gold/wiki-dev.conllu")
    raw = read(*sorted((shared / "data/raw/wikipedia_articles").iterdir())[:5], gold=False)
    return Gold.of([(dev[:3], dev[3:4]), (dev[4:6], dev[6:])]), Corpus(raw)


def test_training_writes_a_model_that_has_learnt(data):
    files = train(*data, shipped_model().duck, Recipe(rounds=((4096, 1),), finishes=1), print)
    summary = json.loads(files["ranker.json"])
    assert all(each["errors"] < 0.15 * each["tokens"] for each in summary["dev"])
    assert all(np.isfinite(values).all() for values in Ranker.read(files).parameters.values())


def test_gradients_agree_with_small_steps(data):
    gold, raw = data
    course = Course(gold, raw, Readings.shipped())
    lesson, tokens = course.gold_lesson(~gold.is_dev), course.gold_tokens(~gold.is_dev)[:64]
    parameters = lesson.teach({}, tokens, Schedule(passes=2, batch=64, pace=1e-3))
    # A form's shares are constants to the tape, so they are made constant here too.
    parameters = {name: values.astype(float) * (name != "score.0") for name, values in parameters.items()}

    def loss(parameters):
        tape = Tape(parameters, np.random.default_rng(0))
        scored = lesson.scored(tape, tokens, None, 0)
        slope = softmax(scored.scores[:, 0], scored.first)
        value = -np.log(slope[scored.first[:-1]]).sum()
        slope[scored.first[:-1]] -= 1
        tape.push(scored.scores, slope[:, None])
        tape.backward()
        return value, tape.gradients

    value, gradients = loss(parameters)
    for name in gradients.keys() - {"shapes", "score.0"}:
        step = np.random.default_rng(1).normal(0, 1e-8, gradients[name].shape)
        moved, _ = loss({**parameters, name: parameters[name] + step})
        assert moved - value == pytest.approx((gradients[name] * step).sum(), rel=0.01, abs=1e-12), name


def test_the_model_labelled_list_has_no_form_of_the_dev_gold(shared):
    dev = Corpus(read(*(shared / "data/gold").glob("*-dev.conllu")))
    readings = Readings.shipped()
    assert readings.marks(readings.vocabulary).sum() >= len(readings.vocabulary) > 0
    assert not readings.marks(dev.vocabulary).any()
