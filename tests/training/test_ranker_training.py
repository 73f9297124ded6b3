import os
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

if not os.environ.get("CI") and not find_spec("torch"):
    pytest.skip("needs PyTorch, the extra `train`", allow_module_level=True)

from duckseg.context.corpus import Corpus
from duckseg.formats.reading import read_paths
from duckseg.methods.ranker import prior
from duckseg.methods.ranker.backend import EMBEDDINGS, NumpyBackend
from duckseg.model import Model, shipped_model
from duckseg.training.ranker.data import TrainingData
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.pipeline import TrainingConfig, train
from duckseg.training.ranker.readings import Readings
from duckseg.training.ranker.torch_backend import TorchBackend
from duckseg.training.ranker.trainer import Hyperparameters, fit, initial_parameters, loss
from duckseg.util.arrays import argmax, softmax, take_rows
from tests.bench import folds

BRIEF = TrainingConfig(rounds=((2048, 1),), fine_tunings=1)
ONE_EPOCH = Hyperparameters(epochs=1, batch_size=128, learning_rate=1e-3, contrastive_weight=1)


def read(*paths, gold=True):
    return list(read_paths(paths, gold))


@pytest.fixture(scope="module")
def corpora(shared):
    dev = read(shared / "data/gold/wiki-dev.conllu")
    raw = read(*sorted((shared / "data/raw/wikipedia_articles").iterdir())[:5], gold=False)
    return Gold.of([(dev[:3], dev[3:4]), (dev[4:6], dev[6:])]), Corpus(raw)


@pytest.fixture(scope="module")
def data(corpora):
    return TrainingData(*corpora, Readings.shipped())


@pytest.fixture(scope="module")
def dataset(data):
    return data.gold_dataset(~data.gold.is_dev)


@pytest.fixture(scope="module")
def tokens(data):
    return data.gold_tokens(~data.gold.is_dev)[:256]


def test_training_writes_a_model_that_has_learnt(corpora, tmp_path):
    gold, raw = corpora
    shipped_model().with_files(train(gold, raw, shipped_model().duck, BRIEF, print)).save(tmp_path / "new")
    ranker = Model.load(tmp_path / "new").rankers["modern"]
    assert all(each["errors"] < 0.15 * each["tokens"] for each in ranker.dev)
    first = gold.corpus.batch(np.arange(len(gold.corpus))).first
    assert (argmax(prior(ranker, gold.corpus), first) == gold.choices).mean() > 0.9
    shapes = {name: each.shape for name, each in ranker.parameters.items()}
    assert shapes == {name: each.shape for name, each in shipped_model().rankers["modern"].parameters.items()}


def test_numpy_and_pytorch_compute_the_same_network(dataset, tokens):
    parameters = shipped_model().rankers["modern"].parameters
    expected = dataset.forward(NumpyBackend(parameters), tokens)
    found = dataset.forward(TorchBackend(parameters), tokens)
    assert expected.logits.std() > 1
    for ours, theirs in zip(expected[1:], found[1:], strict=True):
        np.testing.assert_allclose(theirs.detach().numpy(), ours, atol=1e-3)


def test_the_loss_is_the_cross_entropy_of_each_tokens_own_candidates(dataset, tokens):
    outputs = dataset.forward(TorchBackend(initial_parameters(dataset)), tokens)
    targets = dataset.targets[take_rows(dataset.first, tokens)[0]]
    in_context, context_free = (
        -targets @ np.log(softmax(logits.detach().numpy()[:, 0], outputs.first))
        for logits in (outputs.logits, outputs.context_free_logits)
    )
    assert loss(outputs, targets, 0).item() == pytest.approx((in_context + 0.3 * context_free) / 16, rel=1e-4)


def test_fitting_moves_every_layer_and_only_the_embeddings_in_use(dataset, tokens):
    start = initial_parameters(dataset)
    fitted = fit(start, dataset, tokens, ONE_EPOCH)
    assert [name for name in start if np.array_equal(start[name], fitted[name])] == []
    moved = np.flatnonzero(fitted[EMBEDDINGS].any(axis=1))
    assert np.isin(moved, [0, *np.unique(dataset.features.embedding_ids)]).all()
    assert not start[EMBEDDINGS].any()


def test_the_seed_decides_the_result(dataset, tokens):
    start, settings = initial_parameters(dataset), replace(ONE_EPOCH, frequency_noise=0.3)
    first, again, other = (fit(start, dataset, tokens, settings, seed)["hidden.0"] for seed in (1, 1, 2))
    assert np.allclose(first, again, atol=1e-5)
    assert not np.allclose(first, other, atol=1e-5)


def test_cross_validation_scores_each_ambiguous_token_once(data):
    tokens, probabilities = folds.held_out(data, BRIEF)
    assert sorted(tokens) == data.gold_tokens(np.ones(len(data.gold.choices), bool)).tolist()
    assert [float(right) > 80 for _, _, _, right, *_ in folds.rows(data.gold, tokens, probabilities)] == [
        True
    ] * 2
