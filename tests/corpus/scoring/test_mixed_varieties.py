"""A project with documents of several varieties."""

import io
from dataclasses import replace

import numpy as np
import pytest

from duckseg.errors import UserError
from duckseg.methods.best import in_corpus
from duckseg.model import Model
from duckseg.pipeline import segment
from duckseg.text.document import Document
from tests.support.store import add, choose, probability, spans_of, verdicts_of
from tests.support.varieties import POINTED, RABBINIC
from webapp.corpus.library import exporting, filing, maintenance, model_export, projects
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.review import edits, queue, rescoring, undo
from webapp.corpus.scoring import adaptations, explaining
from webapp.corpus.storage import jobs
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker

MODERN = "הממשלה לא אמרה דבר על התקציב. השר דאמר ביקש דלא יפורסם ספרשירים."
ARAMAIC = ["ד|לא", "ד|אמר", "ד|יתיב"]


def settle(space):
    Worker(space.db).finish()
    return space.reopened()


def varieties(space):
    listed = [each.variety for each in DocumentList(space.reopened()).page("oldest", -1)]
    assert listed == [each.variety for each in exporting.segmented(space)]
    return listed


def offered(space, document, word):
    segmented = exporting.as_seen(space.reopened(), document)
    return segmented.options[segmented.words.index(word)]


@pytest.fixture
def mixed(space):
    return add(space, MODERN, "modern"), add(space, RABBINIC, "rabbinic"), add(space, POINTED, "biblical")


def test_gold_with_an_older_affix_offers_it_to_no_modern_document(space, mixed):
    modern, rabbinic, _ = mixed
    before = probability(space, modern, "דלא")
    for reading in ARAMAIC:
        choose(space, rabbinic, reading)
    reranker = adaptations.load(settle(space)).reranker
    assert not reranker.prefixes and not reranker.cuts
    assert all((1,) not in offered(space, modern, word) for word in ("דבר", "דלא", "דאמר"))
    assert probability(space, modern, "דלא") == before


def test_the_same_cuts_in_a_modern_document_teach_a_new_affix(space, mixed):
    for reading in ARAMAIC[:2]:
        choose(space, mixed[0], reading)
    assert adaptations.load(settle(space)).reranker.prefixes == ("ד",)
    options = offered(space, mixed[1], "דיתיב")
    assert (1,) in options and len(options) == len(set(options))


def test_a_lesson_reaches_its_own_variety_alone(space):
    taught, same, other = (
        add(space, f"{name} ראה את הבית.", name, variety=variety)
        for name, variety in (("דן", "rabbinic"), ("גד", "rabbinic"), ("רן", "modern"))
    )
    before = [probability(space, each, "הבית") for each in (same, other)]
    choose(space, taught, "הבית")
    gains = np.array([probability(settle(space), each, "הבית") for each in (same, other)]) / before
    assert gains[0] > 10 * gains[1]


def test_an_exported_model_cuts_a_mixed_corpus_as_the_project_does(space, mixed):
    choose(space, mixed[1], "בצל"), choose(space, mixed[0], "השר")
    model = Model.load(io.BytesIO(model_export.model_bytes(settle(space))))
    direct = segment([Document("", text) for text in (MODERN, RABBINIC, POINTED)], model=model)
    for stored, found in zip(exporting.segmented(space), direct, strict=True):
        assert (stored.variety, stored.options) == (found.variety, found.options)
        assert np.abs(stored.probabilities - found.probabilities).max() < 0.02


def test_a_learnt_model_scores_a_corpus_in_parts_as_it_does_whole(space, mixed, monkeypatch):
    for reading in ARAMAIC[:2]:
        choose(space, mixed[0], reading)
    model = Model.load(io.BytesIO(model_export.model_bytes(settle(space))))
    model.reranker.weights.update(duck=0.3, host_witnesses=0.2)

    def probabilities():
        found = segment([Document("", text) for text in (MODERN, RABBINIC, POINTED)], model=model)
        return np.concatenate([each.probabilities for each in found])

    whole = probabilities()
    monkeypatch.setattr(in_corpus, "_PART", 7)
    assert probabilities() == pytest.approx(whole)


@pytest.mark.parametrize(("batch", "rescores"), [(1000, False), (1, True)])
def test_only_a_rebuild_in_several_batches_rescores_the_project(space, mixed, monkeypatch, batch, rescores):
    monkeypatch.setattr(rescoring, "BATCH_TOKENS", batch)
    for document in mixed[1:]:
        filing.set_variety(space, document, "modern")
    assert varieties(settle(space)) == ["modern"] * 3
    assert (jobs.last_finished(space, "rescore") is not None) == rescores


def test_the_projects_variety_goes_along_with_its_model(space, mixed):
    space = projects.configure(space, replace(space.settings, variety="biblical"))
    filing.set_variety(space, mixed[0], "modern")
    assert varieties(space) == varieties(settle(space)) == ["modern", "biblical", "biblical"]
    model = Model.load(io.BytesIO(model_export.model_bytes(space)))
    assert next(segment([Document("", RABBINIC)], model=model)).variety == "biblical"
    assert projects.create(space.db, "next", model=model).settings.variety == "biblical"


def test_changing_a_documents_variety_loses_no_decision(space, mixed):
    rabbinic = mixed[1]
    choose(space, rabbinic, "ד|לא")
    action, gold = choose(space, rabbinic, "ד|אמר"), verdicts_of(space, rabbinic)
    for variety, shown in (("modern", "modern"), ("", "rabbinic")):
        filing.set_variety(space, rabbinic, variety)
        assert varieties(space)[1] == shown and verdicts_of(space, rabbinic) == gold
        assert varieties(settle(space))[1] == shown and verdicts_of(space, rabbinic) == gold
        assert queue.next_items(space.reopened(), 5)
    undo.undo(space.reopened(), action)
    assert list(verdicts_of(space, rabbinic).values()) == ["ד|לא"]
    assert maintenance.rebuild_project(settle(space), lambda _: None) == []


def test_an_unknown_variety_is_refused(space, mixed):
    with pytest.raises(UserError, match="no variety"):
        filing.set_variety(space, mixed[0], "old")
    with pytest.raises(UserError, match="no variety"):
        projects.configure(space, replace(space.settings, variety="old"))


def test_a_token_that_an_edit_makes_has_the_documents_affixes(space, mixed):
    rabbinic = mixed[1]
    before = probability(space, rabbinic, "ד|יתיב")
    edits.edit(space, "split", rabbinic, spans_of(space, rabbinic, "וכדאמרי"), ["וכ", "דאמרי"])
    assert (1,) in offered(space, rabbinic, "דאמרי")
    assert probability(space, rabbinic, "ד|יתיב") == pytest.approx(before, abs=0.01)


def test_the_evidence_says_why_an_older_affix_is_offered(space, mixed):
    copy = open_copy(space, mixed[1])
    [token] = copy.tokens_at(spans_of(space, mixed[1], "דלא"))
    origins = {"|".join(each.pieces): each.origin for each in explaining.explain(space, copy, token)}
    assert (origins["דלא"], origins["ד|לא"]) == ("listed", "variety")


def test_search_finds_an_older_affix(space, client, mixed):
    choose(space, mixed[1], "ד|לא")
    hits = client.get("/api/projects/default/search?prefix=ד&stem=לא").json["items"]
    assert [(hit["document"], hit["pieces"]) for hit in hits] == [(mixed[1], ["ד", "לא"])]


def test_blind_copies_follow_the_documents_variety(team):
    document = team.make_blind(add(team.owner, RABBINIC))
    assert (1,) in offered(team.avi, document, "דיתיב")
    choose(team.avi, document, "ד|לא")
    filing.set_variety(team.owner, document, "modern")
    assert (1,) not in offered(team.bat, document, "דלא")
    settle(team.owner)
    assert (1,) not in offered(team.bat, document, "דלא") and not verdicts_of(team.bat, document)
    choose(team.bat, document, "ד|לא")
    team.finish(document)
    assert list(verdicts_of(team.owner, document).values()) == ["ד|לא"]


def test_the_queue_picks_among_many_occurrences_that_a_file_cuts(space):
    text = "דלא " * 60
    add(space, text, variety="rabbinic", own_cuts={(at, at + 3): (1,) for at in range(0, len(text), 4)})
    [item] = queue.next_items(settle(space), 1)
    assert item.spans
