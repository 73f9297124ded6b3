"""HTML, and Word, which goes through it."""

import pytest

from tests.formats.helpers import cause, only, zipped

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>ב<b>צל</b>\n  טרי<p>שני<br>שלישי", "בצל טרי\nשני\nשלישי"),
        ("<table><tr><td>א<td>ב</table><ul><li>ג<li>ד</ul>", "א\nב\nג\nד"),
        ("<script>'<p>לא'</script><style>p{}</style><!-- לא -->כן", "כן"),
        ("<div hidden><p>לא</div><i style='display: none'>לא</i>כן", "כן"),
        ("<pre>א\nב</pre>", "א\nב"),
        ("&#1488;&quot;&#x5d1; &lt;ג&gt;", 'א"ב <ג>'),
        ("<meta charset=windows-1255><html><body>א</body></html><p>ב", "א\nב"),
        ('<?xml version="1.0" encoding="windows-1255"?><html><body><p>א</p></body></html>', "א"),
        ("<p>.1995-ב (םיבוט) םירבח םכל םולש", "שלום לכם חברים (טובים) ב-1995."),
    ],
)
def test_html_gives_what_a_browser_shows(html, text):
    assert only("a.html", html).text == text


def test_html_title_names_the_document():
    document = only("a.html", "<title> יום\nחם </title><svg><title>סמל</title></svg>שלום")
    assert (document.title, document.text) == ("יום חם", "שלום")


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def docx(body, prologue="", **parts):
    document = f"{prologue}<w:document {NAMESPACE}><w:body>{body}</w:body></w:document>"
    return zipped({"word/document.xml": document, **{f"word/{name}.xml": xml for name, xml in parts.items()}})


def test_word_has_tables_insertions_and_footnotes_but_no_deletions():
    changes = f"<w:ins>{run('צל')}</w:ins><w:del><w:r><w:delText>ית</w:delText></w:r></w:del>"
    body = f'<w:p>{run("ב")}{changes}<w:r><w:footnoteReference w:id="1"/></w:r></w:p>'
    body += f"<w:tbl><w:tr><w:tc><w:p>{run('תא &lt;b&gt;')}</w:p></w:tc></w:tr></w:tbl>"
    notes = (
        f'<w:footnotes {NAMESPACE}><w:footnote w:id="1"><w:p>{run("הערה")}</w:p></w:footnote></w:footnotes>'
    )
    assert only("a.docx", docx(body, footnotes=notes)).text == "בצל[1]\nתא <b>\nהערה"


def test_old_word_file_under_a_new_name_says_what_to_do():
    assert "save it from Word" in cause("a.docx", b"\xd0\xcf\x11\xe0" + bytes(500))


def test_word_bombs_are_refused(monkeypatch):
    assert "entities" in cause("a.docx", docx(f"<w:p>{run('&a;')}</w:p>", '<!DOCTYPE d [<!ENTITY a "א">]>'))
    monkeypatch.setattr("duckseg.formats.filetypes.word.MAX_TAGS", 50)
    assert "50 tags" in cause("a.docx", docx("<w:p/>" * 50))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("knesset_2785.html", "תפריט החקיקה"),
        ("knesset_plenum_display_full.html", "כל הפרוטוקול"),
        ("16_ptv_71595.docx", "מישיבת ועדת הכספים"),
        ("23_ptv_578475.docx", "מושב ראשון"),
    ],
)
def test_real_files(shared, name, line):
    assert line in only(name, (shared / "data" / "files" / name).read_bytes()).text.split("\n")
