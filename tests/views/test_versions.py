from io import BytesIO

from tests.corpus.library.test_versions import MENDED
from tests.support.store import ONION, SHADE, add, choose, verdicts_of
from tests.support.team import bearer, signed_in
from webapp.corpus.worker.runner import Worker

API, PAGES = "/api/projects/default", "/projects/default"


def test_an_owner_updates_mends_and_goes_back_through_the_api(client, team):
    def done(path, **options):
        assert client.post(f"{API}/{path}", headers=bearer(team.avi), json={}).status_code == 403
        job = client.post(f"{API}/{path}", headers=owner, **options).json["job"]
        Worker(team.owner.db).finish()
        [document] = client.get(job, headers=owner).json["replaced"]
        return document

    first, other, owner = add(team.owner, SHADE, "shade"), add(team.owner, ONION), bearer(team.owner)
    pages = signed_in(client.application, "Orna")
    choose(team.avi, first, "מ|ה|צל")
    second = done("documents", data={"file": (BytesIO(MENDED.encode()), "shade.txt"), "update": "1"})
    third = done(f"documents/{second}/corrections", json={"span": [0, 5], "text": "הקדמה"})
    listed = client.get(f"{API}/documents/{first}/versions", headers=owner).json
    assert (listed["current"], [each["id"] for each in listed["items"]]) == (third, [second, first])
    assert listed["items"][1]["unmoved"][0]["said"] == "מ|ה|צל"
    assert pages.get(f"{PAGES}/documents/{first}").location.endswith(f"/{third}")
    assert pages.get(f"{PAGES}/documents/{third}/versions/{first}").text == SHADE
    assert pages.get(f"{PAGES}/documents/{third}/versions/{other}").status_code == 404
    team.make_blind(third)
    assert "מ|ה|צל" not in pages.get(f"{PAGES}/documents/{third}/versions").text
    team.finish(third)
    assert list(verdicts_of(team.owner, done(f"documents/{third}/versions/{first}")).values()) == ["מ|ה|צל"]
