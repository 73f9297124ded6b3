from dataclasses import replace

import pytest

from tests.corpus.library.test_versions import OPENING, update
from tests.support.gold import gold_document
from tests.support.store import ONION, add, choose, import_all
from tests.support.team import signed_in
from webapp.corpus.library import filing, projects
from webapp.corpus.quality import practice, rulings
from webapp.corpus.review import undo
from webapp.corpus.team import roles
from webapp.corpus.worker.runner import Worker
from webapp.views.app import create_app

PAGE, API = "/projects/default/practice", "/api/projects/default/practice-answers"
MARKED = "על ב|צל ה|עץ ו|גם ב|צל"
SHADE_AT, TREE_AT = 3, 7


@pytest.fixture
def document(team):
    [document] = import_all(team.owner, [gold_document(MARKED)]).documents
    practice.add(team.judge, document)
    return document


@pytest.fixture
def visit(store, team):
    app = create_app(store)
    return lambda name: signed_in(app, name)


def answer(client, document, start, reading):
    return client.post(
        API, json={"document": document, "start": start, "pieces": reading.split("|")}
    ).status_code


def scores(space):
    return [(each.questions, each.scores) for each in practice.exercises(space)]


def test_the_answer_and_the_ruling_show_only_afterwards_and_the_first_answer_stands(team, document, visit):
    rulings.rule(team.judge, "ב|צל", "No onions here")
    avi, url = visit("Avi"), f"{PAGE}/{document}?at={SHADE_AT}"
    before = avi.get(url).text
    assert 'data-word="בצל"' in before
    assert not any(leak in before for leak in ("No onions", 'aria-pressed="true"', "Decided so", "treebanks"))
    assert [answer(avi, document, SHADE_AT, reading) for reading in ("בצל", "ב|צל")] == [200, 200]
    assert "The gold is" in avi.get(url).text and "No onions here" in avi.get(url).text
    assert "No onions" not in visit("Bat").get(url).text
    answer(avi, document, TREE_AT, "ה|עץ")
    assert scores(team.judge) == [(3, {team.avi.person: (2, 1)})]


def test_two_words_that_lost_their_space_are_no_question(team):
    [document] = import_all(team.owner, [gold_document("על פלזמה|קפואה ב|מקרר|יהם")]).documents
    practice.add(team.judge, document)
    assert scores(team.judge) == [(1, {})]


def test_only_an_adjudicator_sees_anothers_score(team, document, visit):
    answer(visit("Avi"), document, SHADE_AT, "בצל")
    url = f"{PAGE}/{document}/answers?person={team.avi.person}"
    assert [visit(name).get(url).status_code for name in ("Avi", "Dayan", "Bat")] == [200, 200, 403]
    assert ["0 of 1 right" in visit(name).get(PAGE).text for name in ("Avi", "Dayan", "Bat")] == [
        True,
        True,
        False,
    ]


def test_practice_changes_nothing_but_its_own_answers(team, document, visit):
    avi, worker = visit("Avi"), Worker(team.owner.db)
    worker.finish()
    before = set(team.owner.db.conn.iterdump())
    while question := practice.next_question(team.avi, document):
        assert answer(avi, document, question.start, question.word) == 200
    worker.finish()
    changed = before ^ set(team.owner.db.conn.iterdump())
    assert len(changed) == 3 and all(line.startswith('INSERT INTO "practice_answers"') for line in changed)
    assert "0 of 3 right" in avi.get(f"{PAGE}/{document}").text


def test_scores_follow_the_gold(team):
    onion = add(team.owner, ONION)
    choose(team.owner, onion, "ב|צל")
    practice.add(team.judge, onion)
    practice.answer(team.avi, onion, 6, ["בצל"])
    assert scores(team.judge) == [(1, {team.avi.person: (1, 0)})]
    choose(team.owner, onion, "בצל")
    assert scores(team.judge) == [(1, {team.avi.person: (1, 1)})]
    undo.undo_last(team.owner)
    undo.undo_last(team.owner)
    assert scores(team.judge) == []


def test_questions_and_answers_move_to_a_new_version_of_the_text(team):
    onion = add(team.owner, ONION)
    choose(team.owner, onion, "בצל")
    practice.add(team.judge, onion)
    practice.answer(team.avi, onion, 6, ["ב", "צל"])
    [outcome] = practice.outcomes(team.avi, update(team.owner, OPENING + ONION), team.avi.person)
    assert (outcome.question.start, outcome.answer, outcome.gold) == (len(OPENING) + 6, ["ב", "צל"], ["בצל"])


def test_words_with_a_ruling_are_asked_first_and_then_the_hardest(team, monkeypatch):
    monkeypatch.setattr(practice, "MOST_QUESTIONS", 2)
    [document] = import_all(team.owner, [gold_document("ה|ילדים ו|ה|מורים הלכו ל|בית הס|פר")]).documents
    rulings.rule(team.judge, "ה|ילדים", "An article")
    practice.add(team.judge, document)
    assert team.owner.db.column("SELECT start FROM practice_questions ORDER BY 1") == [0, 25]


def test_older_hebrew_is_asked_with_its_own_affixes(team):
    projects.configure(team.owner, replace(team.owner.settings, variety="rabbinic"))
    space = team.owner.reopened()
    [document] = import_all(space, [gold_document("מאי ד|אמר ל|ו")]).documents
    practice.add(space, document)
    practice.answer(space, document, 4, ["דאמר"])
    [outcome] = practice.outcomes(space, document, space.person)
    assert ["ד", "אמר"] in outcome.question.candidates


def test_refusals(team, document, visit):
    avi, dayan = visit("Avi"), visit("Dayan")
    blind = team.make_blind(add(team.owner, ONION))
    choose(team.bat, blind, "בצל")
    assert [
        dayan.post(PAGE, data={"document": each}).status_code for each in (document, blind, 99, 10**30)
    ] == [409, 400, 404, 404]
    assert [answer(avi, document, 0, "על"), answer(avi, document, SHADE_AT, "ב|צלם")] == [404, 400]
    assert avi.get(f"{PAGE}/{blind}").status_code == 404

    roles.grant(projects.create(team.owner.db, "other"), team.judge.person, "adjudicator")
    assert dayan.get(f"/projects/other/practice/{document}").status_code == 404
    dayan.delete(f"/projects/other/practice/{document}")
    assert scores(team.judge) == [(3, {})]


def test_removing_erases_the_answers_and_the_bin_only_hides_them(team, document, visit):
    practice.answer(team.avi, document, SHADE_AT, ["בצל"])
    filing.delete(team.owner, document)
    assert scores(team.judge) == []
    visit("Orna").post(f"/projects/default/bin/{document}/restore")
    Worker(team.owner.db).finish()
    assert scores(team.judge) == [(3, {team.avi.person: (1, 0)})]
    visit("Dayan").delete(f"{PAGE}/{document}")
    assert not team.owner.db.rows("SELECT * FROM practice_answers")


def test_a_newcomer_is_led_to_practice_until_it_is_begun(document, visit):
    assert visit("Avi").get("/").location == PAGE
    answer(visit("Avi"), document, SHADE_AT, "ב|צל")
    assert visit("Avi").get("/").location == "/projects/default/"
