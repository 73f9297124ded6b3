from tests.support.store import add
from webapp.corpus.text.copies import open_copy


def test_a_words_context_has_line_breaks_only_between_paragraphs(space):
    text = "טיול\r\nיצאנו בבוקר אל ההר, והלכנו בשביל\r\nהעולה בין העצים עד שהגענו אל\r\nהמעיין."
    copy = open_copy(space, add(space, text))
    assert copy.around(8, 8) == (
        "טיול\r\nיצאנו בבוקר אל ההר, והלכנו בשביל ",
        " בין העצים עד שהגענו אל המעיין.",
    )
