"""A project whose conventions differ from the model's where the model is sure."""

from tests.support import schemes
from tests.support.annotator import Annotator, documents_of
from tests.support.store import add, choose, probability
from tests.support.varieties import POINTED
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker

INFINITIVES = "הוא רוצה לכתוב את זה. היא החליטה להמשיך בעבודה. הם ניסו לעבור את הכביש. צריך לבדוק אותו."


def test_a_few_answers_move_a_whole_construction_and_one_slip_does_not(space):
    taught, other = add(space, INFINITIVES, "a"), add(space, "אנחנו מקווים לקבל תשובה מן הממשלה.", "b")
    choose(space, taught, "ל|כתוב")
    Worker(space.db).finish()
    assert 0.003 < probability(space.reopened(), other, "ל|קבל") < 0.5
    for reading in ("ל|המשיך", "ל|עבור", "ל|בדוק"):
        choose(space, taught, reading)
    Worker(space.db).finish()
    assert probability(space.reopened(), other, "ל|קבל") > 0.5
    assert probability(space.reopened(), other, "ה|ממשלה") > 0.99


def test_the_queue_alone_finds_another_scheme(shared, tmp_path):
    gold = (shared / "data/gold/knesset-train.tsv").read_text("utf-8")
    rows = documents_of(schemes.recut(gold, schemes.with_whole_prepositions))[0]
    annotator = Annotator(tmp_path, [rows[at : at + 1200] for at in range(0, 7200, 1200)])
    before = annotator.errors()["untouched"]["true"]
    annotator.review(60)
    after = annotator.errors()["untouched"]
    assert before > 30 and after["true"] < before / 2
    assert after["range"][0] <= after["true"] <= after["range"][1]


def test_vowel_points_do_not_make_older_text_familiar(space):
    assert open_copy(space, add(space, POINTED, "a")).table.unfamiliarity == 1
