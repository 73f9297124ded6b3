from dataclasses import replace

import numpy as np
import pytest

from duckseg.context.corpus import Corpus
from duckseg.methods.ranker import two_word_readings
from duckseg.methods.ranker.model import LostSpaceWeights
from duckseg.model import shipped_model
from duckseg.pipeline import segment
from duckseg.text.document import Document, pieces_of


def candidates(word, method="best"):
    [result] = segment([Document("d", f"אתמול {word} בעיר")], method)
    assert result.words[1] == word
    return {"|".join(pieces_of(word, cuts)): p for cuts, p in result.ranked(1)}


@pytest.mark.parametrize(
    "reading", ["ה|ממשלה|החליטה", "ירושלים|היא", "תלמידי|ה|אוניברסיטה", "ה|חוק|ו|ה|תקנות"]
)
def test_two_words_with_the_space_lost_are_cut_there_and_at_their_own_affixes(reading):
    found = candidates(reading.replace("|", ""))
    assert max(found, key=found.get) == reading
    assert found[reading] < 0.99
    assert sum(found.values()) == pytest.approx(1)


@pytest.mark.parametrize("word", ["אנטישמיות", "רוזנברג", "וכשהתקליטונים", "דוידשווילי", "בקדייטינג"])
def test_a_long_word_or_a_rare_name_is_not_taken_for_two(word):
    found = candidates(word)
    assert max(found, key=found.get) in candidates(word, "duck")


def test_the_other_methods_keep_to_the_affix_lists():
    assert "ירושלים|היא" not in candidates("ירושליםהיא", "duck")


def readings(ranker, text):
    corpus = Corpus([Document("d", text)])
    return two_word_readings(ranker, corpus, np.arange(len(corpus)))


def test_a_forms_reading_is_the_same_in_any_text():
    ranker, forms = shipped_model().rankers["modern"], ["ספרשירים", "הממשלההחליטה", "ירושליםהיא", "שלוםרב"]
    alone = {form: readings(ranker, form)[form] for form in forms}
    assert readings(ranker, " ושירים על הספר ".join(forms * 2)) == alone


def test_the_weights_are_the_rankers_own():
    assert (
        readings(replace(shipped_model().rankers["modern"], lost_spaces=LostSpaceWeights()), "ירושליםהיא")
        == {}
    )
