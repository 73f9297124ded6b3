import pytest

from duckseg.candidates.settled import may_hide_a_cut


@pytest.mark.parametrize("word", ["דלא", "אדיר", "פי", "דא", "ד100", "דABC", "דְּלָא", "דר'"])
def test_a_word_that_some_scheme_could_cut(word):
    assert may_hide_a_cut(word)


@pytest.mark.parametrize("word", [".", "1990", "DNA", "ד", "ה'", "7א", "על", "אֶת"])
def test_a_token_that_none_could(word):
    assert not may_hide_a_cut(word)
