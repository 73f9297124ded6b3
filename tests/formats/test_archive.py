import bz2
import zipfile

import pytest

from duckseg.formats import limits
from tests.formats.helpers import cause, only, read, zipped

TEXT = "ישבנו בצל העץ."


def test_subfolders_are_categories_and_a_bad_member_fails_alone():
    files = {"קורפוס/ב/2.txt": TEXT, "קורפוס/א/1.txt": TEXT, "קורפוס/ג.txt": "", "__MACOSX/._1.txt": "x"}
    first, second, problem = read("c.zip", zipped(files))
    assert [(first.category, first.title), (second.category, second.title)] == [("א", "1"), ("ב", "2")]
    assert str(problem) == "c.zip/קורפוס/ג.txt: the text is empty"


@pytest.mark.parametrize("encoding", ["cp862", "cp1255", "utf-8"])
def test_names_in_an_undeclared_encoding_survive(encoding):
    name = "סיפורים/יום חם בעיר.txt".encode(encoding)
    stand_in = "x" * len(name)
    document = only("c.zip", zipped({stand_in: TEXT}).replace(stand_in.encode(), name))
    assert (document.category, document.title) == ("סיפורים", "יום חם בעיר")


def test_names_cannot_climb_out():
    assert only("c.zip", zipped({"../../א/1.txt": TEXT})).id == "א/1"


def test_damaged_member_fails_alone():
    data = zipped({"1.txt": "AAAA", "2.txt": TEXT}, zipfile.ZIP_STORED).replace(b"AAAA", b"BBBB")
    problem, document = read("c.zip", data)
    assert "damaged" in problem.cause
    assert document.text == TEXT


def test_archive_in_an_archive_and_unbounded_methods_are_refused():
    assert "inside another" in read("c.zip", zipped({"d.zip": zipped({"1.txt": TEXT})}))[0].cause
    assert "unusual method" in read("c.zip", zipped({"1.txt": TEXT}, zipfile.ZIP_BZIP2))[0].cause


def test_bombs_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", limits.MEGABYTE)
    problem, document = read("c.zip", zipped({"1.txt": " " * 2_000_000, "2.txt": TEXT}))
    assert "unpacks to more than 1 MB" in problem.cause
    assert document.text == TEXT
    assert "unpacks to more" in cause("c.zip", zipped({f"{n}.txt": " " * 900_000 for n in range(3)}))
    assert "unpacks to more" in cause("c.txt.bz2", bz2.compress(b" " * 2_000_000))


def test_too_many_members_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_FILES", 2)
    assert "more than 2 files" in cause("c.zip", zipped({f"{n}.txt": TEXT for n in range(3)}))


def test_bzip2_holds_any_format():
    assert only("a.tsv.bz2", bz2.compress("בצל\tב|צל\n".encode()), gold=True).gold == {(0, 3): (1,)}
