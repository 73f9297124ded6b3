import csv
import re
from dataclasses import replace

import pytest

from tests.support.store import SHADE, add, choose, probability
from tests.support.varieties import all_modern
from webapp.corpus.library import projects
from webapp.corpus.scoring import adaptations, last_choice
from webapp.corpus.scoring.explaining import explain
from webapp.corpus.scoring.learning_report import CurvePoint
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker
from webapp.views.effect_charts import learning_chart
from webapp.views.layout import percent

API, HOME = "/api/projects/default", "/projects/default"
FRAGMENT = {"HX-Request": "true"}


@pytest.fixture
def space(space):
    return all_modern(space)


@pytest.fixture
def taught(space):
    document = add(space, "דלא דמלכא דגברא דלא")
    choose(space, document, "ד|לא")
    choose(space, document, "ד|מלכא")
    return document


def origins(space, document, token):
    supports = explain(space.reopened(), open_copy(space, document), token)
    return {"|".join(each.pieces): each.origin for each in supports}


def test_the_api_reports_an_affix_and_takes_it_back(client, space, taught):
    assert client.get(f"{API}/learning").json["behind"]
    Worker(space.db).finish()
    report = client.get(f"{API}/learning").json
    assert not report["behind"]
    assert report["affixes"] == [{"name": "ד", "examples": ["ד|לא", "ד|מלכא"], "ignored": False}]
    for ignored in (True, False):
        answer = client.post(f"{API}/learning/affixes", json={"name": "ד", "ignored": ignored})
        assert answer.json["affixes"][0]["ignored"] == ignored
        Worker(space.db).finish()
        assert ("ד|גברא" in origins(space, taught, 2)) != ignored
    assert client.post(f"{API}/learning/affixes", json={"name": "ק", "ignored": True}).status_code == 404
    assert client.post(f"{API}/learning/affixes", json={"name": "ד"}).status_code == 400


def test_an_affix_that_was_taken_back_outlasts_the_settings_form_and_its_examples(client, space):
    projects.configure(space, replace(space.settings, ignored_affixes=["ד"]))
    form = {"method": "best", "levels": ["document"], "shipped_lists": "1"}
    assert client.post(f"{HOME}/settings", data=form).status_code == 303
    assert space.reopened().settings.ignored_affixes == ["ד"]
    assert "Allow again" in client.get(f"{HOME}/weights").text


def test_pages_keep_asking_until_the_learning_has_caught_up(client, space, taught):
    pages = [f"{HOME}/", f"{HOME}/review", f"{HOME}/documents/{taught}"]
    assert all("every 1500ms" in client.get(page).text for page in pages)
    assert client.get(f"{HOME}/weights?caught_up=1", headers=FRAGMENT).status_code == 204
    Worker(space.db).finish()
    assert not any("every 1500ms" in client.get(page).text for page in pages)
    assert "Take back" in client.get(f"{HOME}/weights?caught_up=1", headers=FRAGMENT).text


def said(client, part):
    html = re.search(rf'(?s)id="{part}".*?</p>', client.get(f"{HOME}/weights").text)[0]
    return " ".join(re.sub("<.*?>", "", html).split())


def test_the_page_says_what_the_last_choice_did_once_that_is_learnt(client, space):
    document = add(space, SHADE)
    before = probability(space, document, "בצל", 1)
    choose(space, document, "בצל", 1)
    assert f"The shipped model gives that cut {percent(before)} there." in said(client, "last-lesson")
    assert "it gets" not in said(client, "last-lesson")
    Worker(space.db).finish()
    after = probability(space, document, "בצל", 1)
    assert after > before
    assert f"it gets {percent(after)}." in said(client, "last-lesson")
    choose(space, document, "ק|ריר")
    assert "does not offer that cut" in said(client, "last-lesson")


def test_the_last_choice_is_ones_own_and_never_a_blind_one(team):
    choose(team.avi, add(team.owner, "בצל"), "בצל")
    assert last_choice.of(team.avi).pieces == ["בצל"]
    assert last_choice.of(team.bat) is None
    choose(team.avi, team.make_blind(add(team.owner, SHADE, "blind"), hidden_from=2), "בצל")
    assert last_choice.of(team.avi) is None


def test_the_page_says_how_much_the_prefix_weights_count(client, space):
    assert "no say to speak of" in said(client, "say")
    _, reranker, rates = adaptations.unadapted(space)
    adaptations.save(space, adaptations.encoded(replace(reranker, weights={"duck": 0.25}), rates))
    assert "a say of 0.250" in said(client, "say")
    projects.configure(space, replace(space.settings, method="duck"))
    assert "these weights decide" in said(client, "say")


def test_the_evidence_says_why_an_unlisted_candidate_is_offered(client, space, taught):
    Worker(space.db).finish()
    assert origins(space, taught, 2) == {"דגברא": "listed", "ד|גברא": "learnt"}
    evidence = client.get(f"{HOME}/documents/{taught}/evidence?at=10").text
    assert "has learnt" in evidence and "related words alone" not in evidence
    other = add(space, "אמרנו שלום. אמרנו שלום. אמרנושלום כדאמר כדאמר", "other")
    choose(space, other, "כד|אמר")
    assert origins(space, other, 8)["כד|אמר"] == "given"
    assert origins(space, other, 6)["אמרנו|שלום"] == "lost space"


def test_the_concordance_gives_no_probability_for_a_lone_candidate(client, space):
    add(space, "דלא")
    Worker(space.db).finish()
    [row] = csv.DictReader(client.get(f"{API}/search.csv?form=דלא").text.splitlines())
    assert (row["status"], row["machine's probability"]) == ("machine", "")


def test_a_lone_letter_is_not_said_to_be_the_same_word_as_another(client, space):
    document = add(space, "של כל בצל הצל")
    of_letter, of_word = (client.get(f"{HOME}/documents/{document}/evidence?at={at}").text for at in (0, 6))
    assert 'data-for="ש|ל"' in of_letter
    assert 'data-witness="כל"' not in of_letter
    assert 'data-witness="הצל"' in of_word


def test_a_curve_of_one_point_is_drawn_on_a_scale_that_ends_at_all_right(client):
    with client.application.test_request_context():
        chart = learning_chart([CurvePoint(37, 31 / 37, 31 / 37)], "Shipped model")
    assert ">80%<" in chart
    assert ">100%<" in chart
