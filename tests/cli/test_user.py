import pytest
from click.testing import CliRunner

from tests.support.team import PASSWORD
from webapp.cli import duck
from webapp.corpus.library import projects
from webapp.corpus.team import credentials, people


@pytest.fixture
def run(store):
    def invoke(*arguments, typed=PASSWORD):
        return CliRunner().invoke(duck, [*arguments, "--data", str(store.folder)], input=typed)

    return invoke


def test_accounts_from_the_first_to_a_removal(run, store):
    projects.create(store.db, "news")
    assert "owns every project" in run("user", "add", "Orna", typed=f"{PASSWORD}\r\n{PASSWORD}\r\n").output
    run("user", "add", "אבי")
    run("user", "role", "אבי", "adjudicator", "--project", "news")
    secret = run("user", "token", "אבי", "--label", "script").stdout.strip()
    assert run("user", "list").stdout.splitlines() == [
        "Orna\towner of default, owner of news",
        "אבי\tannotator of default, adjudicator of news",
        "\ttoken 1 script",
    ]
    assert people.with_password(store.db, "orna", PASSWORD)
    avi = credentials.bearer_of(store.db, "token", secret).person
    run("user", "password", "אבי", typed="another password\n")
    assert people.with_password(store.db, "אבי", "another password")
    assert not credentials.bearer_of(store.db, "token", secret)
    run("user", "remove", "אבי")
    assert not people.with_password(store.db, "אבי", "another password")
    assert "duck user restore" in run("user", "add", "אבי").stderr
    assert "no removed account" in run("user", "restore", "Orna").stderr
    assert "as an annotator" in run("user", "restore", "אבי").stdout
    assert people.find(store.db, "אבי").id == avi


@pytest.mark.parametrize(
    ("arguments", "typed", "cause"),
    [
        (("user", "add", "Orna"), "", "A password has"),
        (("user", "add", "Orna"), f"{PASSWORD}\nanother one\n", "differ"),
        (("user", "add", "Orna", "--project", "typo"), PASSWORD, "no project"),
        (("user", "token", "Orna"), "", "no account"),
        (("serve", "--proxy", "127.0.0.1"), "", "duck user add"),
    ],
)
def test_refusals_name_the_cause(run, store, arguments, typed, cause):
    result = run(*arguments, typed=typed)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert not people.have_accounts(store.db)
