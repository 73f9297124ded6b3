"""People and projects can have Hebrew names, and those stay whole wherever they are written."""

from urllib.parse import quote, unquote

import conllu
import pytest

from duckseg.errors import Conflict, UserError
from duckseg.formats.filetypes.conllu.misc import unescaped
from tests.support.quality import release, sweep, unzipped
from tests.support.store import ONION, add
from tests.support.team import PASSWORD, join, signed_in
from webapp.corpus.library import projects
from webapp.corpus.team import people
from webapp.views.app import create_app

SARAH = "ש\u05b8\u05c2ר\u05b8ה"
SARAH_TYPED_OTHERWISE = "ש\u05c2\u05b8ר\u05b8ה"


@pytest.mark.parametrize("name", ['תנ"ך', "תנ״ך", "ג׳ורג׳", "ג'ורג'", SARAH, "בן־גוריון", "a.b@c.org 2"])
def test_a_name_goes_through_urls_headers_and_a_release(store, team, name):
    project = projects.create(store.db, name)
    person = join(project, name, "owner")
    sweep(person, add(person, ONION))
    browser = signed_in(create_app(store), name)
    home = browser.get("/").location
    assert unquote(home) == f"/projects/{name}/"
    assert browser.get(home).status_code == 200
    disposition = browser.get(f"/api/projects/{quote(name)}/export").headers["Content-Disposition"]
    assert disposition.isascii()
    assert unquote(disposition.partition("''")[2]) == name.replace('"', "״") + ".conllu"
    [first, *_] = conllu.parse(unzipped(release(person, "v1"))["train.conllu"])
    assert unescaped(first[0]["misc"]["Annotator"]) == name


def test_the_order_of_vowel_points_makes_no_other_name(store, team):
    person = join(projects.create(store.db, SARAH_TYPED_OTHERWISE), SARAH_TYPED_OTHERWISE)
    browser = signed_in(create_app(store), SARAH)
    for name in (SARAH, SARAH_TYPED_OTHERWISE):
        assert browser.get(f"/projects/{name}/").status_code == 200
        with pytest.raises(Conflict):
            projects.create(person.db, name)


@pytest.mark.parametrize(
    "name",
    ["", "..", "a/b", "a\\b", "a,b", "a|b", "=a", "@a", "-a", '"a', "a\nb", "a\u202eb", "<a>", "a" * 61],
)
def test_people_and_projects_refuse_the_same_names(store, name):
    with pytest.raises(UserError, match="A name starts"):
        projects.create(store.db, name)
    with pytest.raises(UserError, match="A name starts"):
        people.add(store.db, name, PASSWORD)
