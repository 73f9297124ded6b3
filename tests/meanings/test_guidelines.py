"""The starting guidelines say only what the training gold does, and the sample corpus keeps to them."""

import re

import pytest

from duckseg.formats.reading import read_paths
from duckseg.languages import HEBREW
from duckseg.meanings.table import shipped_table
from duckseg.text.document import cuts_of, pieces_of
from tests.support.store import import_all, probability
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.review import queue

IN_HEBREW, IN_ENGLISH = (HEBREW / "guidelines.md").read_text("utf-8").replace("\\|", "|").split("\n# ")
LISTS = [line for line in IN_HEBREW.splitlines() if line.startswith("- ")]
DISPUTED, OLDER = next(line for line in LISTS if "** או **" in line), LISTS[-1]
WIKI, KNESSET, BIBLE, MIDRASH = range(4)


def examples(*lines):
    return [word for line in lines for word in re.findall(r"\*\*(.+?)\*\*", line)]


RULES = examples(*(line for line in LISTS if line not in (DISPUTED, OLDER)))


def commonest(word, *treebanks):
    """The commonest cut in each of the treebanks that have the word."""
    entries = shipped_table().entries(word.replace("|", ""))
    counts = [{cut: entry.counts[treebank] for cut, entry in entries.items()} for treebank in treebanks]
    return {max(each, key=each.get) for each in counts if any(each.values())}


def test_both_languages_have_the_same_examples():
    assert examples(IN_HEBREW) == examples(IN_ENGLISH)


def test_each_listed_example_is_the_commonest_cut_in_every_modern_treebank_that_has_it():
    assert len(RULES) > 50
    assert [commonest(word, WIKI, KNESSET) for word in RULES] == [{word} for word in RULES]


def test_each_example_is_a_candidate(space):
    words = examples(IN_HEBREW)
    assert not [w for w in words if cuts_of(w.split("|")) not in space.affixes.options(w.replace("|", ""))]


@pytest.mark.parametrize("word", examples(*re.findall(r"(?m)^\|.*", IN_HEBREW)))
def test_both_readings_of_a_word_that_goes_by_sense_are_common(word):
    assert sum(shipped_table().entry(word.split("|")).counts[:2]) >= 10


def test_the_treebanks_disagree_as_is_said():
    for cut, whole in zip(examples(DISPUTED)[::2], examples(DISPUTED)[1::2], strict=True):
        assert (commonest(whole, WIKI), commonest(whole, KNESSET)) == ({cut}, {whole})
    for cut in examples(OLDER):
        assert cut in commonest(cut, BIBLE, MIDRASH)
        assert commonest(cut, WIKI, KNESSET) == {cut.replace("|", "")}


def test_the_sample_is_suggested_as_the_guidelines_say_and_the_tour_starts_on_a_right_suggestion(space):
    documents = list(read_paths([HEBREW / "sample"]))
    texts = dict(zip(import_all(space, documents).documents, documents, strict=True))
    listed = DocumentList(space).page("oldest", len(documents))
    modern = {each.id: texts[each.id] for each in listed if each.variety == "modern"}
    assert "מוכר הבצלים" in [each.title for each in modern.values()]
    met = {
        (document.title, rule): probability(space, number, rule)
        for number, document in modern.items()
        for rule in RULES
        if rule.replace("|", "") in document.text.split()
    }
    assert ("מוכר הבצלים", "איננה") in met
    assert not {place: p for place, p in met.items() if p <= 0.5}

    [first] = queue.next_items(space, 1)
    suggested = "|".join(pieces_of(first.word, first.candidates[0][0]))
    assert (first.copy.header.title, suggested) == ("צהריים במדבר", "ב|צל")
