import pytest

from duckseg.errors import Conflict, UserError
from tests.support.quality import findings
from tests.support.store import ONION, SHADE, add, choose, spans_of
from tests.support.team import join
from webapp.corpus.library import filing
from webapp.corpus.quality import lint, occurrences, rejections, rulings
from webapp.corpus.quality.lint import Lint
from webapp.corpus.review import undo
from webapp.corpus.storage.log import Request

THRICE = "ישבנו בצל העץ. הכלב שכב בצל הגדר. גם החתול נרדם בצל הבית."


@pytest.fixture
def document(space):
    """Has בצל cut twice and, the third time, whole."""
    document = add(space, THRICE)
    for occurrence, reading in enumerate(("ב|צל", "ב|צל", "בצל")):
        choose(space, document, reading, occurrence)
    return document


def shown(space, kind):
    [finding] = findings(space, kind)
    return occurrences.show(Lint(space), finding)


def dismiss_third(space, document, **options):
    return lint.dismiss(space, document, spans_of(space, document, "בצל")[2:], **options)


def test_the_rarer_of_two_cuts_in_a_document_is_the_suspect(space, document):
    found = shown(space, "inconsistent")
    assert [(each.pieces, each.proposed) for each in found.occurrences] == [
        (["בצל"], ["ב", "צל"]),
        (["ב", "צל"], None),
        (["ב", "צל"], None),
    ]
    assert found.candidates[:2] == [["ב", "צל"], ["בצל"]]


def test_two_cuts_in_two_documents_are_no_finding(space):
    choose(space, add(space, ONION, "onion"), "בצל")
    choose(space, add(space, SHADE, "shade"), "ב|צל")
    assert not findings(space, "inconsistent")


def test_a_fix_removes_the_finding_and_its_undo_brings_it_back(space, document):
    fix = choose(space, document, "ב|צל", 2)
    assert not findings(space, "inconsistent")
    undo.undo(space, fix)
    assert findings(space, "inconsistent")


def test_a_dismissal_is_undone_like_any_action_and_a_repeat_is_harmless(space, document):
    first, again = (dismiss_third(space, document, request=Request("key")) for _ in range(2))
    assert first == again
    assert not findings(space, "inconsistent")
    undo.undo_last(space)
    assert findings(space, "inconsistent")


def test_a_dismissal_outlives_a_confirmation_but_not_a_change(space, document):
    dismiss_third(space, document)
    choose(space, document, "בצל", 2, "sweep")
    assert not findings(space, "inconsistent")
    choose(space, document, "ב|צל", 2)
    choose(space, document, "בצל", 2)
    assert findings(space, "inconsistent")


def test_only_gold_that_was_seen_can_be_dismissed(space, document):
    with pytest.raises(Conflict, match="not gold"):
        lint.dismiss(space, document, spans_of(space, document, "העץ"))
    with pytest.raises(Conflict, match="decided elsewhere"):
        dismiss_third(space, document, request=Request(revision=1))


def test_the_model_rejects_a_slip_however_often_it_was_taught_it(space):
    document = add(space, "הממשלה התכנסה. " * 6 + "ראש הממשלה דיבר על ממשלה חדשה.")
    for occurrence in range(6):
        choose(space, document, "הממשל|ה", occurrence)
    choose(space, document, "דיבר")
    found = shown(space, "rejected")
    assert [each.proposed for each in found.occurrences] == [["ה", "ממשלה"]] * 6
    assert not rejections.request_check(space)


def test_a_rejection_returns_with_an_undo_before_the_model_looks_again(space):
    document = add(space, "ראש הממשלה דיבר על ממשלה חדשה.")
    choose(space, document, "הממשל|ה")
    assert findings(space, "rejected")
    fix = choose(space, document, "ה|ממשלה")
    assert not findings(space)
    undo.undo(space, fix)
    assert Lint(space).findings


def test_what_three_documents_agree_on_is_a_convention(space):
    counts = []
    for number in range(3):
        choose(space, add(space, f"ראש הממשלה דיבר {number} פעמים.", str(number)), "הממשל|ה")
        counts.append(len(findings(space, "rejected")))
    assert counts == [1, 2, 0]


def test_changing_a_ruling_queues_the_gold_that_it_affects(space, document):
    rulings.rule(space, "ב|צל", "Shade")
    assert [(each.kind, each.tokens) for each in findings(space)] == [("ruling", 1)]
    with pytest.raises(UserError, match="already ruled"):
        rulings.rule(space, "בצל", "Onion", replaces="הצל")
    rulings.rule(space, "בצל", "Onion", replaces="בצל")
    assert [(each.kind, each.tokens) for each in findings(space)] == [("ruling", 2)]
    rulings.withdraw(space, "בצל")
    assert [each.kind for each in findings(space)] == ["inconsistent"]


def test_an_exception_to_a_ruling_lapses_when_the_ruling_changes(space, document):
    dismiss_third(space, document)
    rulings.rule(space, "ב|צל", "Shade")
    assert findings(space, "ruling")
    dismiss_third(space, document)
    rulings.rule(space, "ב|צל", "Better words, the same cut", replaces="בצל")
    assert not findings(space)


def test_a_ruling_reaches_pointed_words_and_keeps_their_points(space):
    choose(space, add(space, "ישבנו בַּצֵּל כל היום."), "בַּצֵּל")
    rulings.rule(space, "בְּ|צֵל", "Shade")
    assert rulings.for_word(space, "בצל").pieces == ["ב", "צל"]
    assert shown(space, "ruling").occurrences[0].proposed == ["בַּ", "צֵּל"]


@pytest.mark.parametrize(
    ("cut", "reason"),
    [("", "why"), ("ב||צל", "why"), ("|בצל", "why"), ("שתי מילים", "why"), ("x", "why"), ("בצל", " ")],
)
def test_a_malformed_ruling_is_refused(space, cut, reason):
    with pytest.raises(UserError):
        rulings.rule(space, cut, reason)
    assert not rulings.listed(space)


def test_a_finding_says_whose_gold_it_is(space, document):
    assert not shown(space, "inconsistent").occurrences[0].is_a_colleagues
    join(space, "orna", "owner")  # The first account takes over the decisions so far.
    assert shown(join(space, "dana"), "inconsistent").occurrences[0].is_a_colleagues


def test_a_deleted_document_takes_its_findings_along(space, document):
    assert findings(space)
    filing.delete(space, document)
    assert not findings(space)


def test_gold_that_is_still_being_imported_has_no_findings_yet(space, document):
    space.db.run("UPDATE documents SET state = 'staged' WHERE id = ?", document)
    assert not findings(space)
