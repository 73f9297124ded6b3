import bz2
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from duckseg.model import SHIPPED, Model, shipped_model
from webapp.cli import duck

GOLD = "ישבנו\tישבנו\nבבית\tב|בית\nהספר\tה|ספר\n.\t.\n"
SEGMENT = [sys.executable, "-m", "webapp", "segment"]


def run(*arguments, text=None):
    return CliRunner().invoke(duck, list(map(str, arguments)), input=text, catch_exceptions=False)


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def test_segment_reads_standard_input():
    assert run("segment", "-", text="נסעתי  לירושלים.\n").stdout == "נסעתי  ל|ירושלים.\n"


def test_context_adds_witnesses_and_is_not_written(tmp_path):
    context = written(tmp_path / "more.txt", "הבצל והבצל הבצל הצל")
    result = run(
        "segment", "-", "--method", "published", "--format", "types", "--context", context, text="בצל"
    )
    assert [line.split("\t")[1:] for line in result.stdout.splitlines()[1:]] == [
        ["בצל", "1", "בצל", "0.7500"],
        ["בצל", "1", "ב|צל", "0.2500"],
    ]


def test_a_bad_file_fails_alone(tmp_path):
    result = run("segment", tmp_path / "missing.txt", written(tmp_path / "good.txt", "לירושלים"))
    assert result.exit_code == 1
    assert "missing.txt: no such file" in result.stderr
    assert "ל|ירושלים" in result.stdout


def test_an_unknown_level_is_named():
    result = run("segment", "-", "--levels", "chapter", text="בבית")
    assert result.exit_code == 1
    assert "no level 'chapter'" in result.stderr


def test_a_closed_pipe_is_quiet(tmp_path):
    path = written(tmp_path / "long.txt", "ישבנו בבית הספר.\n" * 20_000)
    arguments = [*SEGMENT, path, "--method", "duck", "--levels", "document"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*SEGMENT, "-"], input="בבית".encode(), stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (
        1,
        b"Error: The disk is full, so the output is incomplete.\n",
    )


def test_segment_never_imports_flask():
    arguments = [sys.executable, "-X", "importtime", *SEGMENT[1:], "-"]
    imports = subprocess.run(arguments, input="בבית".encode(), capture_output=True, check=True).stderr
    assert b"numpy" in imports
    assert b"flask" not in imports


def test_evaluate_prints_text_and_json(tmp_path):
    gold = written(tmp_path / "gold.tsv", GOLD)
    assert "of 4" in run("evaluate", gold).stdout
    assert json.loads(run("evaluate", gold, "--json").stdout)["words"]["gold"] == 6


def test_evaluate_scores_links(tmp_path):
    page = written(tmp_path / "page.wikitext", "גרנו ב[[ירושלים]] ליד [[חיפה]].")
    assert json.loads(run("evaluate", page, "--json").stdout)["links"]["all"]["right"] == 2


def test_evaluate_finds_gold_in_an_archive_and_beside_a_wiki_page(tmp_path):
    written(tmp_path / "page.wikitext", "גרנו ב[[ירושלים]].")
    (tmp_path / "gold.tsv.bz2").write_bytes(bz2.compress(GOLD.encode()))
    report = json.loads(run("evaluate", tmp_path, "--json").stdout)
    assert (report["tokens"]["all"]["total"], report["links"]["all"]["total"]) == (4, 1)


def test_a_files_name_is_no_formula_in_the_table_of_types(tmp_path):
    assert "\n'=1+1\t" in run("segment", written(tmp_path / "=1+1.txt", "בצל"), "--format", "types").stdout


def test_evaluate_names_a_file_without_gold(tmp_path):
    result = run("evaluate", written(tmp_path / "plain.txt", "בבית"))
    assert result.exit_code == 1
    assert "plain.txt" in result.stderr


def test_train_writes_a_model_and_leaves_the_shipped_one(tmp_path):
    written(tmp_path / "gold/tiny-train.tsv", GOLD * 5)
    assert run("train", tmp_path, "--only", "duck", "--out", tmp_path / "tiny.duck").exit_code == 0
    model = Model.load(tmp_path / "tiny.duck")
    assert model.hmm.forms == {"ישבנו", "בבית", "הספר", "."}
    assert model.duck.in_training(["בבית", "של"]).tolist() == [True, False]
    assert Model.load(SHIPPED).files == shipped_model().files != model.files
