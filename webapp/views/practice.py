"""Practice: setting gold documents as exercises, answering them, and the scores."""

from flask import render_template, request, url_for
from werkzeug.wrappers import Response

from webapp.corpus.learned import gold
from webapp.corpus.quality import practice, rulings
from webapp.corpus.team import people
from webapp.views.access import can, needs, only_for_teams, require
from webapp.views.context import db, go_to, is_fragment, number, person, project_blueprint, space

blueprint = project_blueprint("practice")
blueprint.before_request(only_for_teams)


@blueprint.get("/practice")
def index() -> str:
    with db().snapshot():
        exercises = practice.exercises(space())
        taken = {each.document for each in exercises}
        with_gold = gold.documents_with(space()) if can("adjudicator") else []
        return render_template(
            "practice/index.html",
            exercises=exercises,
            on_offer=[header for header in with_gold if header.id not in taken],
            names=people.names(db()),
            most=practice.MOST_QUESTIONS,
        )


@blueprint.post("/practice")
@needs("adjudicator")
def add() -> Response:
    practice.add(space(), request.form.get("document", 0, int))
    return go_to(url_for(".index"))


@blueprint.delete("/practice/<int:document>")
@needs("adjudicator")
def remove(document: int) -> Response:
    practice.remove(space(), document)
    return go_to(url_for(".index"))


@blueprint.get("/practice/<int:document>")
def step(document: int) -> str:
    """The outcome of the answered token at `at`, or else the next question, or else the result."""
    with db().snapshot():
        exercise = practice.exercise(space(), document)
        outcomes = practice.outcomes(space(), document, person())
        outcome = next((each for each in outcomes if each.question.start == number("at", -1)), None)
        question = outcome.question if outcome else practice.next_question(space(), document)
        return render_template(
            "practice/_step.html" if is_fragment() else "practice/step.html",
            exercise=exercise,
            score=exercise.scores.get(person(), practice.Score()),
            outcomes=outcomes,
            outcome=outcome,
            question=question,
            candidates=question and practice.described(space(), document, question),
            ruling=outcome and rulings.for_word(space(), outcome.question.word),
        )


@blueprint.get("/practice/<int:document>/answers")
def answers(document: int) -> str:
    """Where someone went wrong. Only an adjudicator sees another's."""
    whose = number("person", person())
    if whose != person():
        require("adjudicator")
    with db().snapshot():
        exercise = practice.exercise(space(), document)
        return render_template(
            "practice/answers.html",
            exercise=exercise,
            score=exercise.scores.get(whose, practice.Score()),
            name=people.names(db()).get(whose, "") if whose in exercise.scores else "",
            outcomes=practice.outcomes(space(), document, whose),
        )
