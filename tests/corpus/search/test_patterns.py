"""Phrases, `*`, and the correct forms of typos."""

import pytest

from duckseg.errors import UserError
from tests.corpus.search.test_search import add_gold, found, lines, listed
from tests.support.store import add, spans_of
from webapp.corpus.review import decisions, edits, undo


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"form": "בי*"}, "בית בית|ו בֵּית"),
        ({"form": "*ית"}, "בית ו|ב|בית ה|בית בְּ|בַיִת בֵּית"),
        ({"form": "דרך*"}, "דרך דרכ|ו"),
        ({"form": "*ר*מ"}, "ב|דרכ|ם"),
        ({"form": "ב?*"}, ""),
        ({"form": "[*"}, ""),
        ({"stem": "מדי*"}, "מדינה ה|מדינה מדינת|ו מדינת"),
        ({"stem": "*ך", "suffix": "*"}, "דרכ|ו ב|דרכ|ם"),
        ({"stem": "צ*"}, "ש|ב|צל"),
        ({"stem": "צ*", "reading": "other"}, "בצל"),
        ({"form": "דרך  דרכו"}, "דרך"),
        ({"form": "דרכו דרך"}, ""),
        ({"form": "דרך * בדרכם"}, "דרך"),
        ({"form": "בצל *"}, ""),
        ({"stem": "בית בית"}, "בית ו|ב|בית ל|בית|ם ה|בית בְּ|בַיִת"),
        ({"stem": "בית בית", "prefix": "ל"}, "ל|בית|ם"),
        ({"form": "בְּבית בֵּית", "points": True}, "בְּ|בַיִת"),
        ({"form": "בְּבית בַּית", "points": True}, ""),
    ],
)
def test_what_a_pattern_finds(space, query, expected):
    add_gold(space)
    assert found(space, **query) == expected


def test_a_phrase_may_have_punctuation_and_stays_within_a_documents_corpus(space):
    document = add(space, "אם כן, בית־ספר. אם לא אם")
    add(space, "כן 1990 עוד 90", "other")
    assert [line.span for line in lines(space, form="אם כן")] == [(0, 2)]
    assert [found(space, form=each) for each in ("כן, בית", "בית־ס*", "*90")] == ["כן", "בית", "1990 90"]
    assert [(entry.text, entry.tokens) for entry in listed(space, "forms", form="אם *")] == [("אם", 2)]
    edits.edit(space, "exclude", document, spans_of(space, document, "כן"))
    assert found(space, form="אם כן") == ""


def test_a_phrase_runs_across_a_maqaf(space):
    add(space, "עַל־פְּנֵי כָל־הָאָרֶץ. על פני המים. על, פני. עד־")
    assert found(space, form="על פני") == "עַל על"
    assert [found(space, form=each) for each in ("על־פני", "על * כל הארץ", "עד *")] == ["עַל", "עַל", ""]


@pytest.mark.parametrize("query", [{"form": "א " * 11}, {"stem": "בֵּ*", "points": True}])
def test_what_cannot_be_searched_is_refused(space, query):
    with pytest.raises(UserError):
        found(space, **query)


def test_a_typo_is_found_by_its_correct_form_too(space):
    document = add_gold(space, "גרנו ב|בתי גדול")
    span = spans_of(space, document, "בבתי")
    decisions.remark(space, "typo", document, span, "בביט")
    action = decisions.remark(space, "typo", document, span, "בבית")
    for query in ({"form": "בבית"}, {"form": "בבתי"}, {"stem": "בית"}, {"form": "*ית גדול"}):
        assert found(space, **query) == "ב|בתי"
    assert found(space, form="גרנו בבית") == "גרנו"
    for query in ({"form": "בביט"}, {"stem": "בבית"}, {"form": "בבית", "status": "machine"}):
        assert found(space, **query) == ""
    undo.undo(space, action)
    assert (found(space, form="בבית"), found(space, form="בביט")) == ("", "ב|בתי")
    decisions.remark(space, "typo", document, span, "")
    assert found(space, form="בביט") == ""
