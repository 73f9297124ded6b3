"""The library, the command and a project cut alike, and a project's model travels between them."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import duckseg
from duckseg.model import Model, shipped_model
from duckseg.util.files import arrays_in
from tests.support.store import ONION, SHADE, add, choose
from tests.support.team import bearer, signed_in
from tests.support.varieties import all_modern
from webapp.cli import duck
from webapp.corpus.learned import weights
from webapp.corpus.library import exporting, projects
from webapp.corpus.library.model_export import model_bytes
from webapp.corpus.worker.runner import Worker
from webapp.views.app import create_app

DECIDED = "אמר דלא ידע, ואמר דמלכא בא. ישבנו בצל. הלך דגברא לביתו."
DECISIONS = ("ד|לא", "ד|מלכא", "ד|גברא", "ב|צל")
UNDECIDED = f"ואמר דלא בא, דמלכא ודאתתא שם. קראתי ספרשירים בביתם.\n{SHADE}"


@pytest.fixture
def space(space):
    return all_modern(space)


def run(*arguments, text=None):
    return CliRunner().invoke(duck, list(map(str, arguments)), input=text, catch_exceptions=False)


def in_jsonl(text):
    """For each document, each token's candidates with their probabilities."""
    return [
        [{tuple(each["pieces"]): each["p"] for each in token["candidates"]} for token in document["tokens"]]
        for document in map(json.loads, text.splitlines())
    ]


def in_project(space):
    Worker(space.db).finish()
    return in_jsonl("".join(exporting.export(space.reopened(), "jsonl")))


def in_library(segmenter, texts):
    return [[dict(token.candidates) for token in result] for result in segmenter.segment_all(texts)]


def in_command(folder, texts, *options):
    paths = [folder / f"{number}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, "utf-8")
    return in_jsonl(run("segment", *paths, "--format", "jsonl", *options).stdout)


def assert_alike(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert next(iter(ours)) == next(iter(theirs))
        assert ours == pytest.approx(theirs, abs=0.005)


def teach(space, **settings):
    space = projects.configure(space, replace(space.settings, **settings))
    document = add(space, DECIDED, "decided")
    add(space, UNDECIDED, "undecided")
    Worker(space.db).finish()
    for reading in DECISIONS:
        choose(space, document, reading)
    return space.reopened()


@pytest.fixture
def exported(space, store, tmp_path):
    """No worker has run since the decisions."""
    teach(space, levels=["document", "corpus"], suffixes=False)
    assert run("model", "export", tmp_path / "own.duck", "--data", store.folder).exit_code == 0
    return tmp_path / "own.duck"


def test_the_library_the_command_and_a_project_cut_real_text_alike(shared, space, tmp_path):
    lines = (shared / "data/gold/wiki-dev.conllu").read_text("utf-8").splitlines()
    sentences = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    pointed = (shared / "data/files/niqqud_wiki_cigar.txt").read_text("utf-8")[:3000]
    texts = [" ".join(sentences[:150]), " ".join(sentences[150:]), pointed, "קראתי ספרשירים בירושליםהעתיקה."]
    for number, text in enumerate(texts):
        add(space, text, str(number))
    library = in_library(duckseg.load(), texts)
    assert next(iter(library[-1][2]))[:2] == ("ב", "ירושלים")  # A lost space.
    for other in (in_command(tmp_path, texts), in_project(space)):
        for found, expected in zip(other, library, strict=True):
            assert_alike(found, expected)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"levels": ["document", "language"], "suffixes": False},
        {"method": "duck"},
        {"method": "self-trained"},
    ],
    ids=str,
)
def test_an_exported_model_cuts_undecided_text_as_its_project_does(space, tmp_path, settings):
    space, path, texts = teach(space, **settings), tmp_path / "own.duck", [DECIDED, UNDECIDED]
    path.write_bytes(model_bytes(space))
    expected = in_project(space)[1]
    assert expected != in_library(duckseg.load(), texts)[1]
    heir = projects.create(space.db, "heir", model=Model.load(path))
    for text in texts:
        add(heir, text, text[:5])
    library = in_library(duckseg.load(path), texts)
    for found in (library, in_command(tmp_path, texts, "--model", path), in_project(heir)):
        assert_alike(found[1], expected)


def test_the_file_has_the_latest_decisions_as_json_and_arrays(exported):
    assert duckseg.load(exported).segment("דלא").marked() == "ד|לא"
    assert duckseg.load(exported).model.reranker.prefixes == ("ד",)
    with zipfile.ZipFile(exported) as archive:
        for name in archive.namelist():
            if name.endswith(".json"):
                assert isinstance(json.loads(archive.read(name)), dict)
            else:
                assert {each.dtype.kind for each in arrays_in(archive.read(name)).values()} <= set("uif")


@pytest.mark.parametrize("method", ["best", "duck"])
def test_blind_work_leaves_no_trace_until_it_is_opened(team, method):
    space = projects.configure(team.owner, replace(team.owner.settings, method=method))
    choose(space, add(space, ONION, "open"), "בצל")
    blind = team.make_blind(add(space, DECIDED, "blind"))
    before = model_bytes(space)
    for annotator in (team.avi, team.bat):
        for reading in DECISIONS:
            choose(annotator, blind, reading)
    space.ask_to_learn()
    assert model_bytes(space) == before
    team.finish(blind)
    assert model_bytes(space) != before


def test_an_export_never_overwrites_and_says_why_it_fails(exported, store, tmp_path):
    exported.write_text("mine")
    for path, cause in ((exported, "exists already"), (tmp_path / "none/new.duck", "cannot be written")):
        result = run("model", "export", path, "--data", store.folder)
        assert result.exit_code == 1 and f"{path} {cause}" in result.stderr
    assert exported.read_text() == "mine"


def test_only_an_owner_downloads_the_model(store, team):
    teach(team.owner)
    app, api = create_app(store), "/api/projects/default/model.duck"
    assert app.test_client().get(api, headers=bearer(team.judge)).status_code == 403
    by_api = app.test_client().get(api, headers=bearer(team.owner))
    assert Model.load(io.BytesIO(by_api.data)).reranker.prefixes == ("ד",)
    assert "default.duck" in by_api.headers["Content-Disposition"]
    assert signed_in(app, "Orna").get("/projects/default/model.duck").data == by_api.data


def test_evaluation_goes_by_the_model(exported, tmp_path):
    (gold := tmp_path / "gold.tsv").write_text("דלא\tד|לא\nספרו\tספר|ו\n", "utf-8")
    own, shipped = (
        json.loads(run("evaluate", gold, "--json", *more).stdout) for more in (["--model", exported], [])
    )
    assert own["levels"] == ["document", "corpus"]
    assert (own["tokens"]["ambiguous"]["total"], shipped["tokens"]["ambiguous"]["total"]) == (0, 1)
    assert own["tokens"]["all"]["right"] == 1
    assert "IAHLT" in shipped["warning"] and "IAHLT" not in own["warning"]


def test_unknown_tokens_are_those_that_the_model_was_not_trained_on(tmp_path):
    (tmp_path / "gold").mkdir()
    (gold := tmp_path / "gold/tiny-train.tsv").write_text("דאתתא\tדאתתא\nבבית\tב|בית\n" * 5, "utf-8")
    run("train", tmp_path, "--only", "duck", "--out", tmp_path / "tiny.duck")
    for options, unknown in ((["--model", tmp_path / "tiny.duck"], 0), ([], 5)):
        report = json.loads(run("evaluate", gold, "--json", *options).stdout)
        assert report["tokens"]["unknown"]["total"] == unknown


def test_import_gives_a_model_to_a_new_project_only(exported, store):
    arguments = ("import", "-", "--data", store.folder, "--model", exported, "--project", "heir")
    assert run(*arguments, text="דלא").exit_code == 0
    again = run(*arguments, text="עוד")
    assert again.exit_code == 1 and "'heir' exists already" in again.stderr
    exported.unlink()
    assert run("export", "--data", store.folder, "--project", "heir", "--format", "text").stdout == "ד|לא"


def test_a_bad_model_makes_no_project(client, store, tmp_path):
    (path := tmp_path / "cut.duck").write_bytes(shipped_model().to_bytes()[:5000])
    result = run("import", "-", "--data", store.folder, "--model", path, "--project", "heir", text="עוד")
    assert result.exit_code == 1 and "cut.duck: not a usable" in result.stderr
    response = client.post("/projects", data={"name": "heir", "model": (io.BytesIO(b"PK"), "cut.duck")})
    assert response.status_code == 400 and "cut.duck: not a usable" in response.text
    assert projects.names(store.db) == ["default"]


def test_settings_and_reset_go_back_to_the_starting_model(client, space):
    lists = {**space.settings.affix_lists, "prefixes": [["ו"], ["ב", "ד"]]}
    parent = teach(space, affix_lists=lists, suffixes=False, levels=["document"])
    client.post("/projects", data={"name": "heir", "model": (io.BytesIO(model_bytes(parent)), "own.duck")})
    heir = projects.open_project(space.db, "heir")
    assert heir.settings == parent.settings
    assert 'name="shipped_lists"' not in client.get("/projects/heir/settings").text
    form = {"method": "best", "levels": "document", "prefixes": "ה", "suffixes": "ו", "cut_suffixes": "on"}
    client.post("/projects/heir/settings", data=form)
    assert heir.reopened().affixes.lists["prefixes"] == [["ה"]]
    client.post(
        "/projects/heir/settings", data={"method": "best", "levels": "document", "shipped_lists": "on"}
    )
    assert heir.reopened().settings == parent.settings
    for kind in ("untrained", "shipped"):
        weights.reset(heir.reopened(), kind)
    assert np.array_equal(heir.reopened().weights, parent.weights)
