import pytest

from duckseg.formats.reading import read_paths
from duckseg.languages import HEBREW
from duckseg.methods.best.constructions import Construction, constructions
from duckseg.text.document import pieces_of
from tests.support.store import ONION, SHADE, add, choose, import_all, spans_of
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.review import decisions, edits, filters, ordering, queue, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.review.queue import Filter
from webapp.corpus.worker.runner import Worker


def items_for(space, word, where=filters.EVERYTHING):
    return [item for item in queue.next_items(space.reopened(), 1000, where) if item.word == word]


def accept(space, item):
    pieces = pieces_of(item.word, item.candidates[0][0])
    return decisions.decide(space, [Choice(item.copy.id, span, pieces) for span in item.spans], "group")


def test_the_most_useful_group_comes_first(space):
    # Modern text alone: where the text is unfamiliar, what a word can teach counts too.
    import_all(space, read_paths([HEBREW / "sample/בישול", HEBREW / "sample/חדשות"]))
    items = [item for item in queue.next_items(space, 1000) if not item.is_spot_check]
    worth = [item.scored.risk[item.places].sum() for item in items]
    assert worth[0] == pytest.approx(max(worth))
    assert sum(worth[:40]) > 0.9 * sum(sorted(worth)[-40:])


def test_the_order_is_the_same_without_the_rows_heads(space):
    """A store of the first release has none."""
    add(space, ONION, "onion"), add(space, SHADE, "shade")
    accept(space, queue.next_items(space, 1)[0])
    with_heads = list(ordering.in_order(space, filters.EVERYTHING, ()))
    space.db.run("UPDATE queue SET head = NULL")
    assert list(ordering.in_order(space, filters.EVERYTHING, ())) == with_heads
    assert len(with_heads) > 10


def test_following_the_queue_decides_every_ambiguous_token_once(space):
    add(space, ONION, "onion"), add(space, SHADE, "shade")
    seen = []
    while items := queue.next_items(space, 1):
        seen += [(items[0].copy.id, span) for span in items[0].spans]
        accept(space, items[0])
    _, totals = DocumentList(space).totals()
    assert len(seen) == len(set(seen)) == totals.ambiguous
    assert (totals.open, totals.errors) == (0, 0)


def test_a_group_shows_at_most_twelve_and_the_rest_follow(space):
    add(space, "ישבנו בצל העץ.\n" * 15)
    [first] = items_for(space, "בצל")
    assert len(first.spans) == 12
    action = accept(space, first)
    assert len(items_for(space, "בצל")[0].spans) == 3
    undo.undo(space, action)
    assert len(items_for(space, "בצל")[0].spans) == 12


def test_a_group_is_split_where_the_points_differ(space):
    document = add(space, "אכלנו בָּצָל. ישבנו בַּצֵּל.")
    [item] = [each for each in queue.next_items(space, 100) if each.word in ("בָּצָל", "בַּצֵּל")]
    assert item.spans == spans_of(space, document, item.word)


def test_filters(space):
    onion, shade = add(space, ONION + " וזובלה", "onion", category="food"), add(space, SHADE, "shade")
    decisions.remark(space, "unsure", shade, [(6, 9)])
    found = lambda where: {(item.copy.id, item.word) for item in queue.next_items(space, 1000, where)}  # noqa: E731
    assert {document for document, _ in found(Filter(category="food"))} == {onion}
    assert {document for document, _ in found(Filter(document=shade))} == {shade}
    assert (onion, "וזובלה") in found(Filter(only="unknown"))
    assert (onion, "היה") in found(Filter()) - found(Filter(only="unknown"))
    assert [item.spans for item in queue.next_items(space, 9, Filter(only="unsure"))] == [[(6, 9)]]


def test_skipped_groups_stay_out(space):
    add(space, SHADE)
    first, second = queue.next_items(space, 2)
    assert queue.next_items(space, 1, skip=[(first.copy.id, first.spans[0][0])])[0].spans == second.spans


def test_a_choice_reorders_other_documents_once_the_worker_has_followed(space):
    here, there = add(space, "ראינו ברק בשמיים", "here"), add(space, "היה שם ברק חזק", "there")
    errors = lambda: DocumentList(space, document=there).totals()[1].errors  # noqa: E731
    before = errors()
    choose(space, here, "ב|רק")
    assert errors() == before
    Worker(space.db).finish()
    assert errors() != before


def test_an_unsure_token_is_not_counted_as_decided(space):
    document, other = add(space, "בצל דג ."), add(space, "בצל", "other")
    choose(space, other, "בצל")
    decisions.remark(space, "unsure", document, [(0, 3), (7, 8)])
    listings = DocumentList(space).page("oldest", 10)
    assert [(each.ambiguous, each.decided, each.unresolved) for each in listings] == [(2, 0, 1), (1, 1, 0)]
    assert DocumentList(space).totals()[1].decided == 1
    assert DocumentList(space, document=other).totals()[1].unresolved == 0


def test_a_group_that_was_shown_loses_the_tokens_since_edited(space):
    document = add(space, "בצל בצל בצל בצל")
    choose(space, document, "בצל", 3)
    edits.edit(space, "exclude", document, [(0, 3)])
    edits.edit(space, "split", document, [(4, 7)], ["בצ", "ל"])
    [item] = queue.item_of(space.reopened(), document, [12, 0, 4, 8])
    assert item.spans == [(12, 15), (8, 11)]
    assert queue.item_of(space, document, [0]) == queue.item_of(space, document + 1, [0]) == []


def test_spot_checks_ask_about_each_construction_twice_and_then_come_every_fifteenth(space):
    import_all(space, read_paths([HEBREW / "sample"]))
    at_once, due = queue.next_items(space, 45), [4, 7, 10, 13, 15, 16, 19, 22, 25, 30, 45]
    assert [number for number, item in enumerate(at_once, 1) if item.is_spot_check] == due
    assert all(at_once[at - 1].scored.risk[at_once[at - 1].places].mean() < 0.03 for at in due)
    for item, wanted in zip(at_once[3:25:3], [*Construction] * 2, strict=True):
        assert wanted in Construction(int(constructions(item.scored.batch, item.scored.best)[item.places[0]]))
    one_by_one = []
    for _ in range(45):
        one_by_one += queue.next_items(space.reopened(), 1)
        accept(space.reopened(), one_by_one[-1])
    assert [number for number, item in enumerate(one_by_one, 1) if item.is_spot_check] == due


def test_a_word_just_decided_waits_for_others(space):
    for number in range(3):
        add(space, f"{number} ישבנו בצל העץ ושתינו מים.", str(number))
    [first] = queue.next_items(space, 1)
    accept(space, first)
    words = [item.word for item in queue.next_items(space.reopened(), 100)]
    assert first.word not in words[:4]
    assert words.count(first.word) == 2
