import json
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckseg.formats.common import bars
from duckseg.formats.writing import FORMATS, LeftOut
from duckseg.text.document import Document, pieces_of
from duckseg.text.forms import letter_offsets
from tests.formats.helpers import assert_valid, gold_pieces, only, segmented, written

WORDS = ["בצל", "והבית", 'לצה"ל', "בְּצֵל", "שלו", "17", "word", "#", "|", "\\", "_", '"', ",", ".", "?", "-"]
GAPS = ["", " ", " ", "  ", "\n", "\r\n\r\n", "\t", "\xa0", " \u200f", "\u2028"]
LABELS = st.sampled_from(["כותרת", "a = b", "# שם | עם סימנים"])


@st.composite
def reviewed(draw):
    parts = draw(st.lists(st.tuples(st.sampled_from(GAPS), st.sampled_from(WORDS)), max_size=25))
    text = draw(st.sampled_from(GAPS)) + "שלום " + "".join(map("".join, parts)) + draw(st.sampled_from(GAPS))
    date = draw(st.sampled_from(["", "1999", "2021-11-28"]))
    scored = segmented(Document(draw(LABELS), normalize("NFC", text), draw(LABELS), draw(LABELS), date))
    for token in {0} | draw(st.sets(st.sampled_from(range(len(scored.words))))):
        scored.gold[token] = tuple(
            cut for cut in letter_offsets(scored.words[token])[1:] if draw(st.booleans())
        )
    return scored


@pytest.mark.parametrize("format", ["tsv", "conllu", "jsonl"])
@given(scored=reviewed())
def test_export_reads_back(format, scored):
    back, was = only(f"a.{format}", written(format, scored, marked=True), gold=True), scored.document
    assert (back.id, back.title, back.category, back.date) == (was.id, was.title, was.category, was.date)
    assert back.tokens.words(back.text) == scored.words
    assert back.tokens.breaks.tolist() == scored.tokens.breaks.tolist()
    assert {back.tokens.spans().index(span): cuts for span, cuts in back.gold.items()} == scored.gold
    assert format == "tsv" or back.text == was.text


@given(scored=reviewed())
def test_text_is_the_input_with_bars_at_the_cuts(scored):
    pieces = bars.split(written("text", scored))
    assert "".join(pieces) == scored.document.text
    assert len(pieces) == 1 + sum(len(scored.cuts(token)) for token in range(len(scored.words)))


@given(st.lists(st.text("א|\\", min_size=1), min_size=1))
def test_bars_and_backslashes_survive(pieces):
    assert bars.split(bars.joined(pieces)) == pieces


def test_only_a_literal_bar_is_escaped():
    assert bars.joined(["a\\b|c", "d"]) == "a\\b\\|c|d"


def test_documents_in_text_are_set_apart():
    assert written("text", Document("a", "1"), Document("b", "2\n"), Document("c", "3")) == "1\n\n2\n\n3"


@pytest.fixture
def partly_gold():
    """A speaker's label and a gold sentence; a sentence with one guess; a line that is all excluded."""
    scored = segmented(Document("a", "משה: בצל 17.\nוהבית בצל.\nמשה:"))
    scored.gold, scored.excluded = {0: (), 2: (1,), 6: ()}, {0, 1, 8, 9}
    scored.remarks = {2: {"CorrectForm": "בצל עץ"}}
    return scored


def test_export_marks_every_token(partly_gold):
    rows = [line.split("\t") for line in written("tsv", partly_gold, marked=True).split("\n") if "\t" in line]
    statuses = ["excluded", "excluded", "gold", "settled", "settled", "machine", "gold", "settled"]
    assert [row[2] for row in rows[:8]] == statuses
    assert rows[2] == ["בצל", "ב|צל", "gold", "CorrectForm=בצל\\sעץ"]
    assert "CorrectForm=בצל\\sעץ" in written("conllu", partly_gold)
    token = json.loads(written("jsonl", partly_gold))["tokens"][2]
    assert (token["gold"], token["remarks"]) == (["ב", "צל"], {"CorrectForm": "בצל עץ"})


@pytest.mark.parametrize("format", ["text", "tsv", "conllu"])
def test_gold_only_writes_complete_sentences_and_counts_the_rest(format, partly_gold):
    left_out = LeftOut()
    output = written(format, partly_gold, marked=True, gold_only=True, left_out=left_out)
    assert left_out.sentences == 1
    if format == "text":
        assert output == "ב|צל 17.\n"
    else:
        back = only(f"a.{format}", output, gold=True)
        assert (back.tokens.words(back.text), gold_pieces(back)) == (["בצל", "17", "."], ["ב|צל"])


def test_gold_only_json_has_no_guess(partly_gold):
    tokens = json.loads(written("jsonl", partly_gold, gold_only=True))["tokens"]
    pieces = [["|".join(each["pieces"]) for each in token["candidates"]] for token in tokens]
    assert pieces == [[], [], ["ב|צל"], ["17"], ["."], [], ["בצל"], ["."], [], []]
    assert tokens[0]["gold"] is None


def test_gold_only_conllu_is_valid_around_the_gaps():
    scored = segmented(Document("a", "בצל(משה)בצל.בצל\nבצל"))
    scored.gold, scored.excluded = dict.fromkeys([0, 4, 7], (1,)), {1, 2, 3}
    scored.tokens.breaks[6] = 1
    assert_valid(written("conllu", scored, gold_only=True))


def test_json_candidates_are_best_first_and_join_to_the_token():
    scored = segmented(Document("a", "ובצל"))
    [token] = json.loads(written("jsonl", scored))["tokens"]
    probabilities = [candidate["p"] for candidate in token["candidates"]]
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) == pytest.approx(1)
    assert token["candidates"][0]["pieces"] == pieces_of("ובצל", scored.cuts(0))


@pytest.mark.parametrize("format", FORMATS)
def test_no_documents_give_no_output(format):
    assert written(format) == ""
