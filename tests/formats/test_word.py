import pytest

from tests.formats.helpers import cause, only, zipped

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
NAMESPACE = f'xmlns:w="{WORD}" xmlns:m="urn:math" xmlns:mc="urn:compatibility" xmlns:wp="urn:drawing"'


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def docx(body, prologue="", **parts):
    document = f"{prologue}<w:document {NAMESPACE}><w:body>{body}</w:body></w:document>"
    others = {f"word/{name}.xml": f"<w:{name} {NAMESPACE}>{xml}</w:{name}>" for name, xml in parts.items()}
    return zipped({"word/document.xml": document, **others})


def between(content, **parts):
    """The document that has this content between two words, with no space typed."""
    return only("a.docx", docx(paragraph(run("לפני") + content + run("אחרי")), **parts))


def mark(kind, content=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{content}</w:fldChar></w:r>'


def style(id, properties="", parent="", kind="character"):
    based_on = f'<w:basedOn w:val="{parent}"/>' if parent else ""
    return f'<w:style w:type="{kind}" w:styleId="{id}">{based_on}<w:rPr>{properties}</w:rPr></w:style>'


@pytest.mark.parametrize(
    "wrapper", ["dir", "bdo", "fldSimple", "hyperlink", "smartTag", "customXml", "ins", "moveTo", "future"]
)
def test_no_wrapper_loses_its_text(wrapper):
    inner = f"<w:sdt><w:sdtPr/><w:sdtContent>{run(' תוך ')}</w:sdtContent></w:sdt>"
    document = between(f"<w:{wrapper}><w:dir>{inner}</w:dir></w:{wrapper}>")
    assert (document.text, document.notes) == ("לפני תוך אחרי", [])


@pytest.mark.parametrize(
    ("content", "text"),
    [
        *[(f'<w:br w:type="{kind}"/>', "\n") for kind in ("page", "column", "textWrapping")],
        *[("<w:cr/>", "\n"), ("<w:tab/>", " "), ("<w:ptab/>", " "), ("<w:lastRenderedPageBreak/>", "")],
        *[("<w:noBreakHyphen/>", "\u2011"), ("<w:softHyphen/>", "\u00ad")],
        ('<w:sym w:font="Symbol" w:char="F061"/><w:sym w:font="Symbol" w:char="F0B0"/>', "α°"),
        ('<w:sym w:font="David" w:char="05BE"/>', "־"),
    ],
)
def test_what_a_run_holds(content, text):
    document = between(f"<w:r>{content}</w:r>")
    assert (document.text, document.notes) == (f"לפני{text}אחרי", [])


@pytest.mark.parametrize(
    ("content", "text", "kind"),
    [
        (run("מוסתר", "<w:vanish/>"), "", "hidden text"),
        ("<w:del><w:r><w:delText>נמחק</w:delText><w:br/></w:r></w:del>", "", "tracked deletions"),
        ("<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>", " ", "equations"),
        ("<w:r><w:drawing><wp:inline/></w:drawing></w:r>", " ", "pictures and charts"),
        ("<w:r><w:drawing><wp:anchor/></w:drawing></w:r>", "", "pictures and charts"),
        ("<w:r><w:object/></w:r>", " ", "embedded files"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F04A"/></w:r>', " ", "symbols from picture fonts"),
        (
            f"<w:r><w:ruby><w:rt>{run('מעל')}</w:rt><w:rubyBase>{run('בסיס')}</w:rubyBase></w:ruby></w:r>",
            "בסיס",
            "phonetic guides",
        ),
        (
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('הקלד')}</w:sdtContent></w:sdt>",
            " ",
            "prompts in empty form fields",
        ),
    ],
)
def test_what_is_left_out_is_reported(content, text, kind):
    document = between(content)
    assert (document.text, document.notes) == (f"לפני{text}אחרי", [f"Left out: {kind}."])


def test_headers_comments_and_numbering_are_reported():
    body = paragraph(
        run("סעיף"), '<w:tabs><w:tab w:pos="9"/></w:tabs><w:numPr><w:numId w:val="2"/></w:numPr>'
    )
    other = paragraph(run("אחר"))
    document = only("a.docx", docx(body, header=other, footer="<w:p/>", comments=other))
    assert document.text == "סעיף"
    assert document.notes == ["Left out: automatic numbers and bullets, comments, page headers."]


def test_a_file_of_scans_says_why_it_has_no_text():
    assert "pictures" in cause("a.docx", docx(paragraph("<w:r><w:drawing/></w:r>")))


def test_a_field_gives_its_result_and_nothing_of_its_instruction():
    instruction = "<w:r><w:instrText>IF</w:instrText></w:r>"
    nested = mark("begin") + instruction + mark("separate") + run("תנאי") + mark("end")
    field = mark("begin") + instruction + nested + mark("separate") + run(" תוצאה ") + mark("end")
    assert between(field).text == "לפני תוצאה אחרי"


def test_a_drop_down_field_gives_the_chosen_entry():
    entries = '<w:result w:val="1"/><w:listEntry w:val="כן"/><w:listEntry w:val=" לא "/>'
    field = mark("begin", f"<w:ffData><w:ddList>{entries}</w:ddList></w:ffData>") + mark("end")
    assert between(field).text == "לפני לא אחרי"


@pytest.mark.parametrize(
    ("of_paragraph", "of_run", "is_shown"),
    [
        ("", '<w:rStyle w:val="tag"/>', False),
        ("", '<w:rStyle w:val="child"/>', False),
        ("", '<w:rStyle w:val="shown"/>', True),
        ("", '<w:rStyle w:val="circle"/>', True),
        ("", '<w:rStyle w:val="tag"/><w:vanish w:val="0"/>', True),
        ("", "<w:webHidden/><w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>", True),
        ('<w:pStyle w:val="aside"/>', "", False),
        ('<w:pStyle w:val="aside"/>', '<w:rStyle w:val="tag"/>', True),
        ("<w:rPr><w:vanish/></w:rPr>", "", True),
    ],
)
def test_styles_hide_text(of_paragraph, of_run, is_shown):
    styles = [
        style("tag", "<w:vanish/>"),
        style("child", parent="tag"),
        style("shown", '<w:vanish w:val="false"/>', "tag"),
        style("circle", parent="circle"),
        style("aside", "<w:vanish/>", kind="paragraph"),
    ]
    body = paragraph(run("אולי", of_run), of_paragraph) + paragraph(run("גלוי"))
    assert only("a.docx", docx(body, styles="".join(styles))).text == "אולי\n" * is_shown + "גלוי"


def test_tracked_changes_are_accepted():
    moved = paragraph(f"<w:moveFrom>{run('זז')}</w:moveFrom>{run('ב')}", "<w:rPr><w:del/></w:rPr>")
    rows = [
        f"<w:tr><w:trPr>{change}</w:trPr><w:tc>{paragraph(run(text))}</w:tc></w:tr>"
        for change, text in (("<w:del/>", "נמחק"), ("<w:ins/>", "תא &lt;b&gt;"))
    ]
    body = moved + paragraph(f"<w:ins>{run('צל')}</w:ins>") + f"<w:tbl>{''.join(rows)}</w:tbl>"
    assert only("a.docx", docx(body)).text == "בצל\nתא <b>"


def test_notes_follow_the_body_without_marks():
    def note(kind, id, text):
        return f'<w:{kind} w:id="{id}">{paragraph(f"<w:r><w:{kind}Ref/></w:r>" + run(text))}</w:{kind}>'

    marks = '<w:r><w:footnoteReference w:id="1"/><w:endnoteReference w:id="1"/><w:tab/></w:r>'
    marks += '<w:del><w:r><w:footnoteReference w:id="2"/></w:r></w:del>'
    footnotes = note("footnote", 1, " שוליים") + note("footnote", 2, "נמחקה")
    document = between(marks, footnotes=footnotes, endnotes=note("endnote", 1, "סיום"))
    assert document.text == "לפני אחרי\nשוליים\nסיום"


def test_a_text_box_is_read_once_after_its_paragraph():
    box = f"<w:txbxContent>{paragraph(run('תיבה'))}</w:txbxContent>"
    choice = f"<mc:Choice><w:drawing><wp:anchor>{box}</wp:anchor></w:drawing></mc:Choice>"
    fallback = f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    both = f"<mc:AlternateContent>{choice}{fallback}</mc:AlternateContent>"
    assert between(f"<w:r>{both}<w:tab/></w:r>").text == "לפני אחרי\nתיבה"


def test_a_strict_file_whose_body_has_another_name():
    strict = "http://purl.oclc.org/ooxml"
    relationship = f'<Relationship Type="{strict}/relationships/officeDocument" Target="/word/main.xml"/>'
    body = paragraph(run("גלוי", '<w:vanish w:val="off"/>'))
    files = {
        "_rels/.rels": f"<Relationships>{relationship}</Relationships>",
        "word/main.xml": f'<w:document xmlns:w="{strict}/main"><w:body>{body}</w:body></w:document>',
    }
    assert only("a.docx", zipped(files)).text == "גלוי"


def test_old_word_file_under_a_new_name_says_what_to_do():
    assert "save it from Word" in cause("a.docx", b"\xd0\xcf\x11\xe0" + bytes(500))


def test_word_bombs_are_refused(monkeypatch):
    assert "entities" in cause("a.docx", docx(paragraph(run("&a;")), '<!DOCTYPE d [<!ENTITY a "א">]>'))
    monkeypatch.setattr("duckseg.formats.common.package.MAX_TAGS", 50)
    assert "50 tags" in cause("a.docx", docx("<w:p/>" * 50))


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        ("cases/files/word-direction-wrappers.docx", "הוא אמר שהילדים שיחקו בגינה והלך.\nפסקה שלמה שהודבקה"),
        ("cases/files/word-simple-field.docx", "ראו בפרק השני של הספר."),
        ("cases/files/word-breaks.docx", "סוף העמוד\nותחילת הבא\nשורה\nועוד\nטור\nשני\nלשונית אחריה"),
        ("cases/files/word-hidden.docx", "גלוי בפקד בתג\u2011סוף"),
        ("cases/files/word-footnotes.docx", "ישבנו בבית של השכנים. ואז הלכנו.\nהערה בשוליים.\nהערה שנייה."),
        ("data/files/16_ptv_71595.docx", "מישיבת ועדת הכספים"),
        ("data/files/23_ptv_578475.docx", 'היו"ר עודד פורר:'),
    ],
)
def test_real_files(shared, path, lines):
    text = only("a.docx", (shared / path).read_bytes()).text
    assert f"\n{lines}\n" in f"\n{text}\n"
    assert "<<" not in text


def test_a_field_that_never_ends_hides_no_text():
    instruction = "<w:r><w:instrText>PAGE</w:instrText></w:r>"
    whole = mark("begin") + instruction + mark("separate") + run(" 7 ") + mark("end")
    assert between(mark("begin") + instruction + whole).text == "לפני 7 אחרי"
