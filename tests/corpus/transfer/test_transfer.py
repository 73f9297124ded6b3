"""A project goes whole to another data folder."""

import json
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import pytest
from click.testing import CliRunner

from duckseg.errors import Conflict, Forbidden, UserError
from tests.formats.helpers import only, zipped
from tests.formats.test_tei import OWN_WORDS, tei
from tests.support.store import ONION, SHADE, add, choose, import_all, spans_of, verdicts_of
from tests.support.team import PASSWORD, bearer, join, signed_in
from webapp.cli import duck
from webapp.corpus.library import corrections, exporting, filing, maintenance, projects
from webapp.corpus.quality.release import archives
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.storage.database import Store
from webapp.corpus.team import blindness, guidelines, people
from webapp.corpus.text import documents
from webapp.corpus.transfer import archive
from webapp.corpus.transfer.importing import import_project
from webapp.corpus.transfer.tables import tables_of
from webapp.corpus.worker.runner import Worker
from webapp.views.app import create_app

HISTORY = """
    SELECT documents.name, people.name, time, kind, how, body, delta,
        (SELECT count(*) FROM log AS other WHERE other.action = log.action), log.id - undoes
    FROM log JOIN people ON people.id = person JOIN documents ON documents.id = document
    WHERE log.project = ? ORDER BY log.id
"""


def exported(space, **options):
    archive.write(space, file := BytesIO(), **options)
    return file.getvalue()


def parts_of(data):
    file = ZipFile(BytesIO(data))
    return {name: file.read(name).decode() for name in file.namelist()}


@pytest.fixture
def other(tmp_path):
    """A data folder in which every id is taken already."""
    space = projects.open_project(Store(tmp_path / "other").db)
    join(space, "Zvi", "owner")
    choose(join(space, "Bat"), add(space, SHADE + " עוד"), "ב|צל")
    return space


def test_everything_arrives(team, other):
    space = team.owner
    add(projects.create(space.db, "private"), "סוד גדול")
    onion, shade = add(space, ONION, "onion", references=[(0, "1:1")]), add(space, "עץ 17. " + SHADE)
    [edition] = import_all(space, [only("a.xml", tei(OWN_WORDS))]).documents
    choose(team.bat, edition, "ה|עץ")
    corrections.mend(space, edition, spans_of(space, edition, "ישבנו")[0], "עמדנו")
    Worker(space.db).finish()
    for person, reading in ((team.avi, "ב|צל"), (team.bat, "בצל"), (team.avi, "ה|בצל"), (team.bat, "ב|שוק")):
        choose(person, onion, reading)
    undo.undo_last(team.avi)
    choose(space, shade, "עץ")
    decisions.remark(team.bat, "note", onion, spans_of(space, onion, "למרק"), "הערה")
    edits.edit(team.avi, "split", onion, spans_of(space, onion, "בשמן"), ["ב", "שמן"])
    choose(space, binned := add(space, "בצל ישן", "old"), "בצל")
    filing.delete(space, binned)
    space.db.insert("practice_questions", document=onion, start=6, end=9)
    space.db.insert("practice_answers", document=onion, start=6, person=team.avi.person, answer="1")
    archives.start(space, "v1")
    Worker(space.db).finish()
    token = bearer(space)["Authorization"].split()[1]
    data = exported(space)
    secrets = [token, "pbkdf2", space.db.value("SELECT key FROM secret"), "סוד", "Dayan"]
    assert not any(secret in part for part in parts_of(data).values() for secret in secrets)

    before = other.db.rows(HISTORY, other.project)
    made, message = import_project(other.db, "p", data, "moved")
    assert "names here: Bat." in message and "restored: Avi, Orna." in message
    assert made.db.rows(HISTORY, made.project) == space.db.rows(HISTORY, space.project)
    assert other.db.rows(HISTORY, other.project) == before
    for format in ("conllu", "tei"):
        assert "".join(exporting.export(made, format)) == "".join(exporting.export(space, format))
    assert all(part in "".join(exporting.export(made, "tei")) for part in ('lemma="צל"', "עמד"))
    assert made.packed_weights == space.reopened().packed_weights
    for name, table in tables_of(space.db).items():
        if name != "adaptations":
            sizes = {len(each.db.rows(table.select(), each.project)) for each in (made, space)}
            assert len(sizes) == 1, name
    releases = {b"".join(archives.content(each, archives.find(each, "v1"))) for each in (made, space)}
    assert len(releases) == 1
    assert [each.name for each in people.accounts(made.db)] == ["Bat", "Zvi"]
    assert not made.db.value("SELECT 1 FROM roles WHERE project = ?", made.project)
    assert maintenance.damage(made.db) == maintenance.rebuild_project(made, lambda _: None) == []

    filing.restore(made, old := filing.binned(made)[0].id)
    assert verdicts_of(made, old) == {0: "בצל"}
    undo.undo_last(replace(made, person=people.restore(made.db, "Avi", PASSWORD).id))
    assert spans_of(made, documents.live(made)[0].id, "בשמן")


def test_every_id_that_travels_is_renumbered(space):
    tables = tables_of(space.db)
    for table in tables.values():
        assert {"project", "document", "person"} & table.columns.keys() <= table.parents.keys(), table.name
        assert set(table.parents.values()) <= tables.keys(), table.name
    assert tables.keys().isdisjoint({"secret", "credentials", "roles", "verdicts", "token_tables"})


def test_blind_work_is_not_downloaded_and_stays_blind_when_moved(store, team, other):
    choose(team.bat, team.make_blind(add(team.owner, ONION)), "ב|צל")
    with pytest.raises(Forbidden, match="blind"):
        exported(team.owner)
    client = signed_in(create_app(store), "Orna")
    assert client.get("/projects/default/project.duckproject").status_code == 403
    assert "while any document is blind" in client.get("/projects/default/settings").text

    made, _ = import_project(other.db, "p", exported(team.owner, with_blind_work=True), "moved")
    [header] = documents.live(made)
    assert verdicts_of(made, header.id) == {}
    assert verdicts_of(replace(made, person=people.find(made.db, "Bat").id), header.id) == {6: "ב|צל"}
    blindness.lift(made, header.id)
    assert verdicts_of(made, header.id) == {6: "ב|צל"}


def test_a_bad_file_is_refused_and_leaves_nothing(team, other, monkeypatch):
    monkeypatch.setattr(archive, "_MAX_UNPACKED_BYTES", 300_000)
    choose(team.avi, add(team.owner, ONION), "ב|צל")
    Worker(team.owner.db).finish()
    parts = parts_of(data := exported(team.owner))
    manifest, log = json.loads(parts["duck-project.json"]), "log/000000.jsonl"

    def changed(name, old, new):
        assert old in parts[name]
        return zipped(parts | {name: parts[name].replace(old, new, 1)})

    files = {
        "not a project": data[:-30],
        "newer DUCK": zipped(parts | {"duck-project.json": json.dumps(manifest | {"steps": ["next"]})}),
        "tables": changed("duck-project.json", '"name"', '"password"'),
        "not the one that was imported": changed("texts/000000.jsonl", "קניתי", "מכרתי"),
        "outside its text": changed(log, "[6,9,", "[6,9000,"),
        "outside its token": changed(log, "[6,9,[1]", "[6,9,[7]"),
        "Expected `str": changed(log, '"choice"', "7"),
        "missing|FOREIGN": zipped(parts | {"people/000000.jsonl": ""}),
        "A name starts": changed("people/000000.jsonl", "Avi", "=Avi"),
        "method": changed("projects/000000.jsonl", "best", "worst"),
        "damaged": zipped(parts | {"checkpoints/000000.jsonl": ""}),
        "unpacks to more": zipped(parts | {"log/more": " " * 300_000}),
    }
    for cause, file in files.items():
        with pytest.raises(UserError, match=f"^bad.duckproject: .*(?:{cause})"):
            import_project(other.db, "bad.duckproject", file, "moved")
    with pytest.raises(Conflict):
        import_project(other.db, "p", data)
    assert other.db.column("SELECT name FROM projects") == ["default"]
    assert sorted(people.names(other.db).values()) == ["Bat", "Zvi"]


def test_the_commands_move_a_project_into_a_new_folder(store, team, tmp_path):
    choose(team.owner, add(team.owner, ONION), "ב|צל")
    choose(team.avi, add(team.owner, SHADE), "ב|צל")

    def run(*arguments):
        result = CliRunner().invoke(duck, ["project", *map(str, arguments)])
        return result.exit_code, result.output

    file, folder = tmp_path / "p.duckproject", tmp_path / "new"
    assert run("export", file, "--data", store.folder)[0] == 0
    assert "exists already" in run("export", file, "--data", store.folder)[1]
    assert "nobody in it is called 'X'" in run("import", file, "--data", folder, "--person", "X=you")[1]
    assert "would both be" in run("import", file, "--data", folder, "--person", "Orna=Avi")[1]
    assert "Made the project 'default'" in run("import", file, "--data", folder, "--person", "Orna=you")[1]
    made = projects.open_project(Store(folder).db)
    assert made.db.column("SELECT name FROM log JOIN people ON people.id = person") == ["you", "Avi"]
    with pytest.raises(Conflict, match="imported project"):
        people.add(made.db, "Avi", PASSWORD)


def test_an_empty_project_moves(space):
    made, _ = import_project(space.db, "p", exported(projects.create(space.db, "empty")), "moved")
    assert add(made, ONION) == documents.live(made)[0].id


def test_the_worker_removes_what_a_crash_left(space):
    space.db.run("UPDATE projects SET name = ?", projects.UNFINISHED)
    assert projects.names(space.db) == ["default"]
    Worker(space.db).recover()
    assert not space.db.value("SELECT 1 FROM projects")


def test_an_untouched_default_project_gives_way_but_not_one_with_guidelines_of_its_own(space, tmp_path):
    add(space, ONION)
    fresh, written = (projects.open_project(Store(tmp_path / name).db) for name in ("fresh", "written"))
    made, _ = import_project(fresh.db, "p", exported(space))
    assert (projects.names(fresh.db), len(documents.live(made))) == (["default"], 1)
    guidelines.save(written, "Our own rules.", guidelines.version(written))
    with pytest.raises(Conflict, match="already a project"):
        import_project(written.db, "p", exported(space))
