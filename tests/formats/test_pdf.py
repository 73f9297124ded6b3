import shutil
import subprocess
import zlib
from unicodedata import normalize

import pytest

from duckseg.formats.common.visual import logical, with_brackets_righted
from duckseg.text.forms import form_of
from tests.formats.helpers import cause, only

_FONT = b"<</Type/Font/Subtype/Type1/BaseFont/Courier/FirstChar 0/LastChar 255/Widths[%b]/ToUnicode 4 0 R>>"
_LETTERS = b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <E0> <FA> <05D0> endbfrange"


def stream(data):
    packed = zlib.compress(data)
    return b"<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream" % (len(packed), packed)


def pdf(*drawings):
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 5 0 R>>>>/Contents 6 0 R>>",
        stream(_LETTERS),
        _FONT % (b"600 " * 256),
        stream(b"\n".join(drawings)),
    ]
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>"


def line(visual, y, right=500):
    return b"BT /F 10 Tf %d %d Td <%b> Tj ET" % (
        right - 6 * len(visual),
        y,
        visual.encode("cp1255").hex().encode(),
    )


def test_lines_are_in_reading_order_and_paragraphs_survive():
    lines = [
        line("םירקמהמ 17%-ב (ףרוחב) ונבשי", 700),
        line(".לצב", 688),
        line("ןאכ הליחתמ השדח הקספ םג ךכו", 676),
    ]
    document = only("a.pdf", pdf(*lines))
    assert document.text == "ישבנו (בחורף) ב-17% מהמקרים\nבצל.\n\nוכך גם פסקה חדשה מתחילה כאן"
    assert document.wrapped


def test_text_that_no_viewer_shows_is_left_out():
    drawings = [line("הסוכמ", 700), b"1 g 300 690 250 30 re f 0 g", line("יולג", 700, 400), line("ץוחב", 900)]
    assert only("a.pdf", pdf(*drawings)).text == "גלוי"


def test_scan_says_what_to_do():
    assert "OCR" in cause("a.pdf", pdf(b"0 0 9 9 re f"))


@pytest.mark.parametrize(
    ("visual", "expected"),
    [
        ("(ףסונ) ISO 8859 (Latin) ןקת", "תקן ISO 8859 (Latin) (נוסף)"),
        (")ףסונ( 1990-1995 םינשב", "בשנים 1990-1995 (נוסף)"),
        (".12:30-ב (םי)הרומ", "מורה(ים) ב-12:30."),
        ("דבלב GPa 10 קזוח", "חוזק 10 GPa בלבד"),
        ("דבלב 2.5 kg/m2 סמוע", "עומס 2.5 kg/m2 בלבד"),
        ("דבלב Windows 10 לע", "על Windows 10 בלבד"),
        ("ןושאר (א", "א) ראשון"),
    ],
)
def test_visual_order_is_undone_whichever_way_brackets_face(visual, expected):
    assert with_brackets_righted(logical(visual)) == expected


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium to print a PDF")
@pytest.mark.parametrize(
    "text",
    [
        "הַיֶּלֶד יָשַׁב בְּצֵל הָעֵץ (כְּמוֹ תָּמִיד) וְשָׁתָה 250 ml מַיִם.",
        "וַיִּקְרָ֨א אֱלֹהִ֤ים לָאוֹר֙ י֔וֹם וְלַחֹ֖שֶׁךְ קָ֣רָא לָ֑יְלָה עֵ֚שֶׂב דֶּ֠שֶׁא׃",
    ],
    ids=["points", "cantillation"],
)
def test_text_printed_by_a_browser(tmp_path, text):
    (tmp_path / "a.html").write_text(f"<meta charset=utf-8><p dir=rtl>{text}", "utf-8")
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--no-pdf-header-footer"]
    command = ["chromium", *options, f"--user-data-dir={tmp_path}", "--print-to-pdf=a.pdf", "a.html"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    assert normalize("NFC", only("a.pdf", (tmp_path / "a.pdf").read_bytes()).text) == normalize("NFC", text)


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("knesset_566.pdf", "(תיקון מס' 17)"),
        ("knesset_566.pdf", "בחודש אוגוסט 2005, בידי"),
        ("heq_guidelines.pdf", "בעלות מענה ו-2 שאלות"),
    ],
)
def test_real_files(shared, name, phrase):
    assert phrase in only(name, (shared / "data" / "files" / name).read_bytes()).text


def test_an_accent_that_the_font_lacks_makes_no_space(shared):
    text = only("a.pdf", (shared / "cases/files/cantillation.pdf").read_bytes()).text
    assert "בראשית ברא אלהים את השמים" in form_of(text).split("\n")
