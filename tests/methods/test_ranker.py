"""The shipped network, on model-labelled sentences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckseg.candidates.affixes import affixes_for, shipped_lists
from duckseg.context.corpus import Corpus
from duckseg.languages import HEBREW
from duckseg.methods import ranker
from duckseg.methods.ranker import scoring
from duckseg.methods.ranker.tables import Table
from duckseg.model import shipped_model
from duckseg.pipeline import segment
from duckseg.text.document import Document, pieces_of
from duckseg.util.arrays import argmax

TEXTS = [
    "הילדים שיחקו בגינה של סבתם. הגינה הייתה מלאה בפרחים, ושיסל ישב בצל.",
    "אדוני היושב-ראש, חברי הכנסת, אני מבקש להודות לכולם. יסל ושיסל לא באו לגינה.",
]


def corpus_of(*texts, affixes=None):
    return Corpus([Document(str(number), text) for number, text in enumerate(texts)], affixes)


def reading(text, affixes=None):
    corpus = corpus_of(text, affixes=affixes)
    choices = argmax(
        ranker.prior(shipped_model().rankers["modern"], corpus), corpus.batch(np.arange(len(corpus))).first
    )
    pairs = zip(corpus.word, choices, strict=True)
    return " ".join("|".join(pieces_of(corpus.words[w], corpus.options[w][choice])) for w, choice in pairs)


@pytest.mark.parametrize(
    "expected",
    [
        "ו|כש|הגענו ל|בית|ם כבר שקעה ה|שמש .",
        "מהומות פרצו לאחר הדחת ה|נשיא ב|קייב .",
        "ה|מפלגה הציעה ל|נו את ה|תפקיד .",
        "היא עובדת ב|Google מ|שנת 2010 .",
    ],
)
def test_plain_sentences_are_cut_right(expected):
    assert reading(expected.replace("|", "")) == expected


@pytest.mark.parametrize(
    ("noun", "verb"),
    [
        ("ה|שער הובקע ב|דקה ה|אחרונה .", "ה|וועדה בדקה את ה|טענות ."),
        ("בגלל ה|פסיקה ה|חדשה .", "ה|חברה הפסיקה את ה|ייצור ."),
    ],
)
def test_the_sentence_decides_between_two_good_readings(noun, verb):
    assert [reading(each.replace("|", "")) for each in (noun, verb)] == [noun, verb]


@given(st.lists(st.text("אבהוילמםשתן'\"-. \n7aְִַּ‏😀", max_size=30), max_size=3))
def test_each_token_has_a_distribution(texts):
    corpus = corpus_of(*texts)
    prior, first = (
        ranker.prior(shipped_model().rankers["modern"], corpus),
        corpus.batch(np.arange(len(corpus))).first,
    )
    assert prior.dtype == np.float32
    assert len(prior) == first[-1]
    assert np.add.reduceat(np.exp(prior), first[:-1]) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("run", [scoring._RUN, 20])
def test_other_documents_have_no_say(monkeypatch, run):
    monkeypatch.setattr(scoring, "_RUN", run)
    apart = np.concatenate(
        [
            ranker.prior(shipped_model().rankers["modern"], corpus_of(text))
            for text in (*TEXTS, TEXTS[0] * 3, TEXTS[1])
        ]
    )
    together = ranker.prior(
        shipped_model().rankers["modern"], corpus_of(TEXTS[0], "", TEXTS[1], TEXTS[0] * 3, TEXTS[1])
    )
    assert np.exp(together) == pytest.approx(np.exp(apart), abs=1e-4)


def test_many_small_parts_in_threads_give_what_one_part_does(monkeypatch):
    def probabilities():
        documents = [Document(str(number), text) for number, text in enumerate(TEXTS * 5)]
        return np.concatenate([each.probabilities for each in segment(documents)])

    whole = probabilities()
    monkeypatch.setattr(scoring, "_FORMS_AT_ONCE", 3)
    monkeypatch.setattr(scoring, "_BLOCK", 10)
    monkeypatch.setattr("duckseg.methods.duck.in_corpus._BLOCK", 10)
    assert probabilities() == pytest.approx(whole, abs=1e-4)


def test_a_witness_in_the_document_counts():
    def chance_of_a_prefix(other):
        segmented = next(segment([Document("a", f"פגשנו את שגרזוף אתמול.\n{other} {other} {other}")]))
        return dict(segmented.ranked(2))[1,]

    assert chance_of_a_prefix("הגרזוף") > chance_of_a_prefix("לשגרזוף")


@pytest.mark.parametrize("name", ["לבנדור", "שלומפי", "מרגולינה"])
def test_each_invented_name_of_the_sample_is_one_piece_throughout_its_document(name):
    texts = (path.read_text("utf-8") for path in (HEBREW / "sample").glob("*/*.txt"))
    [text] = (text for text in texts if name in text)
    assert reading(text).replace("|", " ").split().count(name) == text.count(name)


def test_gold_in_the_document_is_not_read():
    with_gold = Corpus([Document("a", "בצל", gold={(0, 3): (1,)})])
    assert (
        ranker.prior(shipped_model().rankers["modern"], with_gold).tolist()
        == ranker.prior(shipped_model().rankers["modern"], corpus_of("בצל")).tolist()
    )


def test_without_suffixes_the_stem_still_decides_the_prefix():
    assert (
        reading("הם חזרו לביתם . ביתם גדול", affixes_for().without_suffixes()) == "הם חזרו ל|ביתם . ביתם גדול"
    )


def test_affixes_that_the_model_never_saw_get_a_share():
    lists = {**shipped_lists(), "prefixes": [["ד", "ו"], ["ב", "אד"]], "suffixes": ["ים", "ו"]}
    corpus = corpus_of("דבספרים", affixes=affixes_for(lists))
    probabilities = np.exp(ranker.prior(shipped_model().rankers["modern"], corpus))
    assert len(probabilities) == 6
    assert probabilities.min() > 0
    assert probabilities.sum() == pytest.approx(1, abs=1e-3)


def test_a_token_of_a_million_letters():
    assert np.exp(
        ranker.prior(shipped_model().rankers["modern"], corpus_of("וב" + "אבגד" * 250_000 + "ו"))
    ).sum() == pytest.approx(1, abs=1e-3)


@given(st.sets(st.integers(0, 2**64 - 1), max_size=200), st.integers(1, 2**64 - 1))
def test_a_table_finds_its_keys(numbers, step):
    keys = np.array(sorted(numbers), np.uint64)
    table = Table.of(keys, np.arange(1, len(keys) + 1))
    found = table[keys]
    assert (found > 0).all()
    assert len(set(found.tolist())) == len(table.rows)
    assert Table.of(keys[:0], np.zeros(0))[keys + np.uint64(step)].sum() == 0


def test_the_model_is_under_ten_megabytes():
    assert sum(path.stat().st_size for path in HEBREW.glob("ranker.*")) < 10_000_000
