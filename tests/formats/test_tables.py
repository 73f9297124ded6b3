"""Quotes, dates and headers in tables of documents."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.helpers import only, read


def texts(name, content):
    return [document.text for document in read(name, content)]


@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
@pytest.mark.parametrize("last", ["חזרנו", 'אמר "שלום" והלך', 'אמר להתראות"'])
def test_a_stray_quote_costs_no_row(name, delimiter, last):
    cells = ['"ישבנו בצל', *["קצצנו בצל"] * 499, last]
    rows = [f"{id}{delimiter}{text}" for id, text in [("id", "text"), *enumerate(cells)]]
    assert texts(name, "\n".join(rows)) == cells


def test_a_stray_quote_is_pointed_out_and_spares_a_later_quoted_cell():
    first, second, third = read("a.csv", 'id,text\n1,"אחת\n2,שתיים\n3,"שלוש,\nארבע"\n')
    assert (first.text, second.text, third.text) == ('"אחת', "שתיים", "שלוש,\nארבע")
    assert first.notes[0].startswith("Row 2: its quotes do not pair up")
    assert not second.notes + third.notes


def test_a_text_that_opens_with_a_quotation():
    assert only("a.csv", 'text,date\n"כן, כן" אמר,2021').text == '"כן, כן" אמר'


def test_an_acronym_whose_quote_was_not_doubled():
    document = only("a.csv", '"id","text"\n"1","צה"ל עבר, ושב"')
    assert (document.id, document.text, document.notes) == ("1", 'צה"ל עבר, ושב', [])


def test_a_cell_whose_lines_look_like_rows_is_pointed_out():
    document = only("a.csv", 'title,text\nא,"אחת\nב,שתיים"')
    assert document.text == "אחת\nב,שתיים"
    assert "look like rows" in document.notes[0]


def test_plain_tsv_keeps_its_quotes():
    cells = ['"שלום" אמר הילד', '"לא, לא נלך"', 'בצה"ל']
    assert texts("a.tsv", "title\ttext\n" + "".join(f"א\t{cell}\n" for cell in cells)) == cells


@given(
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.lists(st.text('אב "\n,;1', max_size=12).map("שלום{}".format), min_size=1, max_size=4),
)
def test_what_a_spreadsheet_writes_is_read_back(delimiter, quoting, cells):
    output = io.StringIO()
    rows = [("title", "text"), *(("כותרת", cell) for cell in cells)]
    csv.writer(output, delimiter=delimiter, quoting=quoting).writerows(rows)
    assert texts("a.csv", output.getvalue()) == cells


@pytest.mark.parametrize("line", ['1,"אב', 'אב",2,"אב', '"אב" ג'])
def test_many_stray_quotes_take_linear_time(line):
    assert len(read("a.csv", "id,text\n" + f"{line}\n" * 5_000)) == 5_000


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text,date\nשלום,28/11/21"),
        ("a.csv", "text,date\nשלום,2021-02-30"),
        ("a.jsonl", '{"text": "שלום", "date": {"year": 2021}}'),
        ("a.tsv", "# meta::date = אתמול\nשלום\tשלום"),
    ],
)
def test_an_odd_date_costs_only_the_date(name, content):
    document = only(name, content)
    assert (document.text, document.date) == ("שלום", "")
    [note] = document.notes
    assert note.startswith("The date was left out")


@pytest.mark.parametrize("name", ["a.txt", "a.tsv"])
@pytest.mark.parametrize(
    "header", ["title\ttext", "id\tטקסט", "author\tText", "הקורפוס\t\r\n\t\r\ntitle\ttext"]
)
def test_excels_unicode_text_is_a_table(name, header):
    content = f'{header}\r\nא\tישבנו בצל\r\nב\t"צה""ל עבר,\nושב"\r\n'.encode("utf-16")
    assert texts(name, content) == ["ישבנו בצל", 'צה"ל עבר,\nושב']


@pytest.mark.parametrize(
    "text", ["טקסט\nישבנו בצל", "שורה\n" * 5 + "תאריך\tטקסט\n2021\tישבנו בצל", "טקסט\tטקסט\nבצל\tב|צל"]
)
def test_other_text_is_no_table(text):
    assert only("a.txt", text).text == text


@pytest.mark.parametrize("delimiter", ",;")
def test_a_csv_named_tsv(delimiter):
    assert texts("a.tsv", f"title{delimiter}text\nטיול{delimiter}ישבנו בצל") == ["ישבנו בצל"]


def test_what_a_table_leaves_out_is_said_once():
    first, second = read("a.csv", "הקורפוס\nauthor,text\nעגנון,אחת\nברנר,שתיים")
    assert first.notes == ["Left out of the table: the lines above the header, the column 'author'."]
    assert not second.notes


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("stray-quote.csv", ['"ישבנו בצל', "קצצנו בצל", "הלכנו לבית", 'אמר "שלום" והלך', "חזרנו"]),
        ("quotes-across-rows.tsv", ['"ישבנו בצל', "קצצנו בצל", 'אמר להתראות"', "חזרנו לבית"]),
        ("leading-quote.tsv", ['"שלום" אמר הילד', '"לא נלך לבית"', 'בצה"ל']),
        ("dates.csv", ["ישבנו בצל", "ישבנו בבית", "ישבנו בגן", "ישבנו שם", "הלכנו"]),
        ("excel-unicode-text.txt", ["ישבנו בצל", "קצצנו בצל"]),
    ],
)
def test_shared_cases(shared, name, expected):
    assert texts(name, (shared / "cases/files" / name).read_bytes()) == expected
