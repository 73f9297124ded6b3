from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from duckseg.errors import UserError
from tests.support.store import ONION, add, choose, spans_of, verdicts_of
from webapp.corpus.library import exporting, projects, rebuilding
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.review import decisions, queue, undo
from webapp.corpus.review.edits import edit
from webapp.corpus.scoring import explaining
from webapp.corpus.storage.settings import SPEAKER_LABELS
from webapp.corpus.text import counts
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker

PROTOCOL = 'היו"ר משה כהן:\nפתחנו את הישיבה.\nמשה לוי:\nישבנו בצל.'


def words(space, document):
    copy = open_copy(space.reopened(), document)
    return copy.table.tokens.words(copy.text)


def test_a_split_token_can_be_decided_and_the_split_undone(space):
    document = add(space, "קנינו פלזמהקפואה היום")
    split = edit(space, "split", document, [(6, 16)], ["פלזמה", "קפואה"])
    assert words(space, document) == ["קנינו", "פלזמה", "קפואה", "היום"]
    undo.undo(space, choose(space, document, "פלזמה"))
    undo.undo(space, split)
    assert words(space, document) == ["קנינו", "פלזמהקפואה", "היום"]


def test_joining_sets_aside_the_gold_of_the_parts_until_it_is_undone(space):
    document = add(space, "נסענו לתל-אביב")
    choose(space, document, "ל|תל")
    join = edit(space, "join", document, [(6, 9)])
    assert (words(space, document), verdicts_of(space, document)) == (["נסענו", "לתל-", "אביב"], {})
    undo.undo(space, join)
    assert verdicts_of(space, document) == {6: "ל|תל"}


def test_sentences_split_and_join(space):
    document = add(space, "ירד גשם. נשארנו בבית כולם")
    edit(space, "join-sentence", document, spans_of(space, document, "נשארנו"))
    edit(space, "split-sentence", document, spans_of(space, document, "כולם"))
    assert open_copy(space, document).table.tokens.sentences() == [range(5), range(5, 6)]


@pytest.mark.parametrize(
    ("kind", "span", "message"),
    [
        ("join", (0, 3), "no space between"),
        ("join", (4, 7), "last token"),
        ("split-sentence", (0, 3), "first token"),
        ("join-sentence", (4, 7), "No sentence starts"),
        ("exclude", (4, 70), "outside"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused(space, kind, span, message):
    with pytest.raises(UserError, match=message):
        edit(space, kind, add(space, "ירד גשם"), [span])


def test_excluded_lines_leave_the_queue_the_counts_and_the_gold(space):
    document = add(space, PROTOCOL)
    choose(space, document, "משה")
    size = counts.load(space, "corpus").size
    action = edit(space, "exclude-lines", document, pattern=SPEAKER_LABELS)
    assert counts.load(space, "corpus").size == size - 7
    assert verdicts_of(space, document) == {}
    assert "משה" not in {item.word for item in queue.next_items(space, 100)}
    with pytest.raises(UserError, match="excluded"):
        choose(space, document, "משה")
    undo.undo(space, action)
    assert (counts.load(space, "corpus").size, verdicts_of(space, document)) == (size, {6: "משה"})


def test_a_projects_pattern_covers_old_and_new_documents_and_a_person_can_overrule_it(space):
    old = add(space, PROTOCOL, "old")
    space = projects.configure(space, replace(space.settings, excluded_lines=[SPEAKER_LABELS]))
    new = add(space, "דוד טל:\nתודה רבה.", "new")
    Worker(space.db).finish()
    edit(space, "include", old, [(0, 14)])
    assert [int(open_copy(space, each).table.excluded.sum()) for each in (old, new)] == [3, 3]


def test_a_typo_is_exported_with_its_correct_form_and_the_text_stays(space):
    document = add(space, "ירד גשמ")
    decisions.remark(space, "typo", document, [(4, 7)], "גשם")
    exported = "".join(exporting.export(space, "conllu"))
    assert "CorrectForm=גשם" in exported
    assert "# text = ירד גשמ" in exported
    decisions.remark(space, "typo", document, [(4, 7)], "")
    assert "CorrectForm" not in "".join(exporting.export(space, "conllu"))


@pytest.mark.parametrize(("may_overrule", "verdicts"), [(False, {0: "disputed", 5: "disputed"}), (True, {})])
def test_retokenizing_what_a_colleague_decided_is_a_dispute_or_an_adjudication(space, may_overrule, verdicts):
    document = add(space, "פלזמהקפואה")
    choose(space, document, "פלזמהקפואה")
    colleague = replace(space, person=space.db.insert("people", name="b"))
    edit(colleague, "split", document, [(0, 10)], ["פלזמה", "קפואה"], may_overrule=may_overrule)
    assert (words(space, document), verdicts_of(space, document)) == (["פלזמה", "קפואה"], verdicts)


def test_joining_a_sentence_and_splitting_it_again_keeps_its_paragraph(space):
    document = add(space, "ירד גשם.\n\nנשארנו בבית")
    before = open_copy(space, document).table.tokens.breaks.tolist()
    for kind in ("join-sentence", "split-sentence"):
        edit(space, kind, document, spans_of(space, document, "נשארנו"))
    assert open_copy(space, document).table.tokens.breaks.tolist() == before == [2, 0, 0, 2, 0]


def test_a_split_that_only_a_choice_still_held_goes_with_that_choice(space):
    document = add(space, "פלזמהקפואה")
    split = edit(space, "split", document, [(0, 10)], ["פלזמה", "קפואה"])
    choice = choose(space, document, "פלזמה")
    undo.undo(space, split)
    undo.undo(space, choice)
    assert words(space, document) == ["פלזמהקפואה"]


def test_an_edit_just_after_new_settings_keeps_the_documents_witnesses(space):
    document = add(space, "ישבנו בצל. הצל היה קריר.")
    space = projects.configure(space, replace(space.settings, suffixes=False))
    edit(space, "exclude", document, [(0, 5)])
    Worker(space.db).finish()
    supports = explaining.explain(space, open_copy(space, document), 1)
    assert [(found.form, found.count) for each in supports for found in each.in_document] == [("הצל", 1)]


def test_a_pattern_that_would_never_finish_is_refused(space):
    with pytest.raises(UserError, match="too long"):
        projects.configure(space, replace(space.settings, excluded_lines=[r"^(\w|\w\w|\s)+:(?=$)"]))


def test_an_edit_ranks_only_its_tokens_and_the_worker_makes_the_scores_exact(space):
    document = add(space, ONION)
    before = open_copy(space, document)
    edit(space, "split", document, spans_of(space, document, "בשוק"), ["ב", "שוק"])
    rough = open_copy(space, document).table
    [exact] = (copy.table for copy in rebuilding.derive(space, [(before.header, 0)]))
    for name in ("forms", "type", "sizes", "unknown", "first"):
        assert np.array_equal(getattr(rough, name), getattr(exact, name))
    assert np.array_equal(rough.prior[rough.first[4] :], before.table.prior[before.table.first[3] :])
    assert not np.array_equal(rough.prior, exact.prior)
    Worker(space.db).finish()
    assert np.array_equal(open_copy(space, document).table.prior, exact.prior)


@pytest.mark.parametrize("edited", [False, True])
def test_a_decision_is_refused_if_the_tokens_changed_meanwhile_but_not_if_the_scores_did(
    space, monkeypatch, edited
):
    document, commit = add(space, ONION), decisions.commit

    def late(*arguments):
        rebuilding.renew(space, [(open_copy(space, document).header, 0)])
        if edited:
            edit(space, "split", document, [(0, 5)], ["קני", "תי"])
        return commit(*arguments)

    monkeypatch.setattr(decisions, "commit", late)
    with pytest.raises(UserError, match="changed just now") if edited else nullcontext():
        choose(space, document, "בצל")
    assert verdicts_of(space, document) == ({} if edited else {6: "בצל"})


@pytest.mark.parametrize(
    ("kind", "word", "fields"),
    [
        ("split", "פלזמהקפואה", {"pieces": ["פלזמה", "קפואה"]}),
        ("join", "בבית", {}),
        ("exclude", "בבית", {}),
    ],
)
def test_an_edit_and_its_undo_count_as_no_decision_even_before_the_worker_runs(space, kind, word, fields):
    document = add(space, "ישבנו בצל עם פלזמהקפואה בבית-הספר")
    choose(space, document, "ב|צל")

    def decided():
        _, totals = DocumentList(space).totals()
        return totals.ambiguous - totals.open

    action = edit(space, kind, document, spans_of(space, document, word), **fields)
    if kind == "join":
        action = edit(space, kind, document, spans_of(space, document, "בבית-"))
    assert decided() == 1
    undo.undo(space, action)
    assert decided() == 1
