"""Builds the parts of a model that need PyTorch, from a data folder."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.points import POINTS_FILE, PointWeights
from duckseg.methods.thorough import blend, installation, loading
from duckseg.model import Model
from duckseg.training.distillation import distil, fit_blend
from duckseg.training.homographs import Homographs
from duckseg.training.points import dictionary_words, headwords, train_points
from duckseg.training.ranker.data import TrainingData
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.pipeline import Report, SelfTraining
from duckseg.training.ranker.readings import Readings
from duckseg.training.ranker.tags import tag_table
from duckseg.training.reranker import train_reranker
from duckseg.training.sources import BIBLE, CLASSIFIED, Read, Sources, affixes_of, model_labelled, paths_in
from duckseg.training.varieties import train_varieties


def with_points_and_classifier(model: Model, data: Path, read: Read, report: Report) -> Model:
    """The two small parts that need the older Hebrew."""
    report("Fitting the vowel points")
    lexicons, affixes = data / "lexicons", affixes_of("biblical")
    gold = Corpus([*read(BIBLE[0]), *dictionary_words(lexicons)], affixes)
    points = train_points(gold, Corpus(headwords(lexicons), affixes))
    report("Counting each variety's words")
    texts = {
        name: [
            document for pattern in patterns for path in paths_in(data, pattern) for document in read(path)
        ]
        for name, patterns in CLASSIFIED.items()
    }
    return model.with_files({POINTS_FILE: points.file, **train_varieties(texts).files()})


def with_adapter(model: Model, sources: Sources, read: Read, report: Report) -> Model:
    """Tunes the encoder on the modern training gold. The blend stays until the modern ranker is trained."""
    from duckseg.methods.thorough.network import Encoder
    from duckseg.training.encoder import tune

    gold = Gold.of([(read(train), read(dev)) for train, dev in sources.treebanks])
    homographs = Homographs.of(model_labelled("homographs", blend.VARIETY))
    encoder = Encoder(installation.home(), model.adapter.architecture)
    for number, labelled in enumerate([(gold,), (gold, homographs)]):
        known = [(each.corpus, np.where(each.is_dev, -1, each.choices)) for each in labelled]
        parameters = tune(encoder, known, number, report)
    return model.with_files(replace(model.adapter, parameters=parameters).files())


def training_data(model: Model, variety: str, sources: Sources, data: Path, read: Read) -> TrainingData:
    readings = Readings(model_labelled("readings", variety), affixes_of(variety))
    sentences = model_labelled("homographs", variety)
    homographs = Homographs.of(sentences) if sentences else None
    points, tags = PointWeights(model.files[POINTS_FILE]), tag_table(data / "lexicons")
    return TrainingData.read(sources, read, readings, homographs, points, tags)


def with_ranker(model: Model, variety: str, sources: Sources, data: TrainingData, report: Report) -> Model:
    """The modern ranker learns from the encoder in its last round, if the encoder is set up."""
    training = SelfTraining(data, ~data.gold.is_dev, report)
    ask = loading.load(model.adapter) if variety == blend.VARIETY and installation.is_set_up() else None
    labelled = [each for each in (data.gold, data.homographs) if each]
    training.run(sources.rounds[:-1])
    if ask:
        teacher = training.calibrated()
        training.distilled = distil(teacher, data.raw, ask, fit_blend(teacher, ask, labelled), report)
    training.run(sources.rounds[-1:])
    report("Calibrating on dev")
    held_out = training.calibrated()
    if ask:
        model = model.with_files(replace(model.adapter, blend=fit_blend(held_out, ask, labelled)).files())
    if variety == "modern":
        model = model.with_files(train_reranker(model.duck, held_out, data.gold).files())
    return model.with_files((training.with_dev() if sources.trains_on_dev else held_out).files(variety))
