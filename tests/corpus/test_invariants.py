"""Whatever people do, in whatever order: the text stays, undo restores, and a rebuild changes nothing."""

from contextlib import suppress
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from duckseg.errors import UserError
from duckseg.formats.reading import read_paths
from duckseg.text.document import pieces_of
from duckseg.text.forms import letter_offsets
from tests.support.store import add, import_all, verdicts_of
from webapp.corpus.library import exporting, maintenance, projects
from webapp.corpus.review import decisions, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.review.edits import edit
from webapp.corpus.text import counts, documents
from webapp.corpus.text.copies import open_copy

WORDS = [
    "בצל",
    "הצל",
    "לביתם",
    "בַּצֵּל",
    'בצה"ל',
    "ב-17%",
    "לו",
    "😀",
    "בGoogle",
    ".",
    ",",
    "\n",
    "\u200fשלום",
    "|",
]
KINDS = [
    "choice",
    "choice",
    "choice",
    "unsure",
    "split",
    "join",
    "split-sentence",
    "join-sentence",
    "exclude",
]
texts = st.lists(st.sampled_from(WORDS), max_size=12).map(lambda words: " ".join(["ובצל", *words]))
steps = st.lists(st.tuples(st.sampled_from(KINDS), st.integers(0, 99), st.integers(0, 15)), max_size=8)
shares_a_store = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
numbers = count()


def fresh_project(store):
    return projects.create(store.db, f"project {next(numbers)}")


def perform(space, document, kind, token, cut_bits):
    """The action's id, or None if it made no sense there."""
    copy = open_copy(space, document)
    span = copy.table.tokens.spans()[token % len(copy)]
    word = copy.text[slice(*span)]
    pieces = pieces_of(
        word, tuple(cut for n, cut in enumerate(letter_offsets(word)[1:]) if cut_bits >> n & 1)
    )
    with suppress(UserError):
        if kind == "choice":
            return decisions.decide(space.reopened(), [Choice(document, span, pieces)])
        if kind == "unsure":
            return decisions.remark(space, kind, document, [span])
        return edit(space, kind, document, [span], pieces)
    return None


def state(space, document):
    table, tally = open_copy(space, document).table, counts.load(space, "corpus")
    arrays = (table.tokens.breaks, table.excluded, tally.forms, tally.counts, space.reopened().weights)
    return table.tokens.spans(), verdicts_of(space, document), [array.tolist() for array in arrays]


@shares_a_store
@given(texts, steps)
def test_undo_restores_every_earlier_state(store, text, steps):
    space = fresh_project(store)
    document = add(space, text)
    history = []
    for step in steps:
        before = state(space, document)
        if perform(space, document, *step):
            history.append(before)
    for before in reversed(history):
        undo.undo_last(space)
        assert state(space, document) == before


@shares_a_store
@given(texts, steps)
def test_the_text_stays_and_a_rebuild_finds_nothing_to_mend(store, text, steps):
    space = fresh_project(store)
    document = add(space, text)
    for step in steps:
        perform(space, document, *step)
    before = state(space, document)
    assert maintenance.rebuild_project(space.reopened(), lambda _: None) == []
    assert state(space, document) == before
    [exported] = exporting.segmented(space)
    assert exported.document.text == text
    assert "".join("".join(exported.words).split()).replace("\u200f", "") == "".join(text.split()).replace(
        "\u200f", ""
    )


@pytest.mark.parametrize("format", ["jsonl", "tsv"])
@shares_a_store
@given(
    texts,
    st.lists(st.tuples(st.just("choice"), st.integers(0, 99), st.integers(0, 15)), min_size=1, max_size=5),
)
def test_gold_survives_export_and_import_and_nothing_else_becomes_gold(store, format, text, steps):
    space, again = fresh_project(store), fresh_project(store)
    document = add(space, text)
    for step in steps:
        perform(space, document, *step)
    path = store.folder / f"export.{format}"
    path.write_bytes("".join(exporting.export(space, format)).encode())
    assert not import_all(again, read_paths([path], gold=True)).errors
    [copy] = documents.live(again)
    assert list(verdicts_of(again, copy.id).values()) == list(verdicts_of(space, document).values())
