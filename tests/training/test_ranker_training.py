import os
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

if not os.environ.get("CI") and not find_spec("torch"):
    pytest.skip("needs PyTorch, the extra `train`", allow_module_level=True)

from duckseg.formats.reading import read_paths
from duckseg.methods.ranker import prior
from duckseg.methods.ranker.backend import EMBEDDINGS, NumpyBackend
from duckseg.methods.ranker.points import POINTS_FILE, PointWeights
from duckseg.methods.thorough.adapter import BlendWeights
from duckseg.model import Model, shipped_model
from duckseg.training import best, distillation
from duckseg.training.homographs import Homographs
from duckseg.training.ranker import pipeline
from duckseg.training.ranker.data import TrainingData
from duckseg.training.ranker.readings import Readings
from duckseg.training.ranker.tags import tag_table
from duckseg.training.ranker.torch_backend import TorchBackend
from duckseg.training.ranker.trainer import Examples, Hyperparameters, fit, initial_parameters, loss
from duckseg.training.sources import Sources, affixes_of, model_labelled
from duckseg.util.arrays import argmax, softmax, take_rows
from tests.bench import folds

BRIEF = Sources((("a", "a-dev"), ("b", "b-dev")), ("raw",), (), ((2048, 1), (2048, 1)), trains_on_dev=True)
ONE_EPOCH = Hyperparameters(epochs=1, batch_size=128, learning_rate=1e-3, contrastive_weight=1)


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    monkeypatch.setattr(pipeline, "_LEAST_FINE_TUNING", 0)


@pytest.fixture(scope="module")
def data(shared):
    dev = list(read_paths([shared / "data/gold/wiki-dev.conllu"], True))
    raw = list(read_paths(sorted((shared / "data/raw/wikipedia_articles").iterdir())[:5]))
    files = {"a": dev[:3], "a-dev": dev[3:4], "b": dev[4:6], "b-dev": dev[6:], "raw": raw}
    readings = Readings(model_labelled("readings", "modern")[:2000], affixes_of("modern"))
    homographs = Homographs.of(model_labelled("homographs", "modern")[:300])
    points, tags = PointWeights(shipped_model().files[POINTS_FILE]), tag_table(shared / "data/lexicons")
    return TrainingData.read(BRIEF, files.__getitem__, readings, homographs, points, tags)


@pytest.fixture(scope="module")
def dataset(data):
    return data.gold_dataset(~data.gold.is_dev)


@pytest.fixture(scope="module")
def tokens(data):
    return data.gold_tokens(~data.gold.is_dev)[:256]


def leaves_whole(passages):
    """An encoder that is sure of one answer, which is often wrong."""
    sizes = [len(each) for passage in passages for each in passage.candidates]
    return np.concatenate([np.log(np.eye(size)[0] * 0.99 + 0.01 / size) for size in sizes])


def test_training_writes_a_model_that_has_learnt(data, tmp_path, monkeypatch):
    monkeypatch.setattr(best.installation, "is_set_up", lambda: True)
    monkeypatch.setattr(best.loading, "load", lambda adapter: leaves_whole)
    monkeypatch.setattr(distillation, "DISTILLED_TOKENS", 300)
    best.with_ranker(shipped_model(), "modern", BRIEF, data, print).save(tmp_path / "new")
    model, gold = Model.load(tmp_path / "new"), data.gold
    ranker = model.rankers["modern"]
    assert all(each["errors"] < 0.15 * each["tokens"] for each in ranker.dev)
    first = gold.corpus.batch(np.arange(len(gold.corpus))).first
    assert (argmax(prior(ranker, gold.corpus), first) == gold.choices).mean() > 0.9
    shapes = {name: each.shape for name, each in ranker.parameters.items()}
    assert shapes == {name: each.shape for name, each in shipped_model().rankers["modern"].parameters.items()}
    assert abs(model.adapter.blend.encoder) < 0.2 < model.adapter.blend.ranker, (
        "a useless encoder gets little say"
    )


def test_distilling_labels_doubtful_tokens_with_the_blend(data):
    ranker = shipped_model().rankers["modern"]
    tokens, found = distillation.distil(
        ranker, data.raw, leaves_whole, BlendWeights(0, 1), lambda stage: None
    )
    first = data.raw.batch(tokens).first
    assert len(tokens) > 10
    assert found[first[:-1]] == pytest.approx(0.99, abs=0.01)
    assert np.bincount(data.raw.form[tokens]).max() <= 25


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
    fitted = fit(start, [Examples(dataset, tokens)], ONE_EPOCH)
    assert [name for name in start if np.array_equal(start[name], fitted[name])] == []
    moved = np.flatnonzero(fitted[EMBEDDINGS].any(axis=1))
    assert np.isin(moved, [0, *np.unique(dataset.features.embedding_ids)]).all()
    assert not start[EMBEDDINGS].any()


def test_the_seed_decides_the_result(dataset, tokens):
    start, settings = initial_parameters(dataset), replace(ONE_EPOCH, frequency_noise=0.3)
    first, again, other = (
        fit(start, [Examples(dataset, tokens)], settings, seed)["hidden.0"] for seed in (1, 1, 2)
    )
    assert np.allclose(first, again, atol=1e-5)
    assert not np.allclose(first, other, atol=1e-5)


def test_cross_validation_scores_each_ambiguous_token_once(data):
    tokens, probabilities = folds.held_out(data, BRIEF.rounds[:1], fine_tunings=1)
    assert sorted(tokens) == data.gold_tokens(np.ones(len(data.gold.choices), bool)).tolist()
    assert [float(right) > 80 for _, _, _, right, *_ in folds.rows(data.gold, tokens, probabilities)] == [
        True
    ] * 2
