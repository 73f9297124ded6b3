import io
import os
import random
from pathlib import Path

import pytest

from duckseg.errors import TooLarge, UserError
from duckseg.formats.reading import Problem, checked, checked_date, read_paths
from duckseg.languages import HEBREW
from duckseg.text.document import Document
from tests.formats.helpers import cause, only, read

TEXT = "ישבנו בצל העץ עד הערב.\r\n\r\nאחר כך קנינו בצל בשוק.\r\n"


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1255", "iso-8859-8", "cp862"])
def test_text_is_read_exactly_in_each_encoding(encoding):
    document = only("טיולים/יום חם.TXT", TEXT.encode(encoding))
    assert (document.text, document.title, document.category) == (TEXT, "יום חם", "טיולים")
    assert document.origin == "טיולים/יום חם.TXT"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "", "empty"),
        ("a.txt", " \n", "empty"),
        ("a.conllu", "", "empty"),
        ("a.txt", "Only English.", "no Hebrew"),
        ("a.txt", "שלום\0עולם", "binary"),
        ("a.txt", random.Random(0).randbytes(4000), "binary"),
        ("a.txt", (TEXT * 20).encode()[:-4], "UTF-8 file is damaged: line 60 ends in the middle"),
        ("a.txt", TEXT.encode() + b"\xff" + TEXT.encode(), "UTF-8 file is damaged: line 4 has bytes"),
        ("a.csv", b"text\n" + TEXT.encode() + TEXT.encode("cp1255"), "UTF-8 file is damaged: line 5"),
        ("a.html", "שלום עולם".encode()[1:], "UTF-8 file is damaged: line 1"),
        ("a.doc", "x", "save it as .docx"),
        ("a.xls", "x", "as .xlsx"),
        ("a.exe", "x", "use one of .txt"),
        ("a.docx", "שלום", "damaged"),
        ("a.zip", "שלום", "damaged"),
        ("a.pdf", "שלום", "damaged"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_file_names_its_cause(name, content, expected):
    assert expected in cause(name, content)


@pytest.mark.parametrize("name", ["פרק 1.2", "ד. כהן", "פרק"])
def test_name_without_an_ending_is_text_and_keeps_its_dots(name):
    assert only(name, TEXT).title == name


def test_text_spelled_backwards_is_pointed_out():
    assert "visual" in only("a.txt", "שלום לכם חברים יקרים וטובים"[::-1]).notes[0]
    assert not only("a.txt", TEXT).notes


def test_folder_is_sorted_with_categories_and_a_bad_file_fails_alone(tmp_path):
    litter = dict.fromkeys([".DS_Store", "__MACOSX/a.txt", "ב/~$x.docx", "Thumbs.db", ".git/a"], "x")
    fill(tmp_path, {"ב/2.txt": TEXT, "ב/1.txt": "", "א/ג/3.txt": TEXT, "4.txt": TEXT, **litter})
    (tmp_path / "א" / "circle").symlink_to(tmp_path)
    top, nested, problem, last = read_paths([tmp_path])
    assert [(each.id, each.category) for each in (top, nested, last)] == [
        ("4", ""),
        ("א/ג/3", "א/ג"),
        ("ב/2", "ב"),
    ]
    assert str(problem) == f"{tmp_path}/ב/1.txt: the text is empty"


def test_each_of_several_folders_is_a_category(tmp_path):
    fill(tmp_path, {"א/1.txt": TEXT, "ב/1.txt": TEXT})
    assert list(read_paths(sorted(tmp_path.iterdir()))) == list(read_paths([tmp_path]))


def test_missing_file_and_empty_folder_are_problems(tmp_path):
    causes = [problem.cause for problem in read_paths([tmp_path / "gone.txt", tmp_path])]
    assert causes == ["no such file or directory", "the folder has no files"]


def test_file_name_in_a_legacy_encoding_survives(tmp_path):
    (tmp_path / os.fsdecode("סיפור קצר מאוד.txt".encode("cp1255"))).write_text(TEXT, "utf-8")
    [document] = read_paths([tmp_path])
    assert document.title == "סיפור קצר מאוד"


def test_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert [document.text for document in read_paths([Path("-")])] == [TEXT]


def test_upload_of_litter_is_skipped():
    assert read("corpus/.DS_Store", "x") == []


def test_file_that_cannot_hold_gold_says_so():
    assert "cannot hold gold" in cause("a.txt", TEXT, gold=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[("", ""), (" 2020 ", "2020"), ("2020-3", "2020-03"), ("2020-03-04T10:00:00Z", "2020-03-04")],
        *[("28/11/2021", "2021-11-28"), ("11/28/2021", "2021-11-28"), ("3.3.2021", "2021-03-03")],
        *[("Nov 28 2021", "2021-11-28"), ("2-Jan-1999", "1999-01-02"), ("28 בנובמבר 2021", "2021-11-28")],
        *[("מאי 1948", "1948-05"), ("11/2021", "2021-11"), ("2021.0", "2021"), ("\u200f2021", "2021")],
    ],
)
def test_dates_take_standard_form(text, expected):
    assert checked_date(text) == expected


@pytest.mark.parametrize("text", ["2021-02-30", "2021-00", "0000", "1/2/2021", "36162", "אתמול"])
def test_bad_or_ambiguous_date_is_refused(text):
    with pytest.raises(UserError, match="YYYY"):
        checked_date(text)


def test_lone_surrogate_is_refused():
    with pytest.raises(UserError, match="surrogates"):
        checked(Document("a", "שלום", title="\ud800"))


def test_token_limit_is_exact(monkeypatch):
    monkeypatch.setattr("duckseg.formats.common.checks.MAX_TOKENS", 150_000)
    assert checked(Document("a", "אב, " * 75_000))
    with pytest.raises(TooLarge, match="150,000 tokens"):
        checked(Document("a", "אב, " * 75_000 + "ג"))


@pytest.mark.parametrize("lead", [0, 2_499, 4_999])
def test_token_length_limit_is_exact(lead):
    assert checked(Document("a", " " * lead + "א" * 10_000))
    with pytest.raises(TooLarge, match="a token has"):
        checked(Document("a", " " * lead + "א" * 10_001))


@pytest.mark.parametrize(
    ("limit", "name", "content", "expected"),
    [
        ("common.source.MAX_LINES", "a.tsv", "א\n" * 4, "3 lines"),
        ("filetypes.html.MAX_TAGS", "a.html", "<p>א" * 4, "3 tags"),
        ("filetypes.html.MAX_NESTING", "a.html", "<div>" * 5, "nests"),
        ("common.checks.MAX_TOKENS", "a.tsv", "א\n" * 4, "3 tokens"),
        ("common.checks.MAX_CHARACTERS", "a.txt", "שלום", "3 characters"),
        ("filetypes.jsonl.MAX_JSON_CONTAINERS", "a.jsonl", "[[[[]]]]", "3 objects"),
        ("reading.MAX_DOCUMENTS", "a.csv", "text\n" + "שלום\n" * 9, "first 3 documents"),
    ],
)
def test_limits(monkeypatch, limit, name, content, expected):
    monkeypatch.setattr(f"duckseg.formats.{limit}", 3)
    assert expected in read(name, content)[-1].cause


def test_sample_corpus_has_both_readings_of_the_onion():
    documents = list(read_paths([HEBREW / "sample"]))
    assert len(documents) == 14
    assert len({document.category for document in documents}) == 4
    modern = (document for document in documents if document.category != "סגנון עתיק")
    onion, shade = (document.text for document in modern if " בצל " in document.text)
    assert " הבצל " in onion and " הצל " not in onion
    assert " הצל " in shade and "הבצל" not in shade


def test_every_shared_file_reads(shared):
    results = list(read_paths([shared / "data" / "raw", shared / "data" / "files"]))
    assert [Path(result.file).name for result in results if isinstance(result, Problem)] == ["SOURCES.tsv"]
    assert len(results) > 4_000
