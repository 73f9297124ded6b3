import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import duckseg
from duckseg.candidates.affixes import affixes_for, shipped_lists
from duckseg.context.corpus import Corpus
from duckseg.formats.reading import read_paths
from duckseg.methods.ranker import prior
from duckseg.model import shipped_model
from duckseg.pipeline import segment
from duckseg.text.document import VARIETIES, Document
from duckseg.text.forms import POINTS
from duckseg.training.varieties import train_varieties
from tests.support.varieties import BIBLICAL, POINTED, RABBINIC

CHILDRENS_BOOK = (
    "בַּבֹּקֶר קָם הַדֹּב הַקָּטָן וְיָצָא אֶל הַיַּעַר. הוּא חִפֵּשׂ דְּבַשׁ בֵּין הָעֵצִים, אֲבָל לֹא מָצָא כְּלוּם."
    " פִּתְאֹם רָאָה אַרְנָב יוֹשֵׁב עַל אֶבֶן גְּדוֹלָה. אוּלַי אַתָּה יוֹדֵעַ אֵיפֹה יֵשׁ דְּבַשׁ?"
    " בָּעֶרֶב חָזַר הַבַּיְתָה, וְאִמָּא שֶׁלּוֹ נָתְנָה לוֹ נְשִׁיקָה."
)
WORDS = ["דבר", "דלא", "עלימו", "הלך", "בצל", "ודבביתו", "יסובבנהו", "ספרשירים", "הֲלָהֶם", "7", "."]


def bare(text):
    return re.sub(f"[{POINTS}.,:?!]", "", text)


def offered(word, **options):
    [result] = segment([Document("", word)], **options)
    return set(result.options[0])


@pytest.mark.parametrize(
    ("text", "variety"),
    [
        (POINTED, "biblical"),
        (BIBLICAL, "biblical"),
        (RABBINIC, "rabbinic"),
        (CHILDRENS_BOOK, "modern"),
        ("אבא הלך אל הגן.", "modern"),
        ("דבר", "modern"),
        ("Hello, 1990", "modern"),
        ("", "modern"),
    ],
    ids=range(8),
)
def test_the_words_tell_the_variety_whatever_the_points_and_punctuation(text, variety):
    assert duckseg.segment(text).variety == duckseg.segment(bare(text)).variety == variety


@pytest.mark.parametrize(
    ("files", "variety"),
    [
        ("gold/*-dev.conllu", "modern"),
        ("files/niqqud_[bw][ai][sk]*", "modern"),
        ("older/gold/medieval-dev.tsv", "rabbinic"),
        ("older/gold/bible-dev.tsv", "biblical"),
    ],
)
def test_every_dev_document_gets_its_variety(shared, files, variety):
    corpus = Corpus(list(read_paths(sorted((shared / "data").glob(files)))))
    assert set(shipped_model().varieties.of(corpus)) == {variety}


def test_training_tells_apart_what_it_was_shown(monkeypatch):
    monkeypatch.setattr("duckseg.training.varieties.frequencies", lambda: {"מחשב": 1.0})
    texts = {"modern": "מחשב ", "rabbinic": "תנן ", "biblical": "ויהי ", "literary": "קפוטה "}
    documents = {name: [Document(name, text * 9)] for name, text in texts.items()}
    corpus = Corpus([Document("empty", ""), *(documents[name][0] for name in VARIETIES)])
    assert train_varieties(documents).varieties(corpus) == ["modern", *VARIETIES]


def test_a_documents_own_variety_overrules_the_option_which_overrules_its_words():
    segmenter = pickle.loads(pickle.dumps(duckseg.load(variety="modern")))
    results = segmenter.segment_all([RABBINIC, Document("", RABBINIC, variety="biblical")])
    assert [each.variety for each in results] == ["modern", "biblical"]


def test_an_unknown_variety_is_refused_by_name():
    for call in (
        lambda: duckseg.load(variety="old"),
        lambda: duckseg.segment(Document("", "א", variety="old")),
    ):
        with pytest.raises(duckseg.UserError, match="no variety 'old'"):
            call()


def test_an_older_affix_is_offered_only_in_its_variety():
    assert (1,) in offered("דבר", variety="rabbinic")
    assert (1,) not in offered("דבר", variety="modern") | offered("דבר", variety="biblical")
    assert (1,) not in offered("דבר", variety="rabbinic", method="duck")
    assert (3,) in offered("עלימו", variety="biblical") - offered("עלימו", variety="modern")


def test_the_lists_in_force_still_rule():
    lists = shipped_lists()
    assert (3,) not in offered("עלימו", variety="biblical", affixes=affixes_for().without_suffixes())
    own = affixes_for({**lists, "prefixes": [["ב", "א"]]})
    assert offered("ודבר", variety="rabbinic", affixes=own) == {()}
    assert {(1,), (1, 2)} <= offered("דבספר", variety="rabbinic", affixes=own)
    assert (1,) in offered("אספר", variety="rabbinic", affixes=own)


@pytest.mark.parametrize("variety", VARIETIES)
def test_each_candidate_gets_its_rankers_own_prior(variety):
    model, document = shipped_model(), Document("", " ".join(WORDS).replace("ספרשירים ", ""))
    wide = Corpus([document], model.varieties.affixes(model.affixes, variety))
    expected = np.split(prior(model.rankers[variety], wide), wide.batch(np.arange(len(wide))).first[1:-1])
    plain = model.with_files(type(model.reranker)().files())
    [result] = segment([document], model=plain, variety=variety)
    for token, own in enumerate(expected):
        by_cuts = dict(zip(wide.options[wide.word[token]], np.exp(own) / np.exp(own).sum(), strict=True))
        found = {cuts: p for cuts, p in result.ranked(token) if cuts in by_cuts}
        assert {cuts: p / sum(found.values()) for cuts, p in found.items()} == pytest.approx(
            by_cuts, abs=1e-4
        )


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.lists(st.sampled_from(WORDS), max_size=6), st.sampled_from(VARIETIES)), max_size=4)
)
def test_a_document_among_other_varieties_is_cut_as_among_its_own(drawn):
    documents = [Document("", " ".join(words), variety=variety) for words, variety in drawn]
    for index, mixed in enumerate(segment(documents)):
        alike = [replace(each, variety=mixed.variety) for each in documents]
        alone = list(segment(alike))[index]
        assert (mixed.words, mixed.options) == (alone.words, alone.options)
        assert mixed.probabilities == pytest.approx(alone.probabilities, abs=1e-4)


@pytest.mark.parametrize("variety", VARIETIES)
def test_a_ranker_remembers_the_forms_of_its_gold_alone(variety):
    assert shipped_model().varieties.remembers(variety, ["בבית", "בקלמזגר"]).tolist() == [True, False]


def test_a_single_verse_with_cantillation_is_biblical_and_a_quoted_word_is_not():
    texts = ["אַבָּ֥א הָלַ֖ךְ אֶל־הַגָּֽן׃", "המילה הָלַ֖ךְ מוטעמת כאן בטפחא, ולכן הקורא עוצר אחריה."]
    assert [each.variety for each in segment([Document("", text) for text in texts])] == [
        "biblical",
        "modern",
    ]
