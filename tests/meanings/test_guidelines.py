"""The starting guidelines say only what the modern training gold does."""

import re

import pytest

from duckseg.languages import HEBREW
from duckseg.meanings.table import shipped_table

LINES = (HEBREW / "guidelines.md").read_text("utf-8").replace("\\|", "|").splitlines()
DISPUTED = next(line for line in LINES if "** או **" in line)


def examples(lines):
    return [word for line in lines for word in re.findall(r"\*\*(.+?)\*\*", line)]


def commonest(word, treebanks):
    counts = {
        cut: sum(each.counts[treebanks])
        for cut, each in shipped_table().entries(word.replace("|", "")).items()
    }
    return max(counts, key=counts.get) if any(counts.values()) else None


def test_each_listed_example_is_the_commonest_cut_of_its_word():
    listed = examples(line for line in LINES if line.startswith("- ") and line != DISPUTED)
    assert len(listed) > 50
    assert [commonest(word, slice(2)) for word in listed] == listed


@pytest.mark.parametrize("word", examples(line for line in LINES if line.startswith("|")))
def test_both_readings_of_a_word_that_goes_by_sense_are_common(word):
    assert sum(shipped_table().entry(word.split("|")).counts[:2]) >= 10


def test_the_treebanks_disagree_as_is_said():
    cut, whole = examples([DISPUTED])[::2], examples([DISPUTED])[1::2]
    assert [commonest(word, slice(1)) for word in whole] == cut
    assert [commonest(word, slice(1, 2)) for word in whole] == whole
