"""Sheets that LibreOffice Calc has opened and saved come back right. It needs `soffice` on PATH."""

import csv
import subprocess
from io import StringIO
from zipfile import ZipFile

import pytest

from tests.corpus.library.test_sheets import edited, pieces, previewed, tsv_of
from tests.support.store import SHADE, add, choose
from webapp.corpus.library import sheets

AWKWARD = (
    "\nבַּצֵּל צה\"ל ג'ירפה \u200fשלום וב-11 007 1/2 3.50 12:30 1e5 TRUE =1+1 @home | \\ ' \" 😀 _x0041_ (סוף)"
)
EDITS = {"העץ": "העץ", "בַּצֵּל": "בַּצֵּ|ל", 'צה"ל': 'צ|ה"ל'}
# The separator, the quote and the encoding, as the filter numbers them: 76 is UTF-8.
COMMAS, SEMICOLONS, TABS = "44,34,76", "59,34,76", "9,34,76"


@pytest.fixture
def resave(tmp_path_factory):
    def through(data, ending, *targets, opened_as=None):
        path = tmp_path_factory.mktemp("sheet") / f"sheet.{ending}"
        path.write_bytes(data)
        profile = (tmp_path_factory.getbasetemp() / "profile").as_uri()
        for target in targets:
            folder = tmp_path_factory.mktemp("saved")
            options = [f"--infilter=CSV:{opened_as}"] if opened_as else []
            options += ["--convert-to", target, "--outdir", folder]
            subprocess.run(
                ["soffice", f"-env:UserInstallation={profile}", "--headless", *options, path], check=True
            )
            [path], opened_as = folder.iterdir(), None
        return path

    return through


def as_csv(options):
    return f"csv:Text - txt - csv (StarCalc):{options}"


def assert_has_the_edits_alone(space, path):
    preview = previewed(space, path.read_bytes(), path.name)
    assert (preview.skipped, preview.conflicts) == ([], [])
    assert sorted(pieces(preview.decisions)) == sorted(EDITS.values())


@pytest.fixture(autouse=True)
def document(space):
    choose(space, add(space, SHADE + AWKWARD), "ב|צל")


@pytest.mark.parametrize("targets", [["xlsx"], ["ods", "xlsx"], [as_csv(SEMICOLONS)]], ids=str)
def test_the_spreadsheet(space, resave, targets):
    assert_has_the_edits_alone(space, resave(edited(sheets.export(space), **EDITS), "xlsx", *targets))


def test_an_untouched_spreadsheet_changes_nothing_and_stays_right_to_left(space, resave):
    path = resave(sheets.export(space), "xlsx", "xlsx")
    preview = previewed(space, path.read_bytes())
    assert (preview.decisions, preview.skipped) == ([], [])
    sheet = ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert b'rightToLeft="true"' in sheet
    assert b"<f" not in sheet.replace(b"<first", b"")


@pytest.mark.parametrize("target", ["xlsx", as_csv(TABS)])
def test_a_tsv_export(space, resave, target):
    lines = (line.split("\t") for line in tsv_of(space).splitlines())
    text = "\n".join(
        "\t".join([word, EDITS[word], *rest[1:]] if word in EDITS else [word, *rest]) for word, *rest in lines
    )
    assert_has_the_edits_alone(space, resave(text.encode(), "tsv", target, opened_as=TABS))


@pytest.mark.parametrize("target", ["xlsx", as_csv(COMMAS)])
def test_a_searchs_download(client, space, resave, target):
    rows, saved = [], StringIO()
    for status in ("machine", "gold"):
        download = client.get(f"/api/projects/default/search.csv?status={status}").data
        rows += csv.DictReader(StringIO(download.decode("utf-8-sig")))
    writer = csv.DictWriter(saved, rows[0])
    writer.writeheader()
    writer.writerows(row | {"pieces": EDITS.get(row["token"], row["pieces"])} for row in rows)
    assert_has_the_edits_alone(space, resave(saved.getvalue().encode(), "csv", target, opened_as=COMMAS))
