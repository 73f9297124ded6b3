from hypothesis import given, settings
from hypothesis import strategies as st

from duckseg.text.document import Document, cuts_of, pieces_of
from duckseg.text.forms import form_of
from duckseg.text.projection import likeness, project

PIECES = st.lists(st.text("אבהכלמש", min_size=1, max_size=3), min_size=1, max_size=3)


def laid_out(words, gap=" "):
    """A document of words that are given as pieces."""
    cuts, start = {}, 0
    for pieces in words:
        cuts[start, start + len("".join(pieces))] = cuts_of(pieces)
        start += len("".join(pieces)) + len(gap)
    return Document("a", gap.join(map("".join, words)), own_cuts=cuts)


def projected(source, ours):
    found = project(source, ours.text, list(ours.own_cuts))
    return [
        list(map(form_of, pieces_of(ours.text[slice(*span)], found[span]))) if span in found else None
        for span in ours.own_cuts
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(PIECES, min_size=1, max_size=8), st.sampled_from([" ", "\n", " , ", "-"]), st.booleans())
def test_cuts_arrive_whatever_the_spacing_points_and_tokens(words, gap, is_split):
    ours = laid_out([["".join(f"{letter}\u05b8" for letter in "".join(pieces))] for pieces in words], gap)
    theirs = laid_out([[piece] for pieces in words for piece in pieces] if is_split else words)
    assert projected(theirs, ours) == words


def test_a_word_that_the_file_spells_otherwise_or_does_not_cut_gets_no_cuts():
    ours = laid_out([[word] for word in ["בבית", "גדול", "לעיר", "ב[חצר]", "ספר", "נעלם", "הכד"]])
    theirs = laid_out([["וב", "בית"], ["גדל"], ["ל", "עיר"], ["ב", "חצר"], ["ספרו"], ["ה", "כד"]])
    theirs.own_cuts[10, 14] = None
    assert projected(theirs, ours) == [None, None, None, ["ב", "חצר"], None, None, ["ה", "כד"]]
    assert project(theirs, ours.text, [(15, 21)]) == {(15, 21): (1,)}


def test_likeness_is_nil_below_its_floor():
    assert [likeness("אבגד", other, 0.7) for other in ("אבגד", "אבגה", "אבהה", "")] == [1, 0.75, 0, 0]
