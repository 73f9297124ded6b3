import json

from click.testing import CliRunner

from tests.support.varieties import RABBINIC
from webapp.cli import duck


def run(*arguments, text=None):
    return CliRunner().invoke(duck, list(map(str, arguments)), input=text, catch_exceptions=False)


def test_segment_takes_a_variety():
    types = ("segment", "-", "--format", "types")
    assert "ד|לא" in run(*types, text=RABBINIC).stdout
    assert "ד|לא" not in run(*types, "--variety", "Modern", text=RABBINIC).stdout
    assert "rabbinic" in run(*types, "--variety", "old", text=RABBINIC).stderr


def test_evaluate_says_what_it_read_the_documents_as(tmp_path):
    (gold := tmp_path / "gold.tsv").write_text("דלא\tד|לא\nבבית\tב|בית\n", "utf-8")
    assert "Read as: 1 biblical" in run("evaluate", gold, "--variety", "biblical").stdout
    for variety, covered in (("modern", 1), ("rabbinic", 2)):
        report = json.loads(run("evaluate", gold, "--json", "--variety", variety).stdout)
        assert (report["varieties"], report["among_candidates"]["right"]) == ({variety: 1}, covered)


def test_a_new_version_of_a_document_keeps_its_variety(store, client, tmp_path):
    path = tmp_path / "tree.txt"
    for text, options in ((RABBINIC, ["--variety", "biblical"]), (RABBINIC + "תיקו.", ["--update"])):
        path.write_text(text, "utf-8")
        assert run("import", path, "--data", store.folder, *options).exit_code == 0
    [item] = client.get("/api/projects/default/documents").json["items"]
    assert (item["id"], item["variety"]) == (2, "biblical")


def test_import_gives_its_documents_a_variety_of_their_own(store, client):
    run("import", "-", "--data", store.folder, "--variety", "biblical", text="ישבנו בבית")
    run("import", "-", "--data", store.folder, text=RABBINIC)
    items = client.get("/api/projects/default/documents").json["items"]
    assert [each["variety"] for each in items] == ["biblical", "rabbinic"]
    assert client.get(f"/api/projects/default/documents/{items[1]['id']}").json["variety"] == "rabbinic"
