from io import BytesIO

from tests.corpus.library.test_versions import MENDED, update
from tests.support.store import ONION, SHADE, add, choose, verdicts_of
from tests.support.team import bearer, signed_in, withdraw_all
from webapp.corpus.worker.runner import Worker

API, PAGES = "/api/projects/default", "/projects/default"


def test_every_page_that_opened_before_a_new_version_opens_after_it(client, team):
    def statuses(document):
        Worker(team.owner.db).finish()
        rules = (each.rule for each in client.application.url_map.iter_rules() if "GET" in each.methods)
        paths = {
            rule: rule.replace("<project>", "default").replace("<int:document>", str(document))
            for rule in rules
        }
        return {
            rule: pages.get(f"{path}?form=בצל").status_code for rule, path in paths.items() if "<" not in path
        }

    old, pages = add(team.owner, SHADE), signed_in(client.application, "Orna")
    for space, reading in (
        (team.avi, "בצל"),
        (team.avi, "ה|צל"),
        (team.bat, "הצל"),
        (team.bat, "מ|ה|צל"),
        (team.judge, "העץ"),
    ):
        choose(space, old, reading)
    withdraw_all(team, team.bat)
    before = statuses(old)
    assert list(before.values()).count(200) > 40
    assert statuses(update(team.owner, MENDED)) == before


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
