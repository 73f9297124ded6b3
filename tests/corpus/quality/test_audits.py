from collections import Counter

import pytest

from duckseg.errors import Conflict, UserError
from duckseg.text.document import Document
from tests.support.quality import sweep
from tests.support.store import ONION, SHADE, add, choose, import_all, verdicts_of
from tests.support.team import join
from webapp.corpus.library import filing
from webapp.corpus.quality import audits
from webapp.corpus.review import decisions
from webapp.corpus.review.decisions import Choice
from webapp.corpus.storage import jobs
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker


def draw(space, size=20, **options):
    audits.start(space, size, **options)
    Worker(space.db).finish()
    return audits.under_way(space)


def answer_all(space, audit, pieces_for=lambda question: [question.word]):
    asked = []
    while question := audits.next_question(space, audit):
        audits.answer(space, audit, question.position, pieces_for(question))
        asked.append(question.word)
    return asked


def audited(space, audit):
    answer_all(space, audit)
    audits.finish(space, audit)
    return audits.finished(space)[0].result


def test_whole_audits_cover_the_accuracy_of_an_annotator_with_known_error_rates(space):
    """The word is right whole. Errors lie in one stretch of each document, which a biased draw would show."""
    for number, (how, size, wrong) in enumerate((("single", 100, 10), ("sweep", 900, 18), ("sweep", 500, 2))):
        document = add(space, f"{number} " + "בצל " * size, str(number))
        spans = open_copy(space, document).table.tokens.spans()[1:]
        readings = [["בצל"]] * (size - wrong) + [["ב", "צל"]] * wrong
        decisions.decide(
            space.reopened(), [Choice(document, *each) for each in zip(spans, readings, strict=True)], how
        )
    found = []
    for seed in range(40):
        audit = draw(space, 150, machine=False, seed=seed)
        with space.db.write():
            answer_all(space, audit)
        audits.finish(space, audit)
        found.append(audits.finished(space)[0].result.gold)
    assert sum(each.low <= 0.98 <= each.high for each in found) >= 35
    assert sum(each.accuracy for each in found) / 40 == pytest.approx(0.98, abs=0.005)


def test_every_way_of_getting_a_label_is_a_stratum(space):
    onion, shade = add(space, ONION, "onion"), add(space, SHADE, "shade")
    import_all(space, [Document("tree", "עץ גדול", gold={(0, 2): (), (3, 7): ()})])
    sweep(space, onion, [0])
    choose(space, shade, "ב|צל")
    choose(space, shade, "ב|צל", 1, "group")
    result = audited(space, draw(space))
    sizes = {name: tally.tokens for name, tally in result.strata.items()}
    assert sizes.pop("machine") + sizes.pop("settled") == len(f"{ONION} {SHADE}".split()) - 5
    assert sizes == {"single": 1, "group": 1, "sweep": 3, "imported": 2}
    assert sum(tally.asked for tally in result.strata.values()) == 20
    assert result.corpus.low < result.corpus.accuracy < result.corpus.high


def test_the_label_at_the_draw_is_judged_and_answers_change_no_gold(space):
    document = add(space, SHADE)
    choose(space, document, "ב|צל")
    audit = draw(space, machine=False)
    choose(space, document, "בצל")
    before = verdicts_of(space, document)
    result = audited(space, audit)
    assert (result.gold.accuracy, result.corpus) == (0, None)
    assert result.own == 1
    [found] = audits.disagreements(space, audits.finished(space)[0])
    assert (found.label, found.answer) == (["ב", "צל"], ["בצל"])
    assert verdicts_of(space, document) == before


def test_a_question_is_the_same_whatever_the_label(space):
    document, questions = add(space, SHADE), []
    for reading in ("ב|צל", "בצל"):
        choose(space, document, reading)
        audit = draw(space, machine=False)
        questions.append(audits.next_question(space, audit))
        audits.discard(space, audit)
    assert questions[0] == questions[1]


def test_no_result_is_seen_early_and_none_is_changed_or_dropped_later(space):
    add(space, ONION)
    audit = draw(space)
    with pytest.raises(Conflict, match="whole sample"):
        audits.finish(space, audit)
    with pytest.raises(Conflict, match="under way"):
        audits.start(space, 20)
    audited(space, audit)
    for change in (lambda: audits.answer(space, audit, 0, None), lambda: audits.discard(space, audit)):
        with pytest.raises(Conflict, match="no longer"):
            change()


def test_two_auditors_share_the_sample_and_neither_overwrites_the_other(space):
    add(space, ONION)
    space, dana = join(space, "orna", "owner"), join(space, "dana")
    audit = draw(space)
    mine = audits.next_question(space, audit)
    assert audits.next_question(dana, audit) != mine
    audits.answer(space, audit, mine.position, [mine.word])
    with pytest.raises(Conflict, match="colleague"):
        audits.answer(dana, audit, mine.position, None)
    rest = answer_all(dana, audit)
    assert Counter([mine.word, *rest]) == Counter(word.strip(".,") for word in ONION.split())
    assert audited(space, audit).auditors == ["dana", "orna"]


def test_an_audit_goes_on_without_a_document_that_was_erased(space):
    add(space, ONION, "onion")
    shade = add(space, SHADE, "shade")
    audit = draw(space, 100)
    filing.delete(space, shade)
    filing.empty_bin(space)
    assert sum(tally.asked for tally in audited(space, audit).strata.values()) == len(ONION.split())


def test_nothing_to_audit_is_said(space):
    with pytest.raises(UserError, match="from 20"):
        audits.start(space, 3)
    assert draw(space) is None
    assert jobs.last_finished(space, "audit").result["errors"] == ["There is nothing to audit yet."]
