import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckseg.candidates.affix_checks import checked_lists
from duckseg.candidates.affixes import affixes_for, shipped_lists
from duckseg.errors import UserError

ALPHABET = "אבגדהוזחטיכלמנסעפצקרשת"


@given(st.lists(st.text("ובלכמשהניםןךא", min_size=1, max_size=7), min_size=20))
def test_shared_patterns_agree_with_each_forms_own_candidates(forms):
    affixes = affixes_for()
    for form in forms:
        assert affixes.options(form) == tuple(candidate.cuts for candidate in affixes.candidates(form))


def test_prefix_cuts_leave_out_the_suffix():
    assert affixes_for().prefix_cuts("ולביתם", (1, 2, 5)) == (1, 2)
    assert affixes_for().prefix_cuts("לו", (1,)) == ()


def test_lists_are_tidied():
    assert checked_lists(shipped_lists()) == shipped_lists()
    lists = {"prefixes": [[" ו", "ו", ""], []], "suffixes": [" "], "pronoun_stems": []}
    assert checked_lists(lists) == {"prefixes": [["ו"]], "suffixes": [], "pronoun_stems": []}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prefixes": [["b"]]}, "'b' must be Hebrew letters"),
        ({"prefixes": [["ש|"]]}, "must be Hebrew letters"),
        ({"prefixes": [["בְּ"]]}, "without vowel points"),
        ({"prefixes": [["אבגדהוז"]]}, "longer than 6"),
        ({"prefixes": [[]]}, "at least one prefix"),
        ({"prefixes": [["ו"]] * 9}, "9 prefix positions"),
        ({"prefixes": [list(ALPHABET)] * 3}, "12,167 chains"),
        ({"prefixes": [[letter + more for letter in ALPHABET for more in "אב"]] * 2}, "pairs of prefixes"),
        ({"suffixes": ["ה|ם"]}, "suffix"),
        ({"pronoun_stems": ["על"]}, "one Hebrew letter"),
    ],
)
def test_bad_lists_are_refused(change, message):
    with pytest.raises(UserError, match=message):
        checked_lists({**shipped_lists(), **change})
