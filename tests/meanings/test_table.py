import pytest

from duckseg.candidates.affixes import affixes_for
from duckseg.meanings.candidate import meaning_of
from duckseg.meanings.table import SHIPPED, Entry, Sense, Table, shipped_table
from duckseg.text.document import cuts_of
from duckseg.training.meanings import building, lexicons
from duckseg.training.meanings.lexicons import plain_points


def meaning(reading, table=None):
    pieces = reading.split("|")
    return meaning_of("".join(pieces), cuts_of(pieces), affixes_for(), table or shipped_table())


def sense(pointed, part_of_speech=""):
    return Sense(plain_points(pointed), part_of_speech)


@pytest.mark.parametrize(
    ("reading", "pointed", "part_of_speech"),
    [
        ("בצל", "בָּצָל", "noun"),
        ("ב|צל", "צֵל", "noun"),
        ("ש|דיבר", "דִּבֵּר", "verb"),
        ("ב|מקומ|ו", "מְקוֹמ|וֹ", "noun"),
        ("של|הם", "שֶׁל", "preposition"),
        ("עלי|ו", "עָלָי|ו", ""),
    ],
)
def test_the_first_sense(reading, pointed, part_of_speech):
    assert meaning(reading).senses[0] == sense(pointed, part_of_speech)


@pytest.mark.parametrize(
    ("reading", "verb", "is_offered"),
    [
        ("ה|זרקה", "זָרְקָה", False),
        ("ו|ל|חזרה", "חָזְרָה", False),
        ("זרקה", "זָרְקָה", True),
        ("כש|זרקה", "זָרְקָה", True),
        ("ה|זורק", "זוֹרֵק", True),
        ("ל|זרוק", "זְרֹק", True),
    ],
)
def test_no_finite_verb_follows_an_article_or_a_preposition(reading, verb, is_offered):
    offered = [each for each in meaning(reading).senses if each.pointed == plain_points(verb)]
    assert offered == [sense(verb, "verb")] * is_offered


def test_a_prefix_has_points_only_where_the_bible_has_the_whole_token():
    assert meaning("ב|צל").in_bible == (plain_points("בְּ|צֵל"),)
    assert meaning("ב|מחשב").senses and not meaning("ב|מחשב").in_bible


@pytest.mark.parametrize("reading", ["עליו", "אחיו", "מקומו", "ב|זגזגפ"])
def test_no_sense_speaks_for_a_reading_that_is_no_word(reading):
    assert not meaning(reading).senses


def test_a_pointing_with_the_article_is_not_offered_for_the_frozen_expression():
    assert meaning("במקום").senses == (sense("בִּמְקוֹם"), sense("", "preposition"))
    assert plain_points("בַּ|מָּקוֹם") in meaning("ב|מקום").in_bible


def test_precedent_is_out_of_all_cuts_of_the_form_and_of_no_longer_form():
    counts = {"ב|צל": (1, 0, 5, 0), "בצל": (2, 3, 0, 0), "בצלם": (9, 9, 9, 9)}
    table = Table.of({cut: Entry(counts=each) for cut, each in counts.items()})
    assert meaning("ב|צל", table).precedents == [("wiki", 1, 3), ("knesset", 0, 3), ("bible", 5, 5)]
    assert not meaning("בצ", table).precedents


@pytest.mark.parametrize(
    ("pointed", "listed", "is_spelling"),
    [
        ("דִּבֵּר", "דיבר", True),
        ("תִּקְוָה", "תקווה", True),
        ("דְּבָרַי", "דבריי", True),
        ("דִּבְרֵי", "דבריי", False),
        ("דָּבָר", "דובר", False),
    ],
)
def test_full_spellings(pointed, listed, is_spelling):
    assert (listed in lexicons.spellings(plain_points(pointed), [listed])) == is_spelling


def test_a_page_of_several_words_gives_none_of_its_pointings_a_part_of_speech(tmp_path):
    rows = ["ספר\tnoun\tסֵפֶר|סָפַר|הַסֵּפֶר|סִפְרוֹ", "סל\tnoun\tסַל|הַסַּל|סַלּוֹ|סַלְּכֶם"]
    (tmp_path / "forms").write_text("\n".join(rows), "utf-8")
    assert set(lexicons.wiktionary(tmp_path / "forms")) == {
        *(("ספר", each) for each in (sense("", "noun"), sense("סֵפֶר"), sense("סָפַר"))),
        *(("סל", each) for each in (sense("", "noun"), sense("סַל", "noun"))),
        ("סל|ו", sense("סַלּ|וֹ", "noun")),
        ("סל|כם", sense("סַלְּ|כֶם", "noun")),
    }


def test_a_build_counts_dev_only_if_asked_and_takes_no_points_from_it(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "DEV", {"bible": building.DEV["bible"]})
    files = dict.fromkeys(building.TRAIN.values(), "בצל\tב|צל\n")
    files |= {building.TRAIN["bible"]: "בְּצֵ֣ל\tבְּ|צֵ֣ל\n", building.DEV["bible"]: "בַּצֵּל\tבַּ|צֵּל\n"}
    files |= {"gold/wiki-test.tsv": "בצל\tב|צל\n", "older/gold/medieval-dev.tsv": "בצל\tב|צל\n"}
    for name in (
        "wiktionary-forms.tsv",
        "unimorph.tsv",
        "unimorph-pointed.tsv",
        "first-names.txt",
        "last-names.txt",
    ):
        files[f"lexicons/{name}"] = ""
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    for with_dev in (False, True):
        expected = Entry((), (plain_points("בְּ|צֵל"),), (1, 1, 1 + with_dev, 1))
        assert building.build(tmp_path, with_dev).entries("בצל") == {"ב|צל": expected}


def test_the_shipped_table_is_small():
    assert SHIPPED.stat().st_size < 3_000_000


@pytest.mark.parametrize(
    ("word", "is_name"), [("זמן", False), ("מתאמי", False), ("מיכל", True), ("הדס", True)]
)
def test_a_common_noun_is_not_called_a_name(word, is_name):
    assert any(sense.part_of_speech == "name" for sense in shipped_table().entry([word]).senses) == is_name
