import csv
from io import BytesIO, StringIO

from tests.corpus.library.test_sheets import edited
from tests.support.store import SHADE, add, choose, verdicts_of
from tests.support.team import bearer, signed_in
from webapp.corpus.worker.runner import Worker

API, PAGES = "/api/projects/default", "/projects/default"


def upload(client, space, data, name, **options):
    url = client.post(f"{API}/sheets", data={"file": (BytesIO(data), name)}, **options).json["sheet"]
    Worker(space.db).finish()
    return url


def test_a_searchs_download_comes_back_as_a_hebrew_excel_saves_it(client, space):
    document = add(space, SHADE)
    download = client.get(f"{API}/search.csv?form=בצל").data
    assert client.get(upload(client, space, download, "hits.csv")).json["decisions"] == []
    header, first, second = csv.reader(StringIO(download.decode("utf-8-sig")))
    second[header.index("pieces")] = "בצ|ל"
    saved = StringIO()
    csv.writer(saved, delimiter=";").writerows([["My hits"], [*header, "mine"], second, [], first])
    url = upload(client, space, saved.getvalue().encode("cp1255"), "hits.csv")
    preview = client.get(url).json
    assert [(each["row"], each["pieces"]) for each in preview["decisions"]] == [("3", ["בצ", "ל"])]
    assert preview["notes"] == ["Columns that were not read: mine."]
    made = client.post(url, json={"revision": preview["revision"]}).json
    assert client.post(url, json={}).json == made
    assert verdicts_of(space, document) == {SHADE.rindex("בצל"): "בצ|ל"}
    client.delete(f"{API}/decisions/{made['id']}")
    assert (verdicts_of(space, document), client.post(url, json={}).status_code) == ({}, 409)


def test_a_sheet_is_its_uploaders_alone_and_a_stale_preview_is_refused(client, team):
    document, avi = add(team.owner, SHADE), {"headers": bearer(team.avi)}
    data = edited(client.get(f"{API}/export?format=xlsx", **avi).data, העץ="העץ")
    url = upload(client, team.owner, data, "<b>.xlsx", **avi)
    for method in (client.get, client.post):
        assert method(url, json={}, headers=bearer(team.owner)).status_code == 404
    assert "העץ" not in client.get(url.replace("sheets", "jobs"), headers=bearer(team.owner)).text
    assert "&lt;b&gt;.xlsx" in signed_in(client.application, "Avi").get(url.removeprefix("/api")).text
    revision = client.get(url, **avi).json["revision"]
    choose(team.bat, document, "ה|עץ")
    assert client.post(url, json={"revision": revision}, **avi).status_code == 409


def test_a_hidden_suggestion_is_not_exported_to_a_spreadsheet(client, team):
    team.make_blind(add(team.owner, SHADE), hidden_from=1)
    assert client.get(f"{API}/export?format=xlsx", headers=bearer(team.avi)).status_code == 403


def test_a_file_that_is_no_sheet_fails_by_name(client, space):
    url = upload(client, space, SHADE.encode(), "shade.txt")
    assert client.get(url).json["errors"][0].startswith("shade.txt: this is no sheet from DUCK")
    assert client.post(url, json={}).status_code == 409
