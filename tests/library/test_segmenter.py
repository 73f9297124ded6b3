import pickle
import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import duckseg
from tests.support.store import ONION, SHADE

TEXTS = st.text("אבהולמשםך ְָּ\"'.,-\n\t\u200f\xa0a1😀", max_size=40)


def readings(result):
    return [(token.start, token.candidates) for token in result]


@given(TEXTS)
@example(SHADE)
@example("\ud800 בבית\0")
def test_the_parts_of_a_result_agree_and_give_the_text_back(text):
    result = duckseg.segment(text)
    assert result.text == result.marked("") == result.marked("|").replace("|", "") == text
    assert [token for sentence in result.sentences for token in sentence.tokens] == list(result)
    assert len(result) == len(result.tokens)
    for part in (*result.tokens, *result.sentences):
        assert text[part.start : part.end] == part.text
    for token in result:
        assert "".join(token.pieces) == token.text
        assert token.candidates[0] == (token.pieces, token.p)
        assert sum(candidate.p for candidate in token.candidates) == pytest.approx(1, abs=1e-4)


def test_empty_texts_keep_their_places(any_method):
    segmenter = duckseg.load(method=any_method)
    assert list(map(len, segmenter.segment_all(iter(["", "בבית הספר", " \n", "שלום", ""])))) == [
        0,
        2,
        0,
        1,
        0,
    ]
    assert segmenter.segment("").sentences == []
    assert segmenter.segment_all([]) == []


def test_the_texts_are_witnesses_for_each_other():
    segmenter = duckseg.load(method="published", levels="corpus")
    for other, expected in (("הבצל והבצל", "בצל"), ("הצל מהצל", "ב|צל")):
        assert segmenter.segment_all(["בצל", other])[0].marked() == expected
        assert segmenter("בצל", context=[other]).marked() == expected


@pytest.mark.parametrize(
    ("call", "given", "message"),
    [
        ("segment", "בבית".encode(), "text must be a str, not bytes"),
        ("segment", ["בבית"], "text must be a str, not list"),
        ("segment", duckseg.Document("d", None), "text must be a str, not NoneType"),
        ("segment_all", "בבית", "not a single str"),
        ("segment_all", None, "not a single NoneType"),
        ("segment_all", ["בבית", float("nan")], r"texts\[1\] must be a str, not float"),
    ],
)
def test_what_is_not_text_is_named(call, given, message):
    with pytest.raises(TypeError, match=message):
        getattr(duckseg.load(), call)(given)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "bert"}, "no method 'bert'"),
        ({"levels": ["verse"]}, "'verse'"),
        ({"levels": []}, "at least"),
    ],
)
def test_a_bad_option_is_refused_at_once(options, message):
    with pytest.raises(duckseg.UserError, match=message):
        duckseg.load(**options)


def test_a_segmenter_and_its_results_survive_saving_and_pickling(tmp_path):
    segmenter = duckseg.load(levels=["document"])
    result = segmenter(ONION)
    segmenter.save(tmp_path / "saved.duck")
    assert readings(duckseg.load(tmp_path / "saved.duck", levels=["document"])(ONION)) == readings(result)
    assert readings(pickle.loads(pickle.dumps(segmenter))(ONION)) == readings(result)
    assert readings(pickle.loads(pickle.dumps(result))) == readings(result)


def test_a_long_text_has_a_short_repr():
    result = duckseg.segment("נסעתי לירושלים " * 500)
    assert repr(result).startswith("Segmentation(tokens=1000, text='נסעתי")
    assert max(len(repr(each)) for each in (result, *result.sentences, result.tokens[1])) < 90
    assert "('ל', 'ירושלים')" in repr(result.tokens[1])


def test_every_public_name_exists():
    assert [getattr(duckseg, name).__name__ for name in duckseg.__all__] == duckseg.__all__
    assert not hasattr(duckseg, "segmant")


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import duckseg", {"numpy"}),
        ("from webapp.cli import duck; duck(['--help'], standalone_mode=False)", {"numpy"}),
        ("import duckseg; duckseg.segment('בבית')", {"webapp", "click"}),
    ],
)
def test_nothing_heavy_is_imported(code, unwanted):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    heavy = {"flask", "sqlite3", "scipy", "torch", "spacy", *unwanted}
    assert not heavy & set(loaded.decode().splitlines()[-1].split())
