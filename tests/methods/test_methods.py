from itertools import product

import numpy as np
import pytest

from duckseg.candidates.affixes import affixes_for
from duckseg.candidates.word_types import type_table
from duckseg.context.corpus import Corpus
from duckseg.context.levels import LEVELS
from duckseg.methods.hmm.counts import START
from duckseg.methods.hmm.decoding import Hmm
from duckseg.model import shipped_model
from duckseg.pipeline import segment
from duckseg.text.document import Document

WORKED_EXAMPLE = Document("d", "אכלתי בצל. הבצל היה חריף, והבצל השני היה מתוק. הצל של העץ נפל על הבצל.")


def test_published_gives_the_worked_example_of_the_docs():
    [result] = segment([WORKED_EXAMPLE], "published")
    assert result.ranked(1) == [((), 0.75), ((1,), 0.25)]


def test_published_counts_a_longer_chain_that_ends_like_the_words_own():
    [result] = segment([Document("d", "מהגן ומהגן")], "published", ("document",))
    assert dict(result.ranked(0))[1, 2] == dict(result.ranked(0))[()] == pytest.approx(1 / 3)


def test_the_table_of_types():
    [result] = segment([WORKED_EXAMPLE], "published")
    assert [row for row in type_table(result) if row.form == "בצל"] == [
        ("בצל", 1, ["בצל"], 0.75),
        ("בצל", 1, ["ב", "צל"], 0.25),
    ]


def test_hmm_posteriors_equal_a_sum_over_all_paths():
    words, model = ["שמנו", "בצל", "לבנה", "מהם"], shipped_model().hmm
    states = [affixes_for().candidates(word) for word in words]
    totals = [dict.fromkeys(each, 0.0) for each in states]
    for path in product(*states):
        exits, entries = [START, *map(model.exit, path[:-1])], list(map(model.entry, path))
        probability = model.lifts(exits, entries).diagonal().prod() * np.prod(
            list(map(model.probability, path))
        )
        for total, state in zip(totals, path, strict=True):
            total[state] += probability
    expected = [value / sum(total.values()) for total in totals for value in total.values()]
    corpus = Corpus([Document("d", "\n".join([" ".join(words)] * 2))])
    assert Hmm(model, corpus, np.arange(8)).posteriors() == pytest.approx(expected * 2)


def test_an_unknown_word_follows_its_other_forms():
    def probability(unknown_words):
        others = [Document("c", "הפלורגץ לפלורגצו ופלורגץ")]
        [result] = segment([Document("d", "בפלורגצם")], "duck", ("language",), others, None, unknown_words)
        return dict(result.ranked(0))[1, 7]

    assert probability(True) > 2 * probability(False)


@pytest.mark.parametrize("texts", [[], [""], ["7"], ["", "ובְּצֵל " * 300 + "ו" * 5000, ""]])
def test_every_method_gives_probabilities_on_odd_input(any_method, texts):
    documents = [Document("d", text) for text in texts]
    results = list(segment(documents, any_method, LEVELS, unknown_words=True))
    assert len(results) == len(texts)
    for result in results:
        for token in range(len(result.words)):
            assert sum(p for _, p in result.ranked(token)) == pytest.approx(1)
