"""Sefaria's JSON, OSIS and the vertical format; and references through every export."""

import json

import pytest

from duckseg.text.document import Document
from tests.formats.helpers import assert_valid, cause, gold_pieces, only, read, segmented, written


def lines(document):
    ends = [*(start for start, _ in document.references[1:]), None]
    return [
        (label, document.text[a:b].strip()) for (a, label), b in zip(document.references, ends, strict=True)
    ]


def sefaria(text, **fields):
    return json.dumps({"title": "Onions", "heTitle": "בצלים", "text": text, **fields}, indent=1)


def test_sefaria():
    note = '<sup class="footnote-marker">1</sup><i class="footnote">ה<i>ער</i>ה</i>'
    document = only("a.json", sefaria([[f"<b>ב</b>צל{note} טרי", "", "שום&nbsp;יבש"], [], ["עץ"]]))
    assert lines(document) == [("1:1", "בצל טרי"), ("1:3", "שום\xa0יבש"), ("3:1", "עץ")]
    assert (document.title, document.notes) == ("בצלים", ["Left out: footnotes (1)."])


def test_sefaria_by_folio_and_by_part():
    talmud = sefaria([[], [], ["בצל"], ["שום", "עץ"]], sectionNames=["Daf", "Line"])
    assert lines(only("a.json", talmud)) == [("2a:1", "בצל"), ("2b:1", "שום"), ("2b:2", "עץ")]
    parts = sefaria({"Preface": ["בצל"], "": [["שום"]]})
    assert lines(only("a.json", parts)) == [("Preface 1", "בצל"), ("1:1", "שום")]
    assert "API" in cause("a.json", sefaria(["בצל"], toSections=[3]))
    assert "segment 2 is not text" in cause("a.json", sefaria(["בצל", 7]))


def osis(*books):
    return (
        f"<osis><osisText><header><work><title>תנך</title></work></header>{''.join(books)}</osisText></osis>"
    )


def test_osis_with_verses_as_elements_or_as_milestones():
    first = '<div type="book" osisID="A"><verse osisID="A.1.1">בצל<note>ה</note> טרי</verse></div>'
    second = (
        '<div type="book" sID="b" osisID="B"/><verse sID="v" osisID="B.2.3"/><l>שום</l><l>יבש</l>'
        '<verse eID="v"/><title>כותרת</title><div type="book" eID="b"/>'
    )
    a, b = read("bible.xml", osis(first, second))
    assert (a.id, lines(a), a.notes) == ("bible-A", [("A.1.1", "בצל טרי")], ["Left out: note (1)."])
    assert (b.title, lines(b)) == ("B", [("B.2.3", "שום יבש"), ("", "כותרת")])


def test_slashes_in_osis_words_are_cuts():
    verse = '<verse osisID="A.1.1">\n<w>בְּ/צֵל</w><seg>־</seg><w>עֵץ</w>\n<w>גַּנּ/וֹ</w><seg>׃</seg></verse>'
    document = only("a.xml", osis(verse), gold=True)
    assert document.tokens.words(document.text) == ["בְּצֵל", "־", "עֵץ", "גַּנּוֹ", "׃"]
    assert gold_pieces(document) == ["בְּ|צֵל", "עֵץ", "גַּנּ|וֹ"]


REFERRING = Document(
    "book",
    "פתיחה. ישבנו בצל, בעץ <5>.\nסוף",
    'ה"ספר & <עוד>',
    references=[(7, "1:1"), (18, 'ב|ג = "ד" <&>'), (27, "")],
    gold={(13, 16): (1,)},
)
ENDINGS = {"tsv": "tsv", "conllu": "conllu", "jsonl": "jsonl", "tei": "xml", "vertical": "vrt"}


@pytest.mark.parametrize("format", ENDINGS)
def test_references_and_gold_come_back(format):
    again = only(f"a.{ENDINGS[format]}", written(format, REFERRING, marked=True), gold=True)
    assert segmented(again).references == segmented(REFERRING).references
    assert (again.id, again.title, gold_pieces(again)) == ("book", REFERRING.title, ["ב|צל"])
    assert format == "tsv" or again.text == REFERRING.text
    assert again.tokens.breaks.tolist() == segmented(REFERRING).tokens.breaks.tolist()


def test_a_treebanks_references_are_not_written_twice():
    conllu = written("conllu", REFERRING, marked=True)
    assert_valid(conllu)
    assert written("conllu", only("a.conllu", conllu), marked=True).count("Ref=") == conllu.count("Ref=") == 8


def test_a_rows_id_is_its_reference_unless_it_is_its_title():
    titled, untitled = read("a.csv", "id,title,text\n7,ירק,בצל\n8,,שום\n")
    assert (titled.references, untitled.references, untitled.title) == ([(0, "7")], [], "8")


def test_vertical():
    assert written("vertical", Document("a", "בצל<", gold={(0, 3): (1,)}, references=[(3, "2")])) == (
        '<text id="a" title="" category="" date="">\n<p>\n<s>\n'
        "בצל\tב|צל\tgold\t_\n<g/>\n&lt;\t&lt;\tsettled\t2\n</s>\n</p>\n</text>\n"
    )


def test_another_tools_vertical_gives_tokens_alone():
    document = only("a.vert", '<doc id="x">\n<s>\nבצל\tבצל\tNN\n<g/>\n.\t.\tPUNCT\n</s>\n</doc>\n')
    assert (document.id, document.text, document.own_cuts) == ("x", "בצל.", {})
    assert document.notes == ["Left out: the columns after the token."]
