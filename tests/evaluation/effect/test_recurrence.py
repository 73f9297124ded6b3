from collections import Counter, defaultdict
from math import comb

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from duckseg.candidates.affixes import affixes_for
from duckseg.evaluation.effect import report
from duckseg.evaluation.effect.recurrence import GoldByForm
from duckseg.evaluation.effect.shares import Share
from duckseg.formats.reading import read_paths
from tests.support.gold import gold_document

FILES = ("knesset-dev", "knesset-test", "wiki-dev", "wiki-test")


def counted(*texts):
    return GoldByForm([gold_document(text) for text in texts]).recurrence(affixes_for())


def observed(recurrence):
    return {kind: (rates.observed.count, rates.observed.total) for kind, rates in recurrence.types.items()}


def test_a_type_counts_once_in_each_document_where_it_recurs():
    found = counted("בצל בצל ב|צל דג דג . . 7 7 ה|עץ", "ב|צל ב|צל ה|עץ ה|עץ דג")
    assert observed(found) == {"all": (1, 4), "ambiguous": (1, 3), "variable": (1, 2)}
    assert (found.documents, found.tokens) == (2, 11)


def test_vowel_points_make_neither_a_new_type_nor_a_new_segmentation():
    assert observed(counted("בְּ|צֵל ב|צל"))["all"] == (0, 1)
    assert observed(counted("בְּ|צֵל בצל"))["all"] == (1, 1)


def test_the_shuffle_tells_the_effect_from_words_with_one_reading():
    real = counted(*["בצל " * 6] * 5, *["ב|צל " * 6] * 5).types["all"]
    assert real.observed.count == 0 and real.shuffled.low > 0.7
    trivial = counted(*["ב|צל " * 6] * 10).types["all"]
    assert trivial.observed.count == trivial.shuffled.high == 0


@given(st.lists(st.sampled_from(["בצל", "ב|צל", "דג", "ה|עץ", "העץ"]), min_size=1))
def test_shuffling_one_document_changes_nothing(words):
    for rates in counted(" ".join(words)).types.values():
        assert rates.shuffled.count == rates.observed.count


def test_exceptions_come_in_context_with_lone_dissenters_last():
    document = gold_document("ה|עץ ה|עץ ה|עץ העץ ב|צל בצל בצל ב|צל בצל דג דג")
    even, slip = GoldByForm([document]).inconsistencies()
    assert [(each[0].pieces, len(each)) for each in even.readings] == [(["בצל"], 3), (["ב", "צל"], 2)]
    [odd] = slip.readings[1]
    assert (odd.start, odd.before + "".join(odd.pieces) + odd.after) == (12, document.text)


@pytest.mark.parametrize(("count", "total"), [(0, 5), (5, 5), (1, 7), (59, 9774)])
def test_intervals_are_wilsons(count, total):
    share = Share.of(count, total)
    assert (share.low, share.high) == pytest.approx(
        binomtest(count, total).proportion_ci(method="wilson"), abs=1e-6
    )


def independent_groups(paths):
    """By document and word, how often each segmentation occurs. It uses none of DUCK's code."""
    groups, document = defaultdict(Counter), 0
    for path in paths:
        for sentence in conllu.parse(path.read_text("utf-8")):
            document += "newdoc id" in sentence.metadata
            pieces, covered = {row["id"]: row["form"] for row in sentence}, 0
            for row in sentence:
                first, *_, last = row["id"] if isinstance(row["id"], tuple) else (row["id"],) * 2
                if first > covered and any("א" <= letter <= "ת" for letter in row["form"]):
                    cut = tuple(plain(pieces[number]) for number in range(first, last + 1))
                    groups[document, plain(row["form"])][cut] += 1
                covered = max(covered, last)
    return groups


def plain(word):
    unpointed = "".join(each for each in word if not "\u05b0" <= each <= "\u05c2" or each == "־")
    return unpointed.replace("״", '"').replace("׳", "'")


def test_the_four_treebank_files_agree_with_an_independent_count(shared):
    paths = [shared / f"data/gold/{name}.conllu" for name in FILES]
    groups, everywhere = independent_groups(paths), defaultdict(Counter)
    for (_, word), cuts in groups.items():
        everywhere[word] += cuts
    recurring = [(word, cuts) for (_, word), cuts in groups.items() if cuts.total() > 1]
    kinds = {
        "all": recurring,
        "ambiguous": [each for each in recurring if len(affixes_for().candidates(each[0])) > 1],
        "variable": [each for each in recurring if len(everywhere[each[0]]) > 1],
    }
    found = report.count_files(list(read_paths(paths, gold=True))).recurrence["independent"]
    assert found.documents == len({document for document, _ in groups}) == 33
    assert found.tokens == sum(cuts.total() for cuts in groups.values())
    for kind, among in kinds.items():
        assert observed(found)[kind] == (sum(len(cuts) > 1 for _, cuts in among), len(among))
        # Under the shuffle, a group is a draw without replacement from all of its word's tokens.
        expected = sum(
            1
            - sum(comb(count, cuts.total()) for count in everywhere[word].values())
            / comb(everywhere[word].total(), cuts.total())
            for word, cuts in among
        )
        assert found.types[kind].shuffled.count == pytest.approx(expected, abs=1)
    assert found == report.shipped().counts.recurrence["independent"]
