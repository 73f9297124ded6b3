import re

from click.testing import CliRunner

from tests.corpus.library.test_sheets import edited
from tests.corpus.library.test_versions import MENDED
from tests.support.store import SHADE, add, choose, verdicts_of
from webapp.cli import duck


def run(store, *arguments):
    return CliRunner().invoke(duck, [*map(str, arguments), "--data", str(store.folder)])


def test_import_takes_a_changed_file_only_as_an_update(store, space, tmp_path):
    choose(space, add(space, SHADE, "shade"), "מ|ה|צל")
    path = tmp_path / "shade.txt"
    path.write_text(MENDED, "utf-8")
    refused, updated, again = (run(store, "import", path, *more) for more in ([], ["--update"], []))
    assert (refused.exit_code, updated.exit_code, again.exit_code) == (1, 0, 0)
    assert "add --update" in refused.stderr
    assert "מ|ה|צל" in updated.stderr
    assert (updated.stdout, again.stdout) == (
        "Gave 1 document in 'default' a new version.\n",
        "Already in 'default', and unchanged: 1.\n",
    )


def test_a_sheet_is_previewed_applied_and_undone_in_someones_name(store, team, tmp_path):
    document, path = add(team.owner, SHADE), tmp_path / "edited.xlsx"
    path.write_bytes(edited(run(store, "export", "--format", "xlsx").stdout_bytes, העץ="העץ"))
    assert "--user" in run(store, "sheet", path, "--apply").stderr
    assert "Row 4: ה|עץ -> העץ" in run(store, "sheet", path, "--user", "Avi").stdout
    assert verdicts_of(team.owner, document) == {}
    applied = run(store, "sheet", path, "--project", "default", "--user", "Avi", "--apply").stdout
    [action] = re.findall(r'--undo (\d+) --project "default" --user "Avi"', applied)
    assert store.db.column("SELECT person FROM standing") == [team.avi.person]
    assert run(store, "sheet", "--undo", action, "--user", "Bat").exit_code == 1
    assert run(store, "sheet", "--undo", action, "--user", "Avi").exit_code == 0
    assert verdicts_of(team.owner, document) == {}
