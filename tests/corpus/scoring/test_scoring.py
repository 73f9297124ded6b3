import io
from dataclasses import replace

import numpy as np
import pytest

from duckseg.context.levels import LEVELS
from duckseg.formats.reading import read_file, read_paths
from duckseg.languages import HEBREW
from duckseg.methods.best.reranker import Reranker
from duckseg.model import shipped_model
from duckseg.pipeline import segment
from tests.support.store import ONION, SHADE, add, choose, import_all, probability, spans_of, verdicts_of
from webapp.corpus.learned import weights
from webapp.corpus.library import exporting, projects
from webapp.corpus.review import undo
from webapp.corpus.scoring import explaining, refits
from webapp.corpus.scoring.scored import score
from webapp.corpus.storage import jobs
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker


def configure(space, **changes):
    return projects.configure(space, replace(space.reopened().settings, **changes))


@pytest.mark.parametrize(
    ("method", "levels", "tolerance"),
    [
        ("duck", LEVELS, 1e-3),
        ("duck", ("document",), 1e-3),
        ("duck", ("sentence", "period"), 1e-3),
        ("best", LEVELS, 0.02),
    ],
)
def test_the_store_scores_as_the_command_line_does(space, method, levels, tolerance):
    sources = [
        replace(each, date=str(2000 + n % 2)) for n, each in enumerate(read_paths([HEBREW / "sample"]))
    ]
    space = configure(space, method=method, levels=list(levels))
    import_all(space, sources)
    for stored, direct in zip(exporting.segmented(space), segment(sources, method, levels), strict=True):
        assert stored.options == direct.options
        assert np.abs(stored.probabilities - direct.probabilities).max() < tolerance


def test_the_document_settles_onion_and_shade(space):
    space = configure(space, method="duck", levels=["document"])
    assert probability(space, add(space, ONION, "onion"), "בצל") > 0.5
    assert probability(space, add(space, SHADE, "shade"), "ב|צל") > 0.5


def test_witnesses_are_the_documents_own_words(space):
    copy = open_copy(space, add(space, SHADE))
    supports = {"|".join(each.pieces): each for each in explaining.explain(space, copy, 1)}
    assert [(each.form, each.count) for each in supports["ב|צל"].in_document] == [("הצל", 1), ("מהצל", 1)]
    assert supports["בצל"].in_document == []


def test_a_weight_update_alone_changes_best_for_another_form(space):
    """Once DUCK has a say, which under the shipped model it gets from a project's learning."""
    model = shipped_model().with_files(Reranker({"duck": 0.3}).files())
    space = projects.create(space.db, "own", model=model)
    shade, other = add(space, SHADE, "shade"), add(space, "הבאתי את הברק. ראיתי ברק.", "other")
    before = probability(space, other, "ברק")
    choose(space, shade, "בצל")
    assert probability(space, other, "ברק") != before
    weights.reset(space, "shipped")
    assert probability(space, other, "ברק") == before


def test_after_a_reset_undo_has_nothing_to_subtract(space):
    action = choose(space, add(space, SHADE), "בצל")
    weights.reset(space, "untrained")
    undo.undo(space, action)
    assert np.allclose(space.reopened().weights, 0.5)


def test_undoing_what_a_refit_absorbed_refits_again(space):
    action = choose(space, add(space, SHADE), "בצל")
    refits.refit_weights(space.reopened())
    shipped = shipped_model().duck.weights(space.affixes, space.levels)
    assert not np.allclose(space.reopened().weights, shipped, atol=1e-4)
    undo.undo(space, action)
    Worker(space.db).finish()
    assert np.allclose(space.reopened().weights, shipped, atol=1e-4)


def test_other_affix_lists_lose_no_decision_before_or_after_the_rebuild(space):
    document = add(space, "הלכנו לביתם בערב")
    choose(space, document, "ל|בית|ם")
    space = configure(space, suffixes=False)
    for _ in range(2):
        assert verdicts_of(space, document) == {6: "ל|בית|ם"}
        assert exporting.as_seen(space, document).options[1] == ((), (1,), (1, 2), (1, 4)), (
            "a person's cut is a candidate"
        )
        Worker(space.db).finish()


def test_a_new_model_rebuilds_the_token_tables_and_loses_no_decision(space, monkeypatch):
    document = add(space, SHADE)
    choose(space, document, "בצל")
    monkeypatch.setattr(shipped_model(), "ranker_version", "next")
    worker = Worker(space.db)
    worker.recover()
    worker.finish()
    assert jobs.last_finished(space, "rebuild").state == "done"
    assert "next" in space.db.value("SELECT fingerprint FROM token_tables")
    assert verdicts_of(space, document) == {6: "בצל"}


def test_a_self_trained_project_learns_from_its_text(space):
    space = configure(space, method="self-trained")
    assert np.allclose(space.weights, 0.5)
    import_all(space, read_paths([HEBREW / "sample"]))
    Worker(space.db).finish()
    assert weights.last_checkpoint(space).kind == "self-trained"
    assert not np.allclose(space.reopened().weights, 0.5)


def test_imported_gold_is_learnt_from_in_the_background(space):
    gold = "".join(f"# newdoc\nהבית\tהבית\n{word}\t{word}\n\n" for word in ("הספר", "העץ", "הים"))
    import_all(space, read_file("gold.tsv", io.BytesIO(gold.encode()), gold=True))
    document = add(space, "ראינו את הבית")
    assert probability(space, document, "הבית") < 0.01
    Worker(space.db).finish()
    assert probability(space, document, "הבית") > 0.1


def test_projects_share_nothing(space):
    other = projects.create(space.db, "שני")
    here, there = add(space, SHADE), add(other, SHADE)
    before = probability(other, there, "בצל")
    choose(space, here, "בצל")
    assert probability(other, there, "בצל") == before


def test_remembered_evidence_equals_fresh_evidence_and_lapses_with_the_corpus(space):
    space = configure(space, method="duck")
    document = add(space, SHADE)
    copy = open_copy(space, document)
    onions = copy.tokens_at(spans_of(space, document, "בצל"))
    among_others = score(space, copy, [0, onions[1]]).probabilities[-2:]
    score(space, copy, onions).duck  # noqa: B018 (gathers it)
    assert np.allclose(score(space, copy, onions[1:]).probabilities, among_others)
    add(space, ONION, "onion")
    assert not np.allclose(score(space, copy, onions[1:]).probabilities, among_others)
