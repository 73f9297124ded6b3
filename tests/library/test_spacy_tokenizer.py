import pickle

import pytest
import spacy
from hypothesis import example, given
from hypothesis import strategies as st

import duckseg
from duckseg.spacy_tokenizer import NAME, add_to
from duckseg.util.files import json_file

NLP = add_to(spacy.blank("he"))
TEXT = "נסעתי לירושלים ובבית"
ONLY_VAV = ["נסעתי", "לירושלים", "ו", "בבית"]


def words(doc):
    return [token.text for token in doc]


@pytest.fixture
def path(tmp_path):
    """Of a model whose only affix is ו."""
    lists = json_file({"prefixes": [["ו"]], "suffixes": [], "pronoun_stems": []})
    duckseg.load().model.with_files({"affixes.json": lists}).save(tmp_path / "vav.duck")
    return tmp_path / "vav.duck"


@given(st.text("בלהית ָ.  \n\r\t\xa0\u200f\u2028a😀", max_size=30))
@example("")
@example("  לבית  \n\n בבית ")
@example("\u200f בבית \u200f\0")
def test_the_text_is_kept_whatever_its_whitespace(text):
    doc = NLP(text)
    assert doc.text == text
    found = {(token.idx, token.text) for token in doc}
    for token in duckseg.segment(text):
        assert {
            (token.start + at, piece) for at, piece in zip((0, *token.cuts), token.pieces, strict=True)
        } <= found


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("בבית", ["בבית"]),
        (" \nישבנו בבית.  ונסענו.\n\nלירושלים\n", ["ישבנו בבית.", "ונסענו.", "לירושלים"]),
    ],
)
def test_sentences_start_at_a_words_first_piece(text, sentences):
    assert [sentence.text.strip() for sentence in NLP(text).sents] == sentences


def test_a_saved_or_pickled_pipeline_keeps_its_model_and_options(path, tmp_path):
    nlp = add_to(spacy.blank("he"), duckseg.load(path, levels="document"))
    nlp.to_disk(tmp_path / "saved")
    restored = add_to(spacy.blank("he")).from_bytes(nlp.to_bytes())
    for each in (spacy.load(tmp_path / "saved"), pickle.loads(pickle.dumps(nlp)), restored):
        assert words(each(TEXT)) == ONLY_VAV != words(NLP(TEXT))
        assert each.tokenizer.segmenter.levels == ("document",)
        assert each(TEXT).vocab is each.vocab


def test_a_pipeline_from_a_config_outlives_the_file_that_it_names(path, tmp_path):
    nlp = spacy.blank("he", config={"nlp": {"tokenizer": {"@tokenizers": NAME, "model": str(path)}}})
    nlp.to_disk(tmp_path / "saved")
    path.unlink()
    assert words(spacy.load(tmp_path / "saved")(TEXT)) == ONLY_VAV


def test_batches_keep_the_order():
    texts = ["בבית", "", "לירושלים ", TEXT, "\n"]
    assert [doc.text for doc in NLP.pipe(NLP.tokenizer.pipe(iter(texts), batch_size=2))] == texts
