"""An export goes through a spreadsheet and comes back."""

import csv
from io import BytesIO, StringIO
from itertools import count

import pytest
from hypothesis import given
from openpyxl import load_workbook

from duckseg.errors import TooLarge, UserError
from duckseg.formats.reading import read_file
from tests.corpus.library.test_versions import MENDED, shares_a_store, update
from tests.corpus.test_invariants import perform, steps, texts
from tests.support.store import ONION, SHADE, add, choose, import_all, spans_of, verdicts_of
from webapp.corpus.library import exporting, projects, sheet_decisions, sheets
from webapp.corpus.review import decisions, undo
from webapp.corpus.review.edits import edit
from webapp.corpus.storage import log
from webapp.corpus.storage.log import NO_REQUEST

numbers = count()


def previewed(space, data, name="edited.xlsx"):
    changes = sheets.Changes(name)
    list(sheets.read(space, data, changes))
    return sheet_decisions.preview(space, changes)


def edited(data, **cells):
    """Each keyword is a token, with the cells to set in its first row."""
    book, file = load_workbook(BytesIO(data)), BytesIO()
    header, *rows = book.active.iter_rows()
    names = [cell.value for cell in header]
    for token, values in cells.items():
        row = next(row for row in rows if row[names.index("token")].value == token)
        for name, value in (values if isinstance(values, dict) else {"pieces": values}).items():
            row[names.index(name)].value = value
    book.save(file)
    return file.getvalue()


def tsv_of(space):
    return "".join(exporting.export(space, "tsv"))


def pieces(lines):
    return ["|".join(line.pieces) for line in lines]


@shares_a_store
@given(texts, steps, steps)
def test_a_file_with_no_edit_changes_nothing_whatever_happened_since(store, text, before, after):
    space = projects.create(store.db, f"project {next(numbers)}")
    document = add(space, f"{text} =1+1 007 \"'")
    for step in before:
        perform(space, document, *step)
    files = sheets.export(space), tsv_of(space).encode()
    for step in after:
        perform(space, document, *step)
    for data in files:
        assert previewed(space, data) == sheet_decisions.Preview(log.head(space.db))


def test_the_sheet_is_right_to_left_with_context_and_references_and_all_of_it_text(space):
    add(space, "ישבנו בצל =1+1 007\x01 #N/A", "=SUM(1)", references=[(6, "1:2")])
    sheet = load_workbook(BytesIO(sheets.export(space))).active
    assert sheet.sheet_view.rightToLeft
    cells = [cell for row in sheet.iter_rows() for cell in row if cell.value is not None]
    assert {(cell.data_type, cell.number_format) for cell in cells} == {("s", "@")}
    assert [cell.value for cell in sheet[3]][:4] == ["=SUM(1)", "1:2", "ישבנו", "בצל"]
    assert "007" in [cell.value for cell in sheet["D"]]


def test_markup_in_the_text_stays_text_in_the_sheet(space):
    text = '</t></is><f>1</f> &amp; <r>"א"</r> ]]>'
    add(space, f"בצל {text}", "<r>\uffff</r>")
    sheet = load_workbook(BytesIO(sheets.export(space))).active
    assert (sheet["A2"].value, sheet["C2"].value, sheet["D2"].value) == ("<r>\ufffd</r>", None, "בצל")
    assert "".join(cell.value for cell in sheet["D"][2:]) == text.replace(" ", "")
    assert sheet.auto_filter.ref == f"A1:H{sheet.max_row}"
    assert (sheet["E2"].style, sheet["C2"].style) == ("editable", "before")


def test_changed_rows_become_one_action_of_the_uploader_that_can_be_undone(team):
    shade, onion = add(team.owner, SHADE), add(team.owner, ONION, "onion")
    data = edited(sheets.export(team.avi), הכלב="הכ | לב", בשוק={"status": "Gold"}, העץ={"pieces": "העץ"})
    preview = previewed(team.avi, data)
    assert verdicts_of(team.avi, shade) == {}
    action = sheet_decisions.apply(team.avi, preview, NO_REQUEST)
    assert [list(verdicts_of(team.avi, each).values()) for each in (shade, onion)] == [
        ["העץ", "הכ|לב"],
        ["ב|שוק"],
    ]
    made = team.avi.db.rows("SELECT DISTINCT action, person, how FROM log")
    assert made == [(action, team.avi.person, "bulk")]
    again = previewed(team.avi, data)
    assert (again.decisions, again.conflicts, again.agreed) == ([], [], 3)
    undo.undo_last(team.avi)
    assert verdicts_of(team.avi, shade) == verdicts_of(team.avi, onion) == {}


def test_rows_decided_otherwise_meanwhile_are_named_and_left_out(team):
    document = add(team.owner, SHADE)
    choose(team.bat, document, "ה|ערב")
    data = edited(sheets.export(team.avi), העץ="העץ", הכלב="הכלב", הערב="הערב", שכב="ש|כב", הצל="הצל")
    choose(team.bat, document, "ה|עץ")
    decisions.remark(team.bat, "unsure", document, spans_of(team.bat, document, "הכלב"))
    edit(team.bat, "exclude", document, spans_of(team.bat, document, "שכב"))
    preview = previewed(team.avi, data)
    assert [(line.row, line.remark) for line in preview.conflicts] == [
        ("4", "Bat chose ה|עץ"),
        ("17", "Bat is unsure"),
    ]
    assert [(line.pieces, line.remark) for line in preview.decisions] == [(["הצל"], ""), (["הערב"], "Bat")]
    assert [each.token for each in preview.skipped] == ["שכב"]
    choose(team.bat, document, "ה|צל")
    with pytest.raises(UserError, match="meanwhile"):
        sheet_decisions.apply(team.avi, preview, NO_REQUEST)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"pieces": "ה|אץ"}, "do not join back"),
        ({"pieces": None}, "pieces are empty"),
        ({"token": "האץ", "pieces": "ה|אץ"}, "cannot change the text"),
        ({"status": "ok"}, "Only gold"),
        ({"place": None}, "cannot tell which token"),
        ({"place": "0123456789.5:0-3:machine"}, "not in this project"),
    ],
)
def test_a_row_that_cannot_be_taken_is_named_and_the_rest_goes_through(space, cells, reason):
    add(space, SHADE)
    preview = previewed(space, edited(sheets.export(space), העץ=cells, הכלב="הכלב"))
    [skipped] = preview.skipped
    assert (skipped.row, pieces(preview.decisions)) == ("4", ["הכלב"])
    assert reason in skipped.reason


def test_rows_follow_their_tokens_into_a_new_version(space):
    add(space, SHADE)
    data = edited(sheets.export(space), הכלב="הכלב", מהצל="מהצל")
    new = update(space, MENDED)
    preview = previewed(space, data)
    assert [(line.document, line.span) for line in preview.decisions] == [
        (new, *spans_of(space, new, "הכלב"))
    ]
    assert "text was changed" in preview.skipped[0].reason


def test_a_blind_document_takes_rows_from_its_annotators_alone_and_shows_no_colleague(team):
    document = team.make_blind(add(team.owner, SHADE))
    choose(team.bat, document, "ה|עץ")
    data = edited(sheets.export(team.avi), העץ="העץ")
    assert "blind" in previewed(team.owner, data).skipped[0].reason
    preview = previewed(team.avi, data)
    assert (preview.conflicts, preview.decisions[0].remark) == ([], "")
    sheet_decisions.apply(team.avi, preview, NO_REQUEST)
    assert [list(verdicts_of(each, document).values()) for each in (team.avi, team.bat)] == [
        ["העץ"],
        ["ה|עץ"],
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1255"])
def test_an_edited_tsv_may_lose_rows_and_cut_a_files_own_token(space, encoding):
    rows = "".join(
        f"{word}\t{word}\n"
        for word in ["ישבנו", "שם", "וב-11", "בערב", "קמנו", "והלכנו", "אל", "הבית", "הישן"]
    )
    [document] = import_all(space, read_file("own.tsv", BytesIO(rows.encode()))).documents
    lines = [line for line in tsv_of(space).splitlines() if not line.startswith("קמנו")]
    for word, cut in (("הבית", "הב|ית"), ("וב-11", "וב|-|11")):
        lines = [f"{word}\t{cut}\tmachine" if line.startswith(word) else line for line in lines]
    preview = previewed(space, "\r\n".join(lines).encode(encoding), "own.tsv")
    assert preview.skipped == []
    sheet_decisions.apply(space, preview, NO_REQUEST)
    assert list(verdicts_of(space, document).values()) == ["וב", "-", "11", "הב|ית"]


@pytest.mark.parametrize(
    "style", [{"delimiter": ","}, {"delimiter": ";"}, {"delimiter": "\t", "quoting": csv.QUOTE_ALL}]
)
def test_a_tsv_may_be_saved_with_another_separator_or_in_quotes(space, style):
    add(space, f'{SHADE} צה"ל')
    saved, lines = StringIO(), tsv_of(space).replace('\tצה"ל', '\tצ|ה"ל').splitlines()
    csv.writer(saved, **style).writerows(line.split("\t") for line in lines)
    preview = previewed(space, saved.getvalue().encode(), "saved.csv")
    assert (pieces(preview.decisions), preview.skipped) == (['צ|ה"ל'], [])


def test_a_long_tsv_in_a_legacy_encoding_is_read(space):
    add(space, "\n".join(f"{number} ו{word}" for number, word in enumerate(f"{SHADE} {ONION}".split() * 30)))
    assert previewed(space, tsv_of(space).encode("cp1255"), "long.tsv").skipped == []


def test_files_that_are_no_sheet_are_refused_by_name(space):
    add(space, SHADE)
    tsv = tsv_of(space)
    for data, cause in (
        (SHADE.encode(), "no sheet from DUCK"),
        (tsv[: tsv.index("# exported")].encode(), "no sheet from DUCK"),
        (tsv[:-20].encode(), "were changed"),
        (sheets.export(space)[:-50], "damaged"),
        (b"place,pieces,pieces\n", "two columns"),
    ):
        with pytest.raises(UserError, match=f"^mine: .*{cause}"):
            previewed(space, data, "mine")


def test_an_export_past_the_limit_is_refused(space, monkeypatch):
    add(space, SHADE)
    monkeypatch.setattr(sheets, "MOST_ROWS", 10)
    with pytest.raises(TooLarge, match="at most 10 tokens"):
        sheets.export(space)
