import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckseg.text import changes
from duckseg.text.tokenizer import tokenize


def found(old, new):
    """The old text with each token that has no match in brackets, and the matches."""
    before, after = tokenize(old), tokenize(new)
    words = before.words(old)
    to = changes.unchanged(words, after.words(new), before.sentences(), after.sentences()).tolist()
    return " ".join(word if at >= 0 else f"[{word}]" for word, at in zip(words, to, strict=True)), to


def test_an_inserted_sentence_that_begins_like_the_next_takes_none_of_its_tokens():
    first, last = "ישבנו שם כל היום.", "בצל העץ היה קריר מאוד."
    assert found(f"{first} {last}", f"{first} בצל ירוק טוב למרק. {last}")[1] == [*range(5), *range(10, 16)]


def test_a_moved_sentence_is_followed():
    first, last = "ישבנו שם כל היום.", "בצל העץ היה קריר מאוד."
    assert found(f"{first} {last}", f"{last} {first}")[1] == [*range(6, 11), *range(6)]


def test_of_a_doubled_word_neither_is_known_to_be_the_one_that_stayed():
    assert found("ראיתי שם את את הבית הגדול", "ראיתי שם את הבית הגדול")[0] == "ראיתי שם [את] [את] הבית הגדול"


def test_a_word_that_recurs_by_chance_in_a_rewritten_passage_is_not_matched():
    old = "פתיחה קצרה. ישבנו כולנו שעות רבות בצל העץ הגדול שליד הבית. סוף דבר"
    new = "פתיחה קצרה. אמא קצצה אתמול בבוקר בצל ירוק וחריף לתוך המרק. סוף דבר"
    assert "[בצל]" in found(old, new)[0]


def test_a_lone_word_at_the_edge_of_a_rewritten_passage_is_not_matched():
    old = "ישבנו שם כל היום ונחנו לנו בצל העץ הגדול שליד הבית הישן"
    new = "ישבנו שם כל היום וקצצנו שם בצל ירוק וחריף לתוך המרק החם"
    assert "היום [ונחנו] [לנו] [בצל]" in found(old, new)[0]


def test_a_word_between_two_mended_words_is_matched():
    old = "ישבנו שם כל היוס בצל העז הגדול שליד הבית"
    assert "[היוס] בצל [העז]" in found(old, "ישבנו שם כל היום בצל העץ הגדול שליד הבית")[0]


def test_a_dropped_passage_that_ends_like_the_text_before_it_leaves_those_words_in_doubt():
    old = "כל הקיץ ישבנו בצל העץ הגדול ואחר כך נחנו בצל העץ הקטן שליד הבית"
    assert found(old, "כל הקיץ ישבנו בצל העץ הקטן שליד הבית")[1] == [0, 1, 2, *[-1] * 8, 5, 6, 7]


def test_a_passage_that_was_edited_to_look_like_another_does_not_take_its_tokens():
    text = "פתיחה קצרה כאן ביום {} עד הערב ואחר כך בלילה {} כל הזמן סוף דבר"
    old = text.format("ישבנו כולנו שם בצל אותו העץ הגדול", "ישבנו כולנו שם בצל העץ הגדול")
    new = text.format("ישבנו כולנו שם בצל העץ הגדול", "ישבנו כולנו בצל הגדול")
    truth = [*range(8), -1, *range(8, 17), -1, 17, -1, *range(18, 23)]
    to = found(old, new)[1]
    assert all(at in (right, -1) for at, right in zip(to, truth, strict=True))
    assert (to[:3], to[-4:]) == (truth[:3], truth[-4:])


@pytest.mark.parametrize(("every", "matched"), [(50, 392), (2, 0)])
def test_a_repetitive_text_beyond_one_table_is_matched_unless_much_has_changed(monkeypatch, every, matched):
    monkeypatch.setattr(changes, "_MOST_CELLS", 100)
    monkeypatch.setattr(changes, "_MOST_EDITS", 20)
    old = [f"w{index % 7}" for index in range(400)]
    new = [word if index % every != 1 else "other" for index, word in enumerate(old)]
    to = changes.unchanged(old, new).tolist()
    assert all(at in (index, -1) for index, at in enumerate(to))
    assert sum(at >= 0 for at in to) == matched


@given(*[st.lists(st.sampled_from(["אב", "גד", "הו", "."]), min_size=1, max_size=40)] * 2)
def test_matches_are_equal_tokens_and_no_two_share_one(old, new):
    pairs = [(index, at) for index, at in enumerate(changes.unchanged(old, new).tolist()) if at >= 0]
    assert all(old[index] == new[at] for index, at in pairs)
    assert len({at for _, at in pairs}) == len(pairs)
    assert changes.unchanged(old, old).tolist() == list(range(len(old)))
