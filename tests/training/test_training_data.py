"""The parts of training that need no PyTorch."""

import numpy as np
import pytest

from duckseg.context.corpus import Corpus
from duckseg.formats.reading import read_paths
from duckseg.methods.ranker.model import LostSpaceWeights
from duckseg.model import shipped_model
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.lost_spaces import fit_lost_spaces
from duckseg.training.ranker.readings import Readings


@pytest.fixture(scope="module")
def gold(shared):
    def read(name):
        return list(read_paths([shared / "data/gold" / name], True))

    return Gold.of([(read(f"{name}-train.tsv"), read(f"{name}-dev.conllu")) for name in ("knesset", "wiki")])


def test_the_shipped_lost_space_weights_are_those_that_train_and_dev_give(gold):
    ranker = shipped_model().rankers["modern"]
    fitted = fit_lost_spaces(ranker.lexicon, gold, np.ones(len(gold.choices), bool))
    assert fitted == pytest.approx(ranker.lost_spaces, rel=0.05)


def test_gold_with_no_lost_space_gives_weights_that_find_none(gold):
    assert (
        fit_lost_spaces(shipped_model().rankers["modern"].lexicon, gold, gold.choices >= 0)
        == LostSpaceWeights()
    )


def test_the_model_labelled_list_has_no_form_of_the_dev_gold(shared):
    dev = Corpus(list(read_paths(list((shared / "data/gold").glob("*-dev.conllu")), True)))
    readings = Readings.shipped()
    assert readings.marks(readings.vocabulary).sum() >= len(readings.vocabulary) > 0
    assert not readings.marks(dev.vocabulary).any()
