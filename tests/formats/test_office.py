"""Workbooks, OpenDocument text, RTF, e-books and subtitles."""

import datetime
from io import BytesIO
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

from tests.formats.helpers import cause, only, read, zipped

ENTITY = '<!DOCTYPE d [<!ENTITY a "א">]>'


def xlsx(**sheets):
    workbook, output = Workbook(), BytesIO()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(output)
    return output.getvalue()


def test_a_workbook_is_a_table_of_documents():
    rows = [
        ["הקורפוס"],
        [],
        ["ID", "טקסט", "date", "מי"],
        [7.0, 'בצל,\n"טרי"', datetime.date(1999, 1, 2)],
        [],
    ]
    file = xlsx(
        main=[*rows, [8, None, 2020]], more=[["text"], ["שום"]], hidden=[["text"], ["עץ"]], legend=[["א"]]
    )
    first, problem, second = read("a.xlsx", file)
    assert (first.id, first.text, first.date) == ("7", 'בצל,\n"טרי"', "1999-01-02")
    assert first.notes == [
        "Left out of the table: the lines above the header, the column 'מי'.",
        "Sheets left out, as hidden or without a column named text: 'hidden', 'legend'.",
    ]
    assert (problem.cause, second.text) == ("sheet 'main', row 6: the text is empty", "שום")


def test_workbook_limits(monkeypatch):
    file = xlsx(main=[["text"], *[["בצל"]] * 30])
    archive = ZipFile(BytesIO(file))
    parts = {name: archive.read(name) for name in archive.namelist()}
    assert "entities" in cause("a.xlsx", zipped(parts | {"xl/workbook.xml": ENTITY}))
    assert "no column is named text" in cause("a.xlsx", xlsx(main=[["בצל"]]))
    monkeypatch.setattr("duckseg.formats.limits.MAX_CELLS", 20)
    assert "more than 20 cells" in read("a.xlsx", file)[-1].cause
    monkeypatch.setattr("duckseg.formats.limits.MAX_WORKBOOK_BYTES", 1000)
    assert "unpacks to more" in cause("a.xlsx", file)


def odt(body, prolog=""):
    styles = '<style:style style:name="T1"><style:text-properties text:display="none"/></style:style>'
    content = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:text>{body}"
    return zipped({"content.xml": f"{prolog}<office:x>{content}</office:text></office:body></office:x>"})


def test_odt():
    body = (
        "<text:tracked-changes><text:deletion><text:p>נמחק</text:p></text:deletion></text:tracked-changes>"
        '<text:p>ב<text:span>צל</text:span><text:s text:c="999999999"/>טרי<text:note>'
        "<text:note-citation>1</text:note-citation><text:note-body><text:p>הערה</text:p></text:note-body>"
        '</text:note><text:span text:style-name="T1">נסתר</text:span> מאוד<text:line-break/>שום'
        "<office:annotation><text:p>תגובה</text:p></office:annotation></text:p>"
    )
    document = only("a.odt", odt(body))
    assert document.text == "בצל טרי מאוד\nשום\nהערה"
    assert document.notes == ["Left out: comments (1), hidden text (1), tracked deletions (1)."]
    assert "entities" in cause("a.odt", odt("&a;", ENTITY))


def test_rtf():
    rtf = (
        rb"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Times;}{\f1\fcharset177 David;}}"
        rb"{\ltrch\f0\rtlch\af1 \'e1\'f6\'ec}{\rtlch\af1\ltrch\f0  caf\'e9}{\deleted x}{\footnote y}"
        rb"\v z\v0 \cell"
        rb'{\field{\*\fldinst{HYPERLINK "link"}}{\fldrslt \u1506?\u1509?}} \u-10179?\u-8704?\par'
        b"{\\listtext 1.}{\\f1 \xf9\xe5\xed}}"
    )
    document = only("a.rtf", rtf)
    assert document.text == "בצל café\nעץ 😀\nשום"
    assert "footnotes, hidden text, tracked deletions" in document.notes[0]
    assert "not RTF" in cause("a.rtf", "בצל")


def epub(**more):
    items = {"b": "ב%20ב.xhtml", "a": "../a.xhtml", "gone": "gone.xhtml"}
    manifest = "".join(f'<item id="{id}" href="{to}" media-type="text/html"/>' for id, to in items.items())
    spine = "".join(f'<itemref idref="{id}"/>' for id in items)
    return zipped(
        {
            "META-INF/container.xml": '<c><rootfiles><rootfile full-path="in/p.opf"/></rootfiles></c>',
            "in/p.opf": f"<package><metadata><dc:title>ספר</dc:title></metadata>"
            f"<manifest>{manifest}</manifest><spine>{spine}</spine></package>",
            "a.xhtml": '<p><a href="#back">1</a>שום<a epub:type="noteref">1</a></p>',
            "in/ב ב.xhtml": "<html><head><title/></head><body><h1>פרק <b>א</b></h1><p>בצל</p></body></html>",
            **more,
        }
    )


def test_epub(monkeypatch):
    document = only("a.epub", epub())
    assert (document.title, document.text) == ("ספר", "פרק א\nבצל\nשום")
    assert document.references == [(0, "פרק א"), (10, "2")]
    assert document.notes == ["Left out: pages that are missing or no text (1)."]
    lock = '<e><EncryptedData><CipherData><CipherReference URI="a.xhtml"/></CipherData></EncryptedData></e>'
    assert "DRM" in cause("a.epub", epub(**{"META-INF/encryption.xml": lock}))
    monkeypatch.setattr("duckseg.formats.common.package.MAX_MARKUP_BYTES", 450)
    assert "unpacks to more" in cause("a.epub", epub())


SRT = (
    "1\n00:00:01,500 --> 00:00:03,000\n<i>ישבנו</i>\nבצל\n\n"
    "2\n01:02:03,000 --> 01:02:04,000\n{\\an8}- מתי?\n- ב\n17\n"
)
VTT = (
    "WEBVTT\n\nNOTE הערה\n\nשם\n00:01.500 --> 00:03.000 align:start\n<v רות>ישבנו <00:02.000>&#x5d1;צל\n\n"
    "שני\n01:02:03.000 --> 01:02:04.000\n- מתי?\n- ב\n17\n"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.srt", SRT), ("a.srt", SRT.replace("\n", "\r\n").encode("cp1255")), ("a.vtt", "\ufeff" + VTT)],
    ids=["srt", "windows", "vtt"],
)
def test_subtitles(name, content):
    document = only(name, content)
    assert document.text == "ישבנו בצל\n- מתי?\n- ב 17"
    assert document.references == [(0, "0:00:01"), (10, "1:02:03")]
    assert document.notes == ["Left out: comments (1)."] * (name == "a.vtt")
