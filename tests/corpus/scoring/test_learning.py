"""What a project learns from its decisions, and unlearns."""

from dataclasses import replace

import numpy as np
import pytest

from duckseg.formats.reading import read_paths
from tests.support.annotator import HALVES, Annotator, documents_of, unpointed
from tests.support.store import SHADE, add, choose, import_all, probability
from tests.support.team import withdraw_all
from tests.support.varieties import all_modern
from webapp.corpus.learned import weights
from webapp.corpus.library import exporting, filing, projects
from webapp.corpus.review import queue, undo
from webapp.corpus.scoring import adaptations, learning_report
from webapp.corpus.scoring.examples import Examples
from webapp.corpus.worker.runner import Worker

ARAMAIC = "אמר להו דלא ידע. ביתא דמלכא הוא. כיון דאמר הכי. ספרא דרבנן."
ELSEWHERE = "מילתא דכתיב בה. והאי ודאמרי אינשי."
INFINITIVES = ["ל|כתוב", "ל|שמור", "ל|בדוק", "ל|סגור", "ל|פתוח", "ל|זכור", "ל|מכור", "ל|שלוח"]


@pytest.fixture
def space(space):
    return all_modern(space)


def learn(space):
    Worker(space.db).finish()
    return space.reopened()


def readings(space, document, word):
    segmented = exporting.as_seen(space.reopened(), document)
    return segmented.options[segmented.words.index(word)]


def test_one_choice_overrules_the_model_in_its_document_at_once(space):
    document = add(space, "ראינו את הבית. מכרנו את הבית.")
    assert probability(space, document, "הבית", 1) < 0.01
    choose(space, document, "הבית")
    assert probability(space, document, "הבית", 1) > 0.5


def test_choices_that_disagree_leave_it_to_the_sentence(space):
    document = add(space, "ראינו את הבית. מכרנו את הבית. קנינו את הבית.")
    choose(space, document, "הבית")
    choose(space, document, "ה|בית", 1)
    assert probability(space, document, "ה|בית", 2) > 0.99


def test_a_convention_for_a_word_reaches_other_documents(space):
    first, second, third = (add(space, f"{who} בא במקום אחיו.", who) for who in ("דני", "יוסי", "רון"))
    rarer = min(("במקום", "ב|מקום"), key=lambda reading: probability(space, third, reading))
    choose(space, first, rarer), choose(space, second, rarer)
    assert probability(learn(space), third, rarer) > 0.5


def test_a_convention_reaches_words_that_nobody_decided(space):
    taught = add(space, "".join(f"הוא רוצה {each.replace('|', '')} את זה.\n" for each in INFINITIVES), "a")
    other = add(space, "היא רוצה לספור את זה.", "b")
    before = probability(space, other, "ל|ספור")
    queue.next_items(space, 100)
    for reading in INFINITIVES:
        choose(space, taught, reading)
    assert before < 0.1 < 0.5 < probability(learn(space), other, "ל|ספור")
    [departure] = learning_report.load(space).affix_departures
    assert (departure.affix, departure.is_cut, departure.words) == ("ל", True, len(INFINITIVES))


def test_a_word_teaches_nothing_about_its_other_pointing(space):
    taught = [add(space, f"וַיֹּאמֶר {who} לְבֶן אָחִיו. וַיָּבֹא לָבָן.", who) for who in ("דָּן", "גָּד", "אָשֵׁר")]
    other = add(space, "וַיֹּאמֶר לָבָן אֶל יַעֲקֹב.", "other")
    for document in taught:
        choose(space, document, "לְ|בֶן")
    space = learn(space)
    assert min(probability(space, document, "לָבָן") for document in (other, taught[0])) > 0.5


def test_free_cuts_teach_their_affix_until_it_is_ignored(space):
    taught, other = add(space, ARAMAIC, "a"), add(space, ELSEWHERE + " דלא כך.", "b")
    choose(space, taught, "ד|לא")
    space = learn(space)
    assert (1,) not in readings(space, other, "דכתיב")
    assert probability(space, other, "ד|לא") > 0.5
    choose(space, taught, "ד|מלכא")
    space = learn(space)
    assert (1,) in readings(space, other, "דכתיב")
    assert (1, 2) in readings(space, other, "ודאמרי")
    assert learning_report.load(space).affixes == [("ד", ["ד|לא", "ד|מלכא"])]
    space = learn(projects.configure(space, replace(space.settings, ignored_affixes=["ד"])))
    assert (1,) not in readings(space, other, "דכתיב")


@pytest.mark.parametrize("way", ["undo", "withdrawal", "bin"])
def test_what_leaves_the_gold_is_unlearnt(team, way):
    space = team.avi
    taught, other = add(space, ARAMAIC, "a"), add(space, ELSEWHERE, "b")
    before = exporting.as_seen(learn(space), other)
    actions = [choose(space, taught, reading) for reading in ("ד|לא", "ד|מלכא", "ל|הו")]
    assert exporting.as_seen(learn(space), other).options != before.options
    if way == "undo":
        for action in actions:
            undo.undo(space.reopened(), action)
    elif way == "withdrawal":
        withdraw_all(team, space)
    else:
        filing.delete(space, taught)
    after = exporting.as_seen(learn(space), other)
    assert after.options == before.options
    # The bin also takes the document's witnesses away.
    assert after.probabilities == pytest.approx(before.probabilities, abs=0.02 if way == "bin" else 1e-9)


def test_blind_work_teaches_nothing_and_learns_nothing(team):
    space = team.owner
    blind, shared = team.make_blind(add(space, ARAMAIC, "a")), add(space, ELSEWHERE, "b")
    seen = exporting.as_seen(team.bat, blind).probabilities.tolist()
    choose(team.avi, blind, "ד|לא"), choose(team.avi, blind, "ד|מלכא")
    assert adaptations.live_id(learn(space)) == adaptations.NONE
    choose(space, shared, "ד|כתיב"), choose(space, shared, "ו|ד|אמרי")
    assert adaptations.load(learn(space)).reranker.prefixes == ("ד",)
    assert exporting.as_seen(team.bat.reopened(), blind).probabilities.tolist() == seen


def test_a_blind_copy_keeps_what_was_learnt_when_it_was_assigned(team):
    space = team.owner
    shared, blind = add(space, ELSEWHERE, "b"), add(space, ARAMAIC, "a")
    actions = choose(space, shared, "ד|כתיב"), choose(space, shared, "ו|ד|אמרי")
    learn(space)
    team.make_blind(blind)
    undo.undo(space.reopened(), actions[0])
    assert adaptations.load(learn(space)).reranker.prefixes == ()
    assert (1,) in readings(team.bat, blind, "דלא")


def test_only_answers_to_the_queue_count_towards_the_error_rates(space):
    document = add(space, SHADE)
    choose(space, document, "הצל")
    assert not Examples(space.reopened()).answers
    queue.next_items(space.reopened(), 100)
    choose(space, document, "מהצל")
    [[answer]] = Examples(space.reopened()).answers.values()
    assert answer.is_wrong


def test_untrained_prefix_weights_do_no_harm(space, shared):
    import_all(space, read_paths([shared / "data/gold/knesset-dev.conllu"]))
    before = np.concatenate([each.choices for each in exporting.segmented(space)])
    weights.reset(space, "untrained")
    after = np.concatenate([each.choices for each in exporting.segmented(space.reopened())])
    assert (before != after).mean() < 0.002


@pytest.fixture
def annotator(shared, tmp_path):
    text = unpointed((shared / "data/older/gold/bible-dev-own-scheme.tsv").read_text("utf-8"))
    return Annotator(tmp_path, documents_of(text)[:10])


def test_the_queue_teaches_the_untouched_half_and_the_range_holds_the_truth(annotator):
    before = annotator.errors()["untouched"]
    annotator.review(120, learn_every=20)
    after = annotator.errors()
    assert after["untouched"]["true"] < 0.8 * before["true"]
    for figures in (before, *(after[half] for half in HALVES)):
        assert figures["range"][0] <= figures["true"] <= figures["range"][1]
    assert np.ptp(after["untouched"]["range"]) < np.ptp(before["range"])


def test_mending_only_the_errors_does_no_harm(annotator):
    before = annotator.errors()["untouched"]["true"]
    for document in (1, 3, 5):
        for token in annotator.get(f"documents/{document}")["tokens"][:250]:
            span = token["start"], token["end"]
            if (pieces := annotator.answer(document, *span)) != token["candidates"][0]["pieces"]:
                annotator.decide(document, [span], pieces)
    annotator.worker.finish()
    assert annotator.errors()["untouched"]["true"] < before


def test_a_learnt_prefix_does_not_pass_for_a_lost_space(space):
    taught, other = add(space, ARAMAIC, "a"), add(space, "אמרו דבנולד אסור", "b")
    before = probability(space, other, "דב|נולד")
    for reading in ("ד|לא", "ד|מלכא", "ד|אמר", "ד|רבנן"):
        choose(space, taught, reading)
    space = learn(space)
    assert (1, 2) in readings(space, other, "דבנולד")
    assert (2,) not in readings(space, other, "דבנולד")
    space = learn(projects.configure(space, replace(space.settings, ignored_affixes=["ד"])))
    assert probability(space, other, "דב|נולד") < max(2 * before, 0.5)
