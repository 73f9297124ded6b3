import json
import subprocess
import sys
from pathlib import Path

import conllu
import pytest

from tests.support.server import run_duck
from tests.support.store import ONION, SHADE, add, choose, verdicts_of
from webapp.corpus.library.projects import open_project
from webapp.corpus.storage.database import Store
from webapp.corpus.worker.runner import Worker


def test_import_goes_on_past_a_bad_file_and_export_marks_every_token(tmp_path):
    (tmp_path / "texts/food").mkdir(parents=True)
    (tmp_path / "texts/food/onion.txt").write_text(ONION, "utf-8")
    (tmp_path / "texts/empty.txt").touch()
    where = ["--data", tmp_path / "data", "--project", "soup"]
    imported = run_duck("import", tmp_path / "texts", *where)
    assert (imported.returncode, imported.stdout) == (1, "Imported 1 document into 'soup'.\n")
    assert "empty.txt: the text is empty" in imported.stderr
    rows = [line.split("\t") for line in run_duck("export", "--format", "tsv", *where).stdout.splitlines()]
    assert {row[2] for row in rows if len(row) > 1} == {"machine", "settled"}
    gold_only = run_duck("export", "--gold-only", *where)
    assert (gold_only.stdout, "Left out 3 sentences" in gold_only.stderr) == ("", True)


@pytest.mark.parametrize("name", ["wiki-dev.conllu", "knesset-dev.conllu"])
def test_a_treebank_comes_back_with_its_text_tokens_cuts_and_columns(tmp_path, shared, name):
    source = shared / "data/gold" / name
    assert run_duck("import", "--gold", source, "--data", tmp_path).returncode == 0
    exported = run_duck("export", "--gold-only", "--data", tmp_path).stdout
    for ours, theirs in zip(conllu.parse(exported), conllu.parse(source.read_text("utf-8")), strict=True):
        assert theirs.metadata.items() <= ours.metadata.items()
        assert [{**word, "misc": None} for word in ours] == [{**word, "misc": None} for word in theirs]


def test_an_export_of_raw_text_passes_the_official_validator(space, store, tmp_path):
    choose(space, add(space, SHADE + " בַּצֵּל ב-17%"), "ב|צל")
    path = tmp_path / "export.conllu"
    path.write_text(run_duck("export", "--data", store.folder).stdout, "utf-8")
    validator = Path(sys.executable).with_name("udvalidate")
    result = subprocess.run([validator, "--lang", "he", path], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def test_weights_print_and_reset(tmp_path):
    shipped = json.loads(run_duck("weights", "--data", tmp_path).stdout)["weights"]
    reset = json.loads(run_duck("weights", "--reset", "0.5", "--data", tmp_path).stdout)["weights"]
    assert shipped["document"]["ה"] != 0.5
    assert {value for level in reset.values() for value in level.values()} == {0.5}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["export", "--project", "missing"], "no project 'missing'"),
        (["import", "missing.txt"], "missing.txt"),
    ],
)
def test_mistakes_are_named_without_a_traceback(tmp_path, arguments, message):
    result = run_duck(*arguments, "--data", tmp_path)
    assert (result.returncode, message in result.stderr, "Traceback" in result.stderr) == (1, True, False)


def test_a_folder_of_other_files_is_not_backed_up_as_an_empty_store(tmp_path):
    (tmp_path / "onion.txt").touch()
    result = run_duck("backup", tmp_path / "copy", "--data", tmp_path)
    assert (result.returncode, "no data folder" in result.stderr) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["onion.txt"]


def test_a_backup_made_while_serving_restores(server, store, tmp_path):
    client = server.client()
    document = client.add(SHADE)
    client.post("decisions", {"document": document, "spans": [[6, 9]], "pieces": ["ב", "צל"]})
    assert run_duck("backup", tmp_path / "copy", "--data", store.folder).returncode == 0
    assert "already exists" in run_duck("backup", tmp_path / "copy", "--data", store.folder).stderr
    assert verdicts_of(open_project(Store(tmp_path / "copy").db), document) == {6: "ב|צל"}
    assert run_duck("check", "--data", tmp_path / "copy").stdout == "default: ok\n"


def test_check_rebuilds_all_that_is_derived_from_the_text_and_the_log(space, store):
    choose(space, add(space, SHADE), "בצל")
    Worker(space.db).finish()
    export = lambda: run_duck("export", "--format", "jsonl", "--data", store.folder).stdout  # noqa: E731
    before = export()
    derived = (
        "token_tables forms readings counts labels verdicts deltas_in_force document_votes corpus_votes queue"
    )
    for table in (*derived.split(), "adaptations"):
        space.db.run(f"DELETE FROM {table}")
    space.db.run("UPDATE projects SET weights = NULL")
    assert "mended gold" in run_duck("check", "--data", store.folder).stdout
    assert export() == before


def test_check_notices_an_altered_text(space, store):
    add(space, SHADE, "shade")
    space.db.run("UPDATE texts SET text = ?", ONION)
    result = run_duck("check", "--data", store.folder)
    assert (result.returncode, "“shade” is not the one that was imported" in result.stderr) == (1, True)
