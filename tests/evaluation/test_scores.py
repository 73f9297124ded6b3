from dataclasses import replace

import numpy as np
import pytest

from duckseg.candidates.affixes import affixes_for
from duckseg.context.corpus import Corpus
from duckseg.context.levels import LEVELS
from duckseg.errors import UserError
from duckseg.evaluation.scores import evaluate
from duckseg.formats.reading import read_paths
from duckseg.methods.duck import duck
from duckseg.methods.duck.in_corpus import duck_over
from duckseg.model import shipped_model
from duckseg.text.document import Document, Tokens
from duckseg.util.arrays import argmax


@pytest.fixture(scope="module")
def gold(shared):
    names = ("wiki-dev.conllu", "knesset-dev.conllu", "wiki-train.tsv")
    return {name.split(".")[0]: list(read_paths([shared / "data/gold" / name], gold=True)) for name in names}


def test_figures_on_a_case_counted_by_hand():
    # The published rule cuts both בספר and הספר, and cannot cut the suffix of אביו.
    gold = {(0, 4): (1,), (5, 9): (), (10, 14): (3,), (14, 15): ()}
    document = Document("d", "בספר הספר אביו.", tokens=Tokens.of((*span, 2) for span in gold), gold=gold)
    report = evaluate([document], "published", ("document",))
    assert report["tokens"]["all"] == {"right": 2, "total": 4, "percent": 50}
    assert report["tokens"]["ambiguous"] == {"right": 1, "total": 3, "percent": 33.33}
    assert report["prefixes"]["all"] == {"right": 3, "total": 4, "percent": 75}
    assert report["prefixes"]["ambiguous"] == {"right": 1, "total": 2, "percent": 50}
    assert report["words"] == {"right": 3, "predicted": 6, "gold": 6, "f1": 50}
    assert report["calibration"]["error_percent"] == 50


def test_a_links_title_may_begin_with_the_article():
    document = Document("d", "בספר הספר לספר", links={(0, 4): 1, (5, 9): 0, (10, 14): 0})
    assert evaluate([document], "published", ("document",))["links"]["all"]["right"] == 2


def test_text_without_labels_is_refused():
    with pytest.raises(UserError, match="nothing to score"):
        evaluate([Document("d", "שלום")])


@pytest.mark.parametrize(
    ("method", "levels", "floor"),
    [
        ("duck", ("document",), 78),
        ("duck", LEVELS[:-1], 85),
        ("duck", LEVELS, 93),
        ("published", LEVELS, 74),
        ("self-trained", LEVELS, 89),
        ("hmm", LEVELS, 94),
        ("hmm+unseen", LEVELS, 96),
        ("hmm+all", LEVELS, 93),
        ("hmm+evidence", LEVELS, 92),
        ("hmm+confident", LEVELS, 96),
    ],
)
def test_prefixes_of_ambiguous_dev_tokens(gold, method, levels, floor):
    report = evaluate(gold["wiki-dev"], method, levels, gold["wiki-train"], words=False)
    assert report["prefixes"]["ambiguous"]["percent"] >= floor


@pytest.mark.parametrize("name", ["wiki-dev", "knesset-dev"])
def test_candidates_cover_the_dev_gold(gold, name):
    assert evaluate(gold[name], "duck", words=False)["among_candidates"]["percent"] >= 99.7


def test_one_decision_at_a_time_trains_and_hard_ones_do_no_harm(gold):
    corpus = Corpus(gold["wiki-dev"] + gold["knesset-dev"])
    choices = corpus.gold_choices()
    ambiguous = np.flatnonzero((choices >= 0) & (corpus.vocabulary.sizes[corpus.form] > 1))
    decided, held_out = np.split(ambiguous, [ambiguous.searchsorted(corpus.first[len(gold["wiki-dev"])])])
    witnesses = {level: corpus.witnesses(level, np.arange(len(corpus))) for level in LEVELS}
    exam = duck_over(corpus, held_out, LEVELS)

    def gain(start, tokens):
        weights = start.copy()
        for token in tokens.reshape(-1, 1):
            own = {level: replace(found, context=found.context[token]) for level, found in witnesses.items()}
            weights += duck.Duck(corpus.batch(token), own).step(weights, choices[token])
        before, after = (
            argmax(exam.scores(each), exam.batch.first) == choices[held_out] for each in (start, weights)
        )
        return 100 * (after.mean() - before.mean())

    assert gain(duck.untrained_weights(affixes_for()), decided[:500]) > 20
    shipped = shipped_model().duck.weights(affixes_for(), LEVELS)
    queue = duck_over(corpus, decided, LEVELS)
    confidence = np.maximum.reduceat(queue.probabilities(shipped), queue.batch.first[:-1])
    assert gain(shipped, decided[confidence.argsort()[:500]]) > -1
