import pytest

from duckseg.candidates.affixes import affixes_for
from duckseg.learning.affixes import learnt_affixes
from duckseg.methods.best.reranker import Reranker
from duckseg.text.document import cuts_of


@pytest.mark.parametrize(
    ("readings", "learnt"),
    [
        (["ד|לא", "ד|מלכא"], ["ד"]),
        (["ו|ד|לא", "ד|ב|אוכלין"], ["ד"]),
        (["כ|ד|אמר", "ו|כ|ד|כתיב"], ["כ|ד"]),
        (["שמ|כה", "יד|כה"], ["-כה"]),
        (["ד|מלכ|יה", "ד|בית|יה"], ["ד", "-יה"]),
        (["ד|לא"], []),
        (["ד|לא", "ו|ד|לא"], []),
        (["ספר|שירים", "ספר|לימוד"], []),
        (["פ|י", "ש|ן"], []),
    ],
)
def test_an_affix_is_learnt_from_two_stems(readings, learnt):
    free = [(each.replace("|", ""), cuts_of(each.split("|"))) for each in readings]
    assert [affix.name for affix in learnt_affixes(affixes_for(), free, Reranker())] == learnt


def test_those_of_the_starting_model_stay():
    start = Reranker(prefixes=("ד",), suffixes=("כה",))
    assert learnt_affixes(affixes_for(), [], start) == [("ד", []), ("-כה", [])]


def test_a_project_that_cuts_no_suffixes_learns_none():
    free = [("ביתם", (3,)), ("ספרם", (3,))]
    assert learnt_affixes(affixes_for().without_suffixes(), free, Reranker()) == []
