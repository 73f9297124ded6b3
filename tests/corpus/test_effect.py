import pytest

from duckseg.context.language import frequencies
from duckseg.errors import Forbidden
from duckseg.evaluation.effect import report
from duckseg.evaluation.effect.accuracy import accuracy_on
from duckseg.formats.reading import read_paths
from duckseg.pipeline import segment
from duckseg.text.document import Document
from tests.support.gold import gold_document
from tests.support.store import ONION, SHADE, add, choose, import_all, spans_of
from tests.support.witnesses import WORDS, plain_witnesses
from webapp.corpus import effect
from webapp.corpus.library import filing
from webapp.corpus.review import decisions, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.scoring import explaining
from webapp.corpus.team import blindness
from webapp.corpus.text.copies import open_copy


def figures(space):
    recurrence = effect.recurrence_counts(space.reopened()).recurrence
    return {kind: (each.types["all"].observed.count, each.recurring) for kind, each in recurrence.items()}


@pytest.mark.parametrize("how", ["group", "bulk"])
def test_group_and_bulk_choices_are_left_out(space, how):
    document = add(space, ONION)
    decisions.decide(
        space, [Choice(document, span, ["בצל"]) for span in spans_of(space, document, "בצל")], how
    )
    assert effect.recurrence_counts(space).labels == {how: 2}
    assert effect.counts_or_shipped(space) == (report.shipped().counts, True)


def test_swept_labels_are_counted_apart(space):
    onion, shade = add(space, ONION, "onion"), add(space, SHADE, "shade")
    for occurrence, reading in enumerate(["בצל", "ב|צל"]):
        choose(space, onion, reading, occurrence)
        choose(space, shade, "ב|צל", occurrence, "sweep")
    assert figures(space) == {"independent": (1, 1), "swept": (0, 1)}


def test_the_figures_follow_decisions_undo_and_the_bin(space):
    document = add(space, ONION)
    choose(space, document, "בצל", 0)
    assert figures(space) == {}
    choose(space, document, "בצל", 1)
    assert figures(space) == {"independent": (0, 1)}
    action = choose(space, document, "ב|צל", 1)
    assert figures(space) == {"independent": (1, 1)}
    undo.undo(space.reopened(), action)
    assert figures(space) == {"independent": (0, 1)}
    filing.delete(space.reopened(), document)
    assert figures(space) == {}


def test_a_blind_document_counts_for_nothing(space):
    document = add(space, "בצל . בצל")
    blindness.start(space, document, {space.person: False})
    for occurrence, reading in enumerate(["בצל", "ב|צל"]):
        choose(space, document, reading, occurrence)
    assert effect.recurrence_counts(space).labels == {}
    assert effect.accuracy_or_shipped(space) == (report.shipped().accuracy, True)


def test_the_ladder_gives_no_hidden_suggestion_away(space):
    document = add(space, ONION)
    blindness.start(space, document, {space.person: True})
    with pytest.raises(Forbidden):
        effect.ladder_for(space, open_copy(space, document), 1)


def test_accuracy_waits_for_the_last_ambiguous_token(space):
    [document] = import_all(space, [gold_document("דג . בצל ה|בצל?")]).documents
    assert effect.accuracy_or_shipped(space)[1]
    choose(space, document, "ה|בצל")
    found, is_shipped = effect.accuracy_or_shipped(space.reopened())
    assert (is_shipped, found.tokens["ambiguous"].right["none"].total) == (False, 2)


def test_accuracy_does_not_score_the_model_against_cuts_confirmed_in_bulk(space):
    [document] = import_all(space, [gold_document("דג . בצל ה|בצל?")]).documents
    choose(space, document, "ה|בצל", how="bulk")
    assert effect.accuracy_or_shipped(space.reopened()) == (report.shipped().accuracy, True)
    choose(space, document, "ה|בצל")
    assert not effect.accuracy_or_shipped(space.reopened())[1]


def test_an_imported_treebank_gives_the_figures_of_its_file(space, shared):
    documents = list(read_paths([shared / "data/gold/knesset-dev.conllu"], gold=True))
    import_all(space, documents)
    assert effect.recurrence_counts(space).recurrence == report.count_files(documents).recurrence
    assert effect.accuracy_or_shipped(space) == (accuracy_on(documents), False)


def test_the_ladder_agrees_with_both_methods_also_where_counts_are_scaled(space):
    documents = [
        Document("onion", ONION + " דג" * 3000, category="food", date="2020"),
        Document("shade", SHADE, category="trips", date="2020"),
    ]
    first, _ = import_all(space, documents).documents
    ladder = effect.ladder_for(space, open_copy(space, first), 1)
    assert ladder.candidates == [["בצל"], ["ב", "צל"]]

    def odds(method, levels):
        answer = next(segment(documents, method, levels))
        return pytest.approx(answer.probabilities[answer.first[1] : answer.first[2]].tolist(), abs=1e-3)

    levels = tuple(step.level for step in ladder.steps[1:])
    for count, step in enumerate(ladder.steps[1:], 1):
        assert step.probabilities == odds("duck", levels[:count])
        if step.formula.total:
            assert [term.probability for term in step.formula.terms] == odds("published", (step.level,))
    by_level = {step.level: step for step in ladder.steps}
    assert by_level["document"].terms[0].witnesses == {"הבצל": 2, "ובצל": 1}
    assert [step.level for step in ladder.steps[1:] if step.formula.decides] == ["paragraph"]


def test_finding_a_word_goes_round_the_document(space):
    copy = open_copy(space, add(space, "בצל דג בצל דג"))
    assert [effect.next_occurrence(copy, "בצל", after) for after in (0, 2)] == [2, 0]
    assert effect.next_occurrence(copy, "צל", 0) is None


def test_the_ladder_and_the_evidence_panel_show_each_contexts_own_words_and_counts(space):
    sentence, paragraph, document = WORDS, WORDS + WORDS[2:7], WORDS + WORDS[2:7] + WORDS[::2]
    text = f"{' '.join(sentence)}. {' '.join(WORDS[2:7])}.\n\n{' '.join(WORDS[::2])}" + " דג" * 3000
    copy = open_copy(space, add(space, text, category="food"))
    add(space, "ולבצל ולגן", "other")
    contexts = {"sentence": sentence, "paragraph": paragraph, "document": document, "category": document}
    contexts["corpus"] = [*document, "ולבצל", "ולגן"]
    for word in ("בצל", "מהגן", "סקופו"):
        ladder = effect.ladder_for(space, copy, WORDS.index(word))
        for step in ladder.steps[1:-1]:
            shown = [{each.form: each.count for each in own} for own in step.witnesses]
            assert shown == plain_witnesses(word, contexts[step.level])
        for support in explaining.explain(space, copy, WORDS.index(word)):
            index = ladder.candidates.index(support.pieces)
            near = {each.form: each.count for each in support.in_document}
            assert near == plain_witnesses(word, document)[index]
            assert set(support.beyond.get("corpus", [])) <= {"ולבצל", "ולגן"}
            assert all(form in frequencies() for form in support.beyond.get("language", []))
