import numpy as np
import pytest

from duckseg.errors import Conflict, NotFound, UserError
from tests.support.store import ONION, SHADE, add, choose, probability, spans_of, verdicts_of
from webapp.corpus.learned import weight_history
from webapp.corpus.review import decisions, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.storage import log
from webapp.corpus.storage.log import Request
from webapp.corpus.storage.workspace import workspace_by_id
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker


def weights_of(space):
    return space.reopened().weights


def test_a_choice_is_gold_for_that_occurrence_alone(space):
    document = add(space, SHADE)
    choose(space, document, "ב|צל")
    assert verdicts_of(space, document) == {6: "ב|צל"}


def test_a_choice_moves_the_weights_and_undo_restores_them_exactly(space):
    document = add(space, SHADE)
    before = weights_of(space)
    action = choose(space, document, "בצל")
    assert not np.array_equal(weights_of(space), before)
    assert weight_history.moves(space, action)
    undo.undo(space, action)
    assert np.array_equal(weights_of(space), before)
    assert verdicts_of(space, document) == {}


def test_a_change_of_mind_takes_back_the_first_update(space):
    document = add(space, SHADE)
    first = choose(space, document, "בצל")
    second = choose(space, document, "ב|צל")
    assert verdicts_of(space, document) == {6: "ב|צל"}
    assert not weight_history.moves(space, first)
    undo.undo(space, second)
    assert verdicts_of(space, document) == {6: "בצל"}
    assert weight_history.moves(space, first)


def test_saying_it_twice_teaches_once(space):
    document = add(space, SHADE)
    choose(space, document, "בצל")
    once = weights_of(space)
    choose(space, document, "בצל")
    assert np.array_equal(weights_of(space), once)


def test_a_confirmed_form_counts_in_its_document_and_then_across_the_corpus(space):
    text = "דיברנו במהלך הערב. צחקנו במהלך הארוחה."
    here, there = add(space, text, "here"), add(space, "ירד גשם במהלך הלילה.", "there")
    rarer = min(["במהלך", "ב|מהלך"], key=lambda reading: probability(space, here, reading, 1))
    before = probability(space, here, rarer, 1), probability(space, there, rarer)
    choose(space, here, rarer)
    assert probability(space, here, rarer, 1) > before[0]
    Worker(space.db).finish()
    assert probability(space, there, rarer) > before[1]


def test_a_free_cut_is_gold(space):
    document = add(space, "הסכם בינלאומי נחתם")
    choose(space, document, "בינ|לאומי")
    assert verdicts_of(space, document) == {5: "בינ|לאומי"}


def test_plain_pieces_cut_a_pointed_token_after_its_points(space):
    document = add(space, "ישב בַּצֵּל")
    decisions.decide(space, [Choice(document, (4, 11), ["ב", "צל"])])
    assert verdicts_of(space, document) == {4: "בַּ|צֵּל"}


@pytest.mark.parametrize(
    ("span", "pieces", "message"),
    [
        ((4, 11), ["ב", "ית"], "do not join back"),
        ((4, 11), ["", "בצל"], "do not join back"),
        ((4, 11), [], "do not join back"),
        ((4, 11), ["ב", "ַּצֵּל"], "vowel point"),
        ((4, 7), ["ב"], "not a token"),
        ((4, 99), ["ב"], "outside"),
    ],
)
def test_a_bad_choice_is_refused_and_writes_nothing(space, span, pieces, message):
    document = add(space, "ישב בַּצֵּל")
    with pytest.raises(UserError, match=message):
        decisions.decide(space, [Choice(document, (0, 3), ["ישב"]), Choice(document, span, pieces)])
    assert log.head(space.db) == 0


def test_a_failure_late_in_the_transaction_leaves_no_trace(space, monkeypatch):
    document = add(space, SHADE)
    before = weights_of(space)
    monkeypatch.setattr("webapp.corpus.review.groups.adjust", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        choose(space, document, "בצל")
    assert (log.head(space.db), verdicts_of(space, document)) == (0, {})
    assert np.array_equal(weights_of(space), before)


def test_a_repeated_key_does_nothing_again(space):
    document = add(space, SHADE)
    actions = {choose(space, document, "בצל", request=Request(key="once")) for _ in range(2)}
    assert actions == {log.head(space.db)} == {1}


def test_a_stale_tab_is_told_but_a_tab_may_correct_itself(space):
    document = add(space, SHADE)
    choose(space, document, "בצל", request=Request(revision=0, tab="a"))
    with pytest.raises(Conflict, match="decided elsewhere"):
        choose(space, document, "ב|צל", request=Request(revision=0, tab="b"))
    assert verdicts_of(space, document) == {6: "בצל"}
    choose(space, document, "ב|צל", 1, request=Request(revision=0, tab="b"))
    choose(space, document, "ב|צל", request=Request(revision=0, tab="a"))
    assert set(verdicts_of(space, document).values()) == {"ב|צל"}


def test_a_bulk_choice_spans_documents_with_one_undo(space):
    documents = [add(space, ONION, "onion"), add(space, SHADE, "shade")]
    choices = [Choice(each, span, ["בצל"]) for each in documents for span in spans_of(space, each, "בצל")]
    action = decisions.decide(space, choices, "bulk")
    assert [len(verdicts_of(space, each)) for each in documents] == [2, 2]
    undo.undo(space, action)
    assert [verdicts_of(space, each) for each in documents] == [{}, {}]


def test_unsure_takes_a_token_out_of_gold_and_keeps_its_note(space):
    document = add(space, SHADE)
    before = weights_of(space)
    choose(space, document, "בצל")
    decisions.remark(space, "unsure", document, [(6, 9)], "ask Dana")
    assert verdicts_of(space, document) == {6: "unsure"}
    assert np.array_equal(weights_of(space), before)
    assert decisions.remarks(space, open_copy(space, document))[6, 9][0].body["text"] == "ask Dana"


def test_a_token_in_dispute_is_not_gold_and_trains_nothing(space):
    document = add(space, SHADE)
    before = weights_of(space)
    colleague = workspace_by_id(space.db, space.project, space.db.insert("people", name="b"))
    choose(space, document, "בצל")
    choose(colleague, document, "ב|צל")
    assert verdicts_of(space, document) == {6: "disputed"}
    assert np.array_equal(weights_of(space), before)
    choose(space, document, "ב|צל", how="adjudicated")
    assert verdicts_of(space, document) == {6: "ב|צל"}


def test_undo_walks_back_one_action_at_a_time(space):
    document = add(space, SHADE)
    first = choose(space, document, "ב|צל")
    choose(space, document, "ה|צל")
    for _ in range(2):
        undo.undo_last(space, request=Request(key="the same key press"))
    assert verdicts_of(space, document) == {6: "ב|צל"}
    undo.undo_last(space)
    with pytest.raises(NotFound, match="nothing to undo"):
        undo.undo_last(space)
    with pytest.raises(Conflict, match="already undone"):
        undo.undo(space, first)


def test_an_undo_elsewhere_makes_a_page_stale_too(space):
    document = add(space, SHADE)
    action = choose(space, document, "בצל")
    undo.undo(space, action)
    with pytest.raises(Conflict, match="elsewhere"):
        choose(space, document, "ב|צל", request=Request(revision=action))
