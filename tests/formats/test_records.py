import csv
import io
import json

import pytest

from duckseg.formats.spreadsheet import csv_bytes
from tests.formats.helpers import cause, only, read

ROW = {"title": "צל", "category": "טיולים", "date": "2021-11-28", "text": 'צה"ל עבר, ושב;\nישבנו בצל.'}


def fields(document):
    return {name: getattr(document, name) for name in ROW}


def table(delimiter, header=ROW):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows([header, [], ROW.values(), [""] * 4])
    return output.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table(",")),
        ("a.csv", "sep=;\n" + table(";")),
        ("a.csv", table("\t").encode("utf-16")),
        ("a.tsv", table("\t")),
        ("a.csv", "הקורפוס שלי\n\n" + table(",", [" Title", "CATEGORY", "Date ", "Text"])),
        ("a.csv", table(",", ["כותרת", "קטגוריה", "תאריך", "טקסט"]).encode("cp1255")),
        ("a.jsonl", "\n" + json.dumps(ROW | {"tokens": ["other", "tool"]})),
        ("a.json", json.dumps([ROW], indent=2)),
        ("a.json", json.dumps(ROW, indent=2)),
    ],
    ids=range(9),
)
def test_ordinary_variants_give_the_same_document(name, content):
    assert fields(only(name, content)) == ROW


def test_bad_rows_fail_alone():
    rows = ["text,date", "אחד,", "English,", ",2021", "שלוש,ארבע,חמש", '"שש,שבע,עשר', "שמונה"]
    first, *problems, last = read("a.csv", "\n".join(rows))
    assert [(first.id, first.text), (last.id, last.text)] == [("a-1", "אחד"), ("a-6", "שמונה")]
    assert [problem.cause[:5] for problem in problems] == ["row 3", "row 4", "row 5", "row 6"]


def test_bad_lines_fail_alone():
    lines = [
        "{",
        "3",
        '{"text": 3}',
        '{"text": "\\ud800א"}',
        '{"text": "א", "title": []}',
        '{"text": "א", "date": 2020}',
    ]
    *problems, last = read("a.jsonl", "\n".join(lines))
    assert [problem.cause[:6] for problem in problems] == [f"line {number}" for number in range(1, 6)]
    assert last.date == "2020"


def test_date_that_reads_two_ways_keeps_its_year_and_says_so():
    document = only("a.csv", "text,date\nשלום,02/01/1999")
    assert document.date == "1999"
    assert "02/01/1999" in document.notes[0]


def test_long_text_fits_a_cell():
    assert len(only("a.csv", "text\n" + "שלום " * 40_000).text) == 200_000


def test_table_without_text_column_says_what_to_do():
    assert "named text" in cause("a.csv", "body\nשלום")


@pytest.mark.parametrize(
    "token", [{"start": 0, "end": 9, "gold": None}, {"start": 0, "end": 3, "gold": ["ב", "ית"]}]
)
def test_malformed_json_gold_is_refused(token):
    assert "token 1" in cause("a.jsonl", json.dumps({"text": "בצל", "tokens": [token]}), gold=True)


def test_download_is_never_a_formula_and_numbers_stay_numbers():
    data = csv_bytes(["=form", "count"], [["-ו", -2], [" @a", 0.5], ['a;=1"', None]])
    assert data.decode() == '\ufeff"\'=form","count"\r\n"\'-ו",-2\r\n"\' @a",0.5\r\n"a;=1""",""\r\n'


def test_a_broken_json_list_gets_one_message_with_its_line():
    assert cause("a.json", '[\n{"text": "בצל"},\n{text: "צל"}\n]').startswith(
        "line 3: this is not valid JSON"
    )
