"""TEI in, and out again with words and cuts."""

import bz2
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lxml import etree

from duckseg.formats.filetypes.tei.correcting import corrected
from duckseg.text.document import Document
from duckseg.text.references import labels_at
from tests.formats.helpers import cause, gold_pieces, only, read, segmented, written

HEADER = (
    "<teiHeader><fileDesc><titleStmt><title>ספר\n הצל</title></titleStmt><publicationStmt><p>כותר</p>"
    "</publicationStmt><sourceDesc><p>מקור</p></sourceDesc></fileDesc></teiHeader>"
)
NAMESPACE = 'xmlns="http://www.tei-c.org/ns/1.0"'


def tei(body, prolog='<?xml version="1.0" encoding="UTF-8"?>\r\n<!-- <mediawiki> -->\n'):
    return f"{prolog}<TEI {NAMESPACE}>{HEADER}<text><body>{body}</body></text></TEI>\n<!-- סוף -->"


def without_added_tags(xml):
    return re.sub(r"</?(?:w|m|pc|seg)\b[^>]*>", "", xml)


def with_gold(document, *readings):
    scored = segmented(document)
    for reading in readings:
        pieces = reading.split("|")
        cuts = tuple(len("".join(pieces[:count])) for count in range(1, len(pieces)))
        scored.gold[scored.words.index("".join(pieces))] = cuts
    return scored


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>ישבנו\n   בצל</p><l>העץ</l>", "ישבנו בצל\nהעץ"),
        ("<p>אחד<lb/>שני</p>", "אחד שני"),
        ('<p>הבי\n <lb break="no"/>\n תה ולמ-<pb break="no"/>חרת</p>', "הביתה ולמחרת"),
        ('<p>הבי<pc>-</pc><lb break="no"/>תה</p>', "הביתה"),
        ("<p>ח<damage>ק</damage>יר<supplied>ו</supplied>ת</p>", "חקירות"),
        ("<p>יש <damage>\n <unclear>ז</unclear>\n </damage>כות</p>", "יש זכות"),
        ("<p>ח<supplied>\r\n\tקי \r\n</supplied>רות</p>", "חקירות"),
        ("<p>ל<persName>\n <hi>רבי</hi>\n <hi>מאיר</hi>\n</persName>.</p>", "לרבי מאיר."),
        ("<p>אמ<damage>ר\n </damage>לו<hi> כן </hi>הוא<hi>\n</hi>בא</p>", "אמר לו כן הוא בא"),
        ("<p>אמר<quote>\n <hi>שלום</hi>\n</quote>והלך</p>", "אמר שלום והלך"),
        ("<p><choice>\n<expan>רבי</expan>\n<abbr>ר׳</abbr></choice> מאיר</p>", "ר׳ מאיר"),
        ("<p>ב<choice> <sic>צך</sic> <corr>צל</corr> </choice></p>", "בצל"),
        ("<p>ב<subst> <del>ית</del> <add>צל</add> </subst><note>הערה</note></p>", "בצל"),
        ("<p><app><rdg>בית</rdg><lem>בצל</lem></app> <app><rdg>אחד</rdg><rdg>שני</rdg></app></p>", "בצל אחד"),
        ("<p>במ<gap/>בר</p>", "במ … בר"),
        ("<p>&#x5d1;צל &amp; <![CDATA[<שום>]]></p>", "בצל & <שום>"),
        ('<div type="edition"><p>בצל</p></div><div type="translation"><p>onion</p></div>', "בצל"),
    ],
)
def test_reading_text(body, text):
    document = only("a.xml", tei(body))
    assert (document.text, document.title) == (text, "ספר הצל")
    assert without_added_tags(written("tei", document)) == without_added_tags(tei(body))


def test_what_is_skipped_is_reported():
    body = "<p>בצל<note>א</note><note>ב</note><choice><orig>ג</orig><reg>ד</reg></choice></p>"
    assert only("a.xml", tei(body)).notes == ["Left out: note (2), reg (1)."]


@pytest.mark.parametrize("encoding", ["UTF-16", "windows-1255", "ISO-8859-8"])
def test_other_encodings_are_read_and_written_as_utf8(encoding):
    document = only("a.xml", tei("<p>בצל</p>").replace("UTF-8", encoding).encode(encoding))
    assert without_added_tags(written("tei", document)) == tei("<p>בצל</p>")


def test_it_is_told_from_other_xml_inside_bzip2():
    assert only("a.xml.bz2", bz2.compress(tei("<p>בצל</p>").encode())).text == "בצל"


def test_references():
    body = (
        '<pb n="3r"/><div n="2"><ab n="1">א</ab><ab n="2.2">ב <pb n="3v"/>ג</ab></div><ab xml:id="end">ד</ab>'
        '<p><milestone unit="chapter" n="5"/><milestone unit="verse" n="9"/>ה '
        '<milestone unit="chapter" n="6"/>ו</p>'
    )
    labels = [label for _, label in only("a.xml", tei(body)).references]
    assert labels == ["2.1, 3r", "2.2, 3r", "2.2, 3v", "end, 3v", "5.9, 3v", "6, 3v"]


OWN_WORDS = """<p><s><w lemma="צל">
  <m type="prep">ב</m>
  <m>צל</m>
</w> <w ana='#noun'>העץ</w> <pc join="left">.</pc></s>
<s><w>ובבית<w norm="ו"/><w norm="ב"/><w norm="בית"/></w> ישבנו</s></p>"""


def test_its_own_words_are_tokens_and_cuts():
    document = only("a.xml", tei(OWN_WORDS), gold=True)
    assert document.text == "בצל העץ. ובבית ישבנו"
    assert gold_pieces(document) == ["ב|צל", "העץ", ".", "ו|ב|בית"]
    assert document.tokens.sentences() == [range(3), range(3, 5)]
    assert not only("a.xml", tei(OWN_WORDS)).gold
    assert "no gold" in cause("a.xml", tei("<p><w>בצל</w></p>"), gold=True)


def test_its_own_words_keep_their_tags_unless_they_changed():
    xml = written("tei", with_gold(only("a.xml", tei(OWN_WORDS)), "ב|צל", "ה|עץ", "וב|בית"))
    assert '<w lemma="צל" ana="duck:gold">\n  <m type="prep">ב</m>' in xml
    assert "<w ana='#noun duck:gold'><m>ה</m><m>עץ</m></w>" in xml
    assert '<w ana="duck:gold"><m>וב</m><m>בית</m></w>' in xml
    assert gold_pieces(only("b.xml", xml, gold=True)) == ["ב|צל", "ה|עץ", "וב|בית"]


def test_a_word_that_crosses_a_tag_is_written_in_parts():
    xml = written("tei", with_gold(only("a.xml", tei("<p>הבי<damage>ת גדול</damage></p>")), "ה|בית"))
    assert (
        '<w ana="duck:gold" part="I"><m>ה</m><m part="I">בי</m></w>'
        '<damage><w ana="duck:gold" part="F"><m part="F">ת</m></w> '
    ) in xml


def test_a_cut_that_no_tag_can_mark_is_not_called_gold():
    xml = written("tei", with_gold(only("a.xml", tei("<p><g>בצ</g>ל</p>")), "ב|צל"))
    assert '<w ana="duck:unmarked"><g>בצ</g>ל</w>' in xml


def test_gold_only_keeps_the_file_and_gives_no_guess():
    xml = written("tei", with_gold(only("a.xml", tei("<p>בצל הבית</p>")), "ב|צל"), gold_only=True)
    assert '<w ana="duck:gold"><m>ב</m><m>צל</m></w> <w ana="duck:unmarked">הבית</w>' in xml


@pytest.mark.parametrize(
    ("text", "body"),
    [
        ("ישבנו בצל העץ סוף", "ישבנו <hi>ב</hi>צל העץ<lb/>סוף"),
        ("ישבנו בצך & העץ סוף", "ישבנו <hi>ב</hi>צך &amp; העץ<lb/>סוף"),
        ("וישבנו בצך העץ סוף", "וישבנו <hi>ב</hi>צך העץ<lb/>סוף"),
        ("ישבנו בצךהעץ סוף", "ישבנו <hi>ב</hi>צךהעץ<lb/>סוף"),
        ("ישבנו בצך העץסוף", None),
    ],
)
def test_a_correction_goes_into_the_file(text, body):
    file = tei("<p>ישבנו <hi>ב</hi>צך העץ<lb/>סוף</p>").encode()
    assert corrected(file, text) == (body and tei(f"<p>{body}</p>").encode())


@pytest.mark.parametrize(
    ("body", "text", "expected"),
    [
        (
            "יש <damage>\n <unclear>ז</unclear>\n <hi>כ</hi></damage>ות לו",
            "יש זכות לו",
            "יש <damage>\n <unclear>ז</unclear><hi>כ</hi></damage>ות לו",
        ),
        ("<hi>ז</hi> <note>א ב</note> כוט", "זכות", "<hi>ז</hi><note>א ב</note>כות"),
        ("<w>יש</w> <w>לו</w><pc>.</pc>", "יש.", "<w>יש</w><w></w><pc>.</pc>"),
        ("<unclear>כ</unclear>צ<hi>ך</hi>", "בצל", "<unclear>ב</unclear>צ<hi>ל</hi>"),
    ],
)
def test_a_correction_leaves_the_other_letters_in_their_elements(body, text, expected):
    assert corrected(tei(f"<p>{body}</p>").encode(), text) == tei(f"<p>{expected}</p>").encode()


def test_a_text_that_has_changed_gets_a_new_file():
    document = only("a.xml", tei("<p>בצך</p>"))
    document.text = "בצל"
    assert only("b.xml", written("tei", document)).text == "בצל"


def test_a_corpus_has_each_id_once_and_comes_back():
    body = '<p xml:id="p1">{} <ref target="#p1">בית</ref></p>'
    own = [only(f"{word}.xml", tei(body.format(word))) for word in ("בצל", "שום")]
    xml = written("tei", *own, Document("new", "<עץ> & פרי\x01", 'ה"עץ', "גן", "2020-05"))
    root = etree.fromstring(xml.encode())
    assert root.xpath("//@xml:id | //@target") == ["p1", "#p1", "p1.text2", "#p1.text2"]
    first, second, new = read("all.xml", xml)
    assert (first.text, second.text, new.text) == ("בצל בית", "שום בית", "<עץ> & פרי\ufffd")
    assert (new.id, new.title, new.category, new.date) == ("new", 'ה"עץ', "גן", "2020-05")
    assert only("again.xml", written("tei", second)).text == "שום בית"


def test_the_texts_of_a_corpus_come_back_under_their_own_ids():
    inner = tei("<p>שום</p>", "").replace("<TEI ", '<TEI xml:id="two" ')
    documents = [only("a.xml", tei("<p>בצל</p>")), *read("b.xml", f"<teiCorpus>{HEADER}{inner}</teiCorpus>")]
    documents[0].title, documents[0].category, documents[0].date = "שם חדש", "גן", "2020"
    for _ in range(2):
        documents = read("out.xml", written("tei", *documents))
        assert [(each.id, each.title, each.category, each.date) for each in documents] == [
            ("a", "שם חדש", "גן", "2020"),
            ("b-two", "ספר הצל", "", ""),
        ]
    assert without_added_tags(documents[0].markup.decode()) in tei("<p>בצל</p>")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tei("<p>&a;</p>", '<!DOCTYPE TEI [<!ENTITY a "א">]>'), "entities"),
        (tei("<p>&a;</p>", '<!DOCTYPE TEI SYSTEM "tei.dtd">'), "entities"),
        (tei("<p>בצל"), "line 4: this is not well-formed"),
        (tei("<hi>" * 2000), "nests"),
        (tei("<note>הערה</note>"), "only what is not read: note"),
    ],
    ids=["declared", "undeclared", "unclosed", "deep", "only notes"],
)
def test_bad_files(content, message):
    assert message in cause("a.tei", content)


LEAVES = [
    *("ב", "ה", "ו", "צל", "בית", "ים", "&#x5dc;", " ", "\r\n ", ".", "&amp;", "-", "<!-- - -->"),
    *("<lb/>", '<lb break="no"/>', '<pb n="2"/>', "<gap/>", "<note>הערה</note>", "<c>ל</c>", "<am>׳</am>"),
]
FRAMES = [
    *(f"<{name}>{{}}</{name}>" for name in ("damage", "supplied", "hi", "persName", "seg", "del")),
    "<damage>\n {}\n </damage>",
    "<choice> <abbr>{}</abbr> <expan>רבי</expan></choice>",
]
PHRASES = st.recursive(
    st.lists(st.sampled_from(LEAVES), min_size=1, max_size=4).map("".join),
    lambda inner: (
        st.builds(str.format, st.sampled_from(FRAMES), inner) | st.lists(inner, max_size=4).map("".join)
    ),
    max_leaves=8,
)


def assert_comes_back(file):
    """Returns the export."""
    document = only("a.xml", file)
    scored = segmented(document)
    scored.gold = {token: scored.cuts(token) for token in range(len(scored.words))}
    xml = written("tei", scored)
    etree.fromstring(xml.encode())
    assert without_added_tags(xml) == without_added_tags(file)
    again = only("a.xml", xml, gold=True)
    assert (again.text, again.references) == (document.text, document.references)
    spans = scored.tokens.spans()
    expected = {span: scored.gold[token] for token, span in enumerate(spans) if scored.words[token] != "…"}
    assert again.gold == expected
    assert written("tei", again) == xml
    return xml


@given(PHRASES)
@example("<damage>בבב</damage>ב<am>׳</am>")
def test_any_markup_comes_back_with_its_cuts(phrase):
    assert_comes_back(tei(f"<p>בצל {phrase}</p>"))


def test_a_real_edition(shared):
    file = (shared / "data/older/files/mishnah-fragment.tei.xml").read_text("utf-8")
    assert_comes_back(file)
    document = only("a.xml", file)
    assert "אינים מה בין חקירות לבדיקות אלא שבחקירות אמר אחד" in document.text
    assert "… בזכות אמר" in document.text and "… זכות מעלין" in document.text
    assert not re.search("[A-Za-z]", document.text)
    assert labels_at(document.references, [document.text.index("בעכן")]) == ["S01835.4.4.6.2, 1r"]
