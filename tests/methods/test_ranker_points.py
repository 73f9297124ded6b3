"""Model-labelled pairs whose letters are the same, so that only the points can tell them apart."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckseg.methods.ranker.vowels import vowels_of
from duckseg.pipeline import segment
from duckseg.text.document import Document, pieces_of
from duckseg.text.forms import form_of

PAIRS = [
    ("בְּ|צֵל", "בָּצָל"),
    ("שֶׁ|כָּל", "שֵׂכֶל"),
    ("שֶׁ|בָּ|הּ", "שָׁבָה"),
    ("הַ|פְּסִיקָה", "הִפְסִיקָה"),
    ("הַ|סֵּדֶר", "הֶסְדֵּר"),
    ("הַ|קַּלֶּטֶת", "הַקְלָטַת"),
    ("מִ|שְּׁנֵי", "מִשְׁנִי"),
    ("בְּ|דַקָּה", "בָּדְקָה"),
    ("חֲבֵר|וֹ", "חָבְרוּ"),
    ("חֲבֵרִ|י", "חַבְרֵי"),
    ("גּוּפָ|הּ", "גּוּפָה"),
    ("בְּנ|וֹ", "בְּנוּ"),
    ("בְּנ|וֹ", "בָּ|נוּ"),
    ("וְ|עַד", "וַעַד"),
]


def cut(word):
    segmented = next(segment([Document("a", word)]))
    return "|".join(pieces_of(word, segmented.cuts(0)))


@pytest.mark.parametrize("pair", PAIRS)
@pytest.mark.parametrize("order", ["NFC", "as typed"])
def test_points_choose_the_reading(pair, order):
    expected = [unicodedata.normalize(order, each) if order == "NFC" else each for each in pair]
    words = [each.replace("|", "") for each in expected]
    assert form_of(words[0]) == form_of(words[1])
    assert list(map(cut, words)) == expected


@pytest.mark.parametrize("expected", ["שֶׁלּ|וֹ", "שָׁמַרְתִּי", "הַצָּעָה", "בְּרִית", "מִלָּה", "קַסְטְרוֹ"])
def test_stems_that_are_pointed_like_affixes_stay_whole(expected):
    assert cut(expected.replace("|", "")) == expected


@pytest.mark.parametrize(
    "expected",
    [
        "הֵם טָסוּ לְ|מָרוֹקוֹ בַּ|קַּיִץ",
        "הַ|צַּיָּר פִּיקָאסוֹ נוֹלַד בִּ|סְפָרַד",
        "הוּא קָרָא עִתּוֹן מְקוֹמִי",
        "הוּא יָשַׁב בִּ|מְקוֹמִ|י",
        "הַ|יֶּלֶד אִבֵּד אֶת כַּדּוּר|וֹ",
        "ה|מלחין ג'ובאני פַּאִיזְיֶלּוֹ נולד ב|איטליה",
    ],
)
def test_an_ending_that_stems_have_too_is_left_to_the_word_and_its_sentence(expected):
    segmented = next(segment([Document("a", expected.replace("|", ""))], variety="modern"))
    found = ("|".join(pieces_of(word, segmented.cuts(n))) for n, word in enumerate(segmented.words))
    assert " ".join(found) == expected


@pytest.mark.parametrize("expected", ["ו|ב|בית|וֹ", "ב|שׁלום", "ה|סְפרים", "ל|ילדִים", "ה|שִׁנוי"])
def test_a_stray_point_does_not_spoil_the_prefixes(expected):
    assert cut(expected.replace("|", "")) == expected


def test_brackets_and_cantillation_leave_the_points_as_they_are():
    assert vowels_of("[הַ]סֵּפֶר") == vowels_of("הַסֵּ֖פֶר") == vowels_of("הַסֵּפֶר") != (0,) * 4


@given(st.text("אבהוש\u05b8\u05bc\u05c1\u0596\ufb2a\ufb4f'[]a1\u200f", min_size=1, max_size=6))
def test_each_letter_of_the_form_has_its_points(word):
    assert len(vowels_of(word)) == len(form_of(word))
