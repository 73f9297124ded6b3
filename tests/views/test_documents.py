"""Uploads, their reports, and exports from the Documents screen."""

import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from duckseg.formats.reading import read_paths
from tests.formats.helpers import read, zipped
from tests.support.store import ONION, SHADE, add, choose, import_all
from webapp.corpus.quality.release import archives
from webapp.corpus.text import documents
from webapp.corpus.worker.runner import Worker

API, PAGES = "/api/projects/default", "/projects/default"


def upload(client, space, files, **fields):
    members = [
        (BytesIO(data.encode() if isinstance(data, str) else data), name) for name, data in files.items()
    ]
    job = client.post(f"{API}/documents", data={"file": members, **fields}).json["job"]
    Worker(space.db).finish()
    return client.get(job).json


def test_a_report_stays_until_it_is_dismissed(client, space):
    upload(client, space, {"good.txt": SHADE, "empty.txt": ""})
    assert "empty.txt" in client.get(f"{PAGES}/").text
    client.delete(f"{PAGES}/jobs/1")
    assert "empty.txt" not in client.get(f"{PAGES}/").text


def test_a_typed_category_wins_over_folders_but_not_over_the_files_own(client, space):
    files = {
        "corpus/a.txt": SHADE,
        "b.zip": zipped({"news/b.txt": ONION}),
        "corpus/c.csv": "text,category\nשלום,own",
    }
    upload(client, space, files, category="typed")
    assert [header.category for header in documents.live(space)] == ["typed", "typed", "own"]


def test_an_export_takes_the_lists_filter(client, space):
    def titles(query):
        lines = client.get(f"{API}/export?format=jsonl&{query}").text.splitlines()
        return [json.loads(line)["title"] for line in lines]

    add(space, SHADE, "shade", category="trips")
    add(space, ONION, "onion", category="food")
    add(space, "מרק חם", "soup", category="food")
    assert (titles("category=food"), titles("category=food&q=sou")) == (["onion", "soup"], ["soup"])
    assert client.get(f"{API}/export?category=none").status_code == 404
    assert '<input type="hidden" name="category" value="food">' in client.get(f"{PAGES}/?category=food").text


def test_a_reviewer_sees_the_files_cut_until_the_token_is_decided(client, space):
    [document] = import_all(space, read("a.tsv", "הילדים\tהי|לדים\nבבית\tב|בית\n")).documents
    page, evidence = f"{PAGES}/documents/{document}", f"{PAGES}/documents/{document}/evidence?at=0"
    assert client.get(page).text.count("The file has") == 1, "only where it differs from ours"
    assert "<span>הי</span><span>לדים</span>" in client.get(evidence).text
    assert "ה|ילדים\tmachine" in client.get(f"{API}/export?format=tsv&machine_cuts=1").text
    choose(space, document, "ה|ילדים")
    assert "The file has" not in client.get(page).text + client.get(evidence).text


@pytest.fixture
def release(team):
    choose(team.owner, add(team.owner, "עץ 17."), "עץ")
    archives.start(team.owner, "v1")
    Worker(team.owner.db).finish()
    return b"".join(archives.content(team.owner, archives.find(team.owner, "v1")))


@pytest.mark.parametrize("gold", [False, True])
def test_a_release_is_read_once_zipped_or_not(release, tmp_path, gold):
    (tmp_path / "v1.zip").write_bytes(release)
    ZipFile(BytesIO(release)).extractall(tmp_path)
    for paths in ([tmp_path / "v1.zip"], [tmp_path / "v1"], (tmp_path / "v1").iterdir()):
        [document] = read_paths(paths, gold)
        assert (document.text, document.category, bool(document.gold)) == ("עץ 17.", "", gold)
        assert "a DUCK release" in document.notes[0]


def test_an_unpacked_release_is_uploaded_once(client, space):
    choose(space, add(space, "עץ 17. ישבנו בצל."), "עץ")
    archives.start(space, "v1")
    Worker(space.db).finish()
    archive = ZipFile(BytesIO(b"".join(archives.content(space, archives.find(space, "v1")))))
    job = upload(client, space, {name: archive.read(name) for name in archive.namelist()}, gold="1")
    assert (len(job["documents"]), job["errors"]) == (1, [])
