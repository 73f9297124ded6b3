"""CoNLL-U that lists words with no range lines, and sentences of any length."""

import re
import tracemalloc

import pytest

from duckseg.formats.writing import write
from duckseg.text.document import Document
from tests.formats.helpers import assert_valid, cause, gold_pieces, only, read, segmented, written


def sentence(words, text=None):
    """A word that ends in + has no space after it."""
    lines = [f"# text = {text}"] if text else []
    for number, word in enumerate(words.split(), 1):
        spacing = "SpaceAfter=No" if word.endswith("+") else "_"
        lines.append("\t".join([str(number), word.rstrip("+"), "lemma", "X", *"_____", spacing]))
    return "\n".join(lines) + "\n\n"


@pytest.mark.parametrize(
    ("words", "text", "gold"),
    [
        ("ישבנו ב צל ה עץ", "ישבנו בצל העץ", "ישבנו ב|צל ה|עץ"),
        ("ישבנו ב+ צל ה+ עץ+ .", None, "ישבנו ב|צל ה|עץ ."),
        ('ו ב צה"ל , ב - 1990', 'ובצה"ל, ב-1990', 'ו|ב|צה"ל , ב - 1990'),
        ("ב ה_ בית ו ב בית_ _של_ _הם .", "בבית ובביתם.", "ב|בית ו|ב|בית|ם ."),
        ("לראותו את _הוא שם", "לראותו שם", "לראות|ו שם"),
        ("ישב ב ה בית ה גדול", "ישב בבית הגדול", "ישב ה|גדול"),
    ],
)
def test_words_are_joined_into_their_written_tokens(words, text, gold):
    document = only("a.conllu", sentence(words, text), gold=True)
    assert gold_pieces(document) == gold.split()
    assert text in (None, document.text)
    output = written("conllu", document)
    assert output.count("\tlemma\t") == len(words.split())
    assert_valid(output, level=2)


def test_words_that_do_not_spell_their_text_give_no_gold():
    content = sentence("ב צל", "בצל") + sentence("אחר לגמרי", "ישבנו בבית")
    document = only("a.conllu", content, gold=True)
    assert gold_pieces(document) == ["ב|צל"]
    assert "at lines 6." in document.notes[0]


def test_words_with_nothing_to_join_them_are_no_gold():
    assert "cannot be gold" in cause("a.conllu", sentence("ישבנו ב צל ה עץ"), gold=True)
    assert "prefixes stand as words" in only("a.conllu", sentence("ישבנו ב צל ה עץ")).notes[0]


def test_tokens_that_a_person_split_stay_apart():
    content = sentence("בית+ ספר").replace("SpaceAfter=No", "SpaceAfter=No|Segmentation=gold")
    assert gold_pieces(only("a.conllu", content, gold=True)) == ["בית", "ספר"]


@pytest.mark.parametrize("name", ["gold/wiki-dev.conllu", "gold/knesset-dev.conllu", "files/htb-dev.conllu"])
def test_a_real_treebank_without_its_ranges_gives_the_same_gold(shared, name):
    def gold(text):
        documents = read("a.conllu", text, gold=True)
        return {(each.id, *item) for each in documents for item in each.gold.items()}

    text = (shared / "data" / name).read_text("utf-8")
    whole, without = gold(text), gold(re.sub(r"(?m)^\d+-\d+\t.*\n", "", text))
    # A range may also cover a hyphen or a quotation mark, which then parts tokens.
    spans = {item[:2] for item in whole}
    assert {item for item in without if item[:2] in spans} <= whole
    assert len(whole & without) > 0.98 * len(whole)


def test_a_long_sentence_is_written_a_part_at_a_time():
    scored = segmented(Document("a", "ובבית הגדול " * 30_000))
    tracemalloc.start()
    tokens = sum(chunk.count("TokenRange=") for chunk in write("conllu", [scored]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tokens == 60_000
    assert peak < 350 * tokens
