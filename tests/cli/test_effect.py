import json

import pytest
from click.testing import CliRunner

from duckseg.evaluation.effect import report
from duckseg.text.forms import has_hebrew
from webapp.cli import duck

GOLD = "# newdoc id = a\nבצל\tבצל\nבצל\tב|צל\n\n# newdoc id = b\nדג\tדג\nבצל\tב|צל\nבצל\tב|צל\n"


def run(*arguments):
    return CliRunner().invoke(duck, list(map(str, arguments)))


@pytest.fixture
def gold(tmp_path):
    (tmp_path / "gold.tsv").write_text(GOLD, "utf-8")
    return tmp_path / "gold.tsv"


def test_files_and_a_project_give_the_same_figures(gold, tmp_path):
    run("import", "--gold", "--data", tmp_path / "data", gold)
    files, project = (
        json.loads(run("effect", "--json", *arguments).stdout)
        for arguments in ([gold], ["--data", tmp_path / "data"])
    )
    observed = files["recurrence"]["independent"]["types"]["all"]["observed"]
    assert (observed["count"], observed["total"]) == (1, 2)
    assert (files["recurrence"], files["accuracy"]) == (project["recurrence"], project["accuracy"])
    assert (project["sources"], project["credit"]) == ({"counts": "project", "accuracy": "project"}, None)


def test_the_text_has_the_paper_the_exceptions_and_the_levels(gold):
    text = run("effect", gold).stdout
    for expected in ("59 of 9,774", "1 of 2", "1 as ב|צל", "language"):
        assert expected in text


def test_an_empty_project_gets_the_shipped_figures_with_their_credit(tmp_path):
    text = run("effect", "--data", tmp_path).stdout
    assert "as shipped" in text and report.CREDIT in text
    assert "The Bible, as shipped" in text and report.OLDER_CREDIT in text


def test_a_bad_file_fails_alone(gold, tmp_path):
    result = run("effect", gold, tmp_path / "missing.conllu")
    assert result.exit_code == 1
    assert "missing.conllu" in result.stderr and "1 of 2" in result.stdout


def test_the_shipped_figures_are_current_and_hold_no_text(shared, tmp_path, monkeypatch):
    shipped = report.SHIPPED.read_text("utf-8")
    assert not has_hebrew(shipped)
    monkeypatch.setattr(report, "SHIPPED", tmp_path / "effect.json")
    assert run("effect", "--rebuild-shipped", shared / "data/gold").exit_code == 0
    assert report.SHIPPED.read_text("utf-8") == shipped, "Run `duck effect --rebuild-shipped`."
