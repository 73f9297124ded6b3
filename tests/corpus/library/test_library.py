import numpy as np
import pytest

from duckseg.errors import Conflict, NotFound
from duckseg.formats.reading import read_paths
from duckseg.text.document import Document
from tests.support.store import ONION, SHADE, add, choose, import_all, verdicts_of
from webapp.corpus.learned import gold
from webapp.corpus.library import filing, maintenance, rebuilding
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.review import decisions, queue, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.search.frequencies import frequencies
from webapp.corpus.search.hits import Hits
from webapp.corpus.search.query import Query
from webapp.corpus.text import counts, documents
from webapp.corpus.worker.runner import Worker


def test_bad_files_and_duplicates_fail_alone_by_name(space, tmp_path):
    files = {
        "a.txt": ONION,
        "b.txt": "",
        "c.txt": "English only",
        "d.txt": ONION.replace("\n", "\r\n"),
        "e.txt": SHADE,
    }
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    report = import_all(space, read_paths(tmp_path / name for name in files))
    assert [each.title for each in documents.live(space)] == ["a", "e"]
    for error, name, cause in zip(report.errors, "bcd", ("empty", "Hebrew", "duplicate"), strict=True):
        assert f"{name}.txt" in error
        assert cause in error


def test_documents_with_one_name_get_ids_of_their_own(space):
    import_all(space, [Document("same", text) for text in (ONION, SHADE, "שלום")])
    assert len({each.name for each in documents.live(space)}) == 3


def test_recategorising_moves_the_counts(space):
    document = add(space, ONION, category="food")
    size = counts.load(space, "category", "food").size
    filing.describe(space, document, "מרק", "בישול", "2024-05-17")
    assert documents.categories(space) == ["בישול"]
    assert counts.load(space, "category", "בישול").size == counts.load(space, "period", "2024").size == size


def test_the_bin_withdraws_a_document_and_restoring_brings_all_back(space):
    document = add(space, SHADE)
    untouched = space.reopened().weights
    choose(space, document, "בצל")
    moved = space.reopened().weights
    filing.delete(space, document)
    assert np.array_equal(space.reopened().weights, untouched)
    assert (
        queue.next_items(space, 5),
        counts.load(space, "corpus").size,
        DocumentList(space).totals()[0],
    ) == (
        [],
        0,
        0,
    )
    with pytest.raises(NotFound):
        verdicts_of(space, document)
    filing.restore(space, document)
    assert np.array_equal(space.reopened().weights, moved)
    assert verdicts_of(space, document) == {6: "בצל"}
    assert queue.next_items(space, 5)


def test_restoring_never_makes_a_duplicate(space):
    document = add(space, SHADE)
    filing.delete(space, document)
    add(space, SHADE, "again")
    with pytest.raises(Conflict, match="again"):
        filing.restore(space, document)


def test_emptying_the_bin_erases_the_text_from_the_file(space, store):
    add(space, SHADE, "kept")
    document = add(space, "סוד כמוס: קונסטנטינופוליס", "secret")
    choose(space, document, "קונסטנטינופוליס")
    filing.delete(space, document)
    filing.empty_bin(space)
    Worker(space.db).finish()
    stored = b"".join(path.read_bytes() for path in store.folder.glob("duck.sqlite*"))
    assert "קונסטנטינופוליס".encode() not in stored
    assert "ונרדם".encode() in stored


def test_the_list_counts_progress(space):
    document = add(space, SHADE)
    [before] = DocumentList(space).page("newest", 10)
    choose(space, document, "ב|צל")
    [after] = DocumentList(space).page("newest", 10)
    assert (before.open, after.open) == (before.ambiguous, before.ambiguous - 1)
    assert after.errors < before.errors


def test_a_bulk_choice_stays_undoable_and_undone_whichever_document_is_erased(space):
    def in_bulk(*ids):
        return decisions.decide(space, [Choice(each, (6, 9), ["בצל"]) for each in ids], "bulk")

    first, kept, last = (add(space, text, text[:5]) for text in (ONION, SHADE, "אכלנו בצל"))
    in_bulk(first, kept, last)
    filing.delete(space, first)
    filing.empty_bin(space)
    filing.delete(space, kept)
    undo.undo_last(space)
    filing.restore(space, kept)
    filing.delete(space, last)
    filing.empty_bin(space)
    maintenance.rebuild_project(space.reopened(), lambda _: None)
    assert verdicts_of(space, kept) == {}


def recover(space):
    worker = Worker(space.db)
    worker.recover()
    worker.finish()


def test_a_rebuild_leaves_the_bin_alone(space):
    document = add(space, SHADE)
    choose(space, document, "בצל")
    headers = documents.live(space)
    filing.delete(space, document)
    rebuilding.rebuild(space, headers)
    assert (documents.live(space), counts.load(space, "corpus").size) == ([], 0)
    assert not space.db.rows("SELECT * FROM verdicts")


def test_a_restoring_that_is_cut_short_between_batches_is_finished_by_the_worker(space, monkeypatch):
    document, update_verdicts = add(space, SHADE), gold.update_verdicts
    choose(space, document, "בצל")
    choose(space, document, "ה|צל")
    before, weights = verdicts_of(space, document), space.reopened().weights
    filing.delete(space, document)
    with monkeypatch.context() as patch:
        once = [update_verdicts]
        patch.setattr(gold, "BATCH", 1)
        patch.setattr(gold, "update_verdicts", lambda *arguments: once.pop()(*arguments))
        with pytest.raises(IndexError):
            filing.restore(space, document)
    assert len(verdicts_of(space, document)) == 1
    recover(space)
    assert verdicts_of(space, document) == before
    assert np.array_equal(space.reopened().weights, weights)


def test_an_interrupted_check_is_finished_by_the_worker(space, monkeypatch):
    add(space, SHADE)
    with monkeypatch.context() as patch:
        patch.setattr(rebuilding, "rebuild", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            maintenance.rebuild_project(space, lambda _: None)
    recover(space)
    assert frequencies(Hits(space, Query()), "forms").entries[0][:2] == ("בצל", 2)


@pytest.mark.parametrize(
    ("damage", "mended"),
    [
        ("DELETE FROM labels", []),
        ("UPDATE labels SET cuts = '1'", []),
        ("DELETE FROM verdicts", ["gold", "votes"]),
        ("UPDATE verdicts SET start = 5, end = 6", ["gold"]),
        ("UPDATE document_votes SET tokens = 7", []),
        ("UPDATE corpus_votes SET documents = 7", ["votes"]),
        ("DELETE FROM deltas_in_force", []),
        ("DELETE FROM counts WHERE level = 'corpus'", ["word counts"]),
    ],
)
def test_a_check_mends_each_derived_table(space, damage, mended):
    def contents():
        tables = ("labels", "verdicts", "document_votes", "corpus_votes", "deltas_in_force")
        return [space.db.rows(f"SELECT * FROM {table}") for table in tables], space.reopened().packed_weights

    choose(space, add(space, SHADE), "בצל")
    before = contents()
    space.db.run(damage)
    assert maintenance.rebuild_project(space.reopened(), lambda _: None) == mended
    assert contents() == before
