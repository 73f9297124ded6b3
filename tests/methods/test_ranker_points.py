"""Model-labelled pairs whose letters are the same, so that only the points can tell them apart."""

import unicodedata

import pytest

from duckseg.candidates.affixes import affixes_for
from duckseg.methods.ranker import points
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


@pytest.mark.parametrize("word", ["ובביתוֹם", "בשׁלום", "הסְפר"])
def test_a_stray_point_says_nothing_about_the_prefixes(word):
    candidates = [each for each in affixes_for().candidates(form_of(word)) if not each.suffix]
    assert points.evidence(word, candidates) == [0] * len(candidates)


def test_the_points_of_a_letter_in_an_editors_brackets_count():
    candidates = affixes_for().candidates("הספר")
    assert points.evidence("[הַ]סֵּפֶר", candidates) == points.evidence("הַסֵּפֶר", candidates)
