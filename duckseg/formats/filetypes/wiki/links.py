"""Partial labels from wiki-links: ב[[ירושלים]] shows a prefix, and a bare link shows that there is none.

Until the text is final, a link's place in it is marked by a character that Unicode keeps for such use.
"""

import re
from bisect import bisect_right

from duckseg.candidates.affixes import affixes_for
from duckseg.text.document import Span
from duckseg.text.forms import form_of, has_hebrew
from duckseg.text.tokenizer import tokenize

_TITLE = "\uffff"
_OTHER_WORDS = "\ufffe"
"""Starts a link whose words are not its title's, and so may have prefixes of their own."""
_MARK = re.compile(f"[{_TITLE}{_OTHER_WORDS}]")
_LAST_PREFIXES = tuple("בלכמה")


def unmarked(text: str) -> str:
    return _MARK.sub("", text)


def marked_link(title: str, label: str) -> str:
    """What the link shows, with a mark where its first word ends in the title's: [[ירושלים|בירושלים]]."""
    if not label:
        return _TITLE + title
    first, shown = (re.split(r"[\s_#,]", text.strip(), maxsplit=1)[0] for text in (title, label))
    # A preposition swallows the title's article: [[הכנסת|בכנסת]].
    for word in (first, first.removeprefix("ה")):
        if len(word) > 1 and shown.endswith(word):
            offset = label.index(shown) + len(shown) - len(word)
            return label[:offset] + _TITLE + label[offset:]
    return _OTHER_WORDS + label


def text_and_labels(marked: str) -> tuple[str, dict[Span, int]]:
    """A label for each Hebrew token in which a title starts, after nothing or after possible prefixes."""
    text = unmarked(marked)
    tokens = tokenize(text)
    starts, spans = tokens.starts.tolist(), tokens.spans()
    prefixes = {"".join(sequence) for sequence in affixes_for().sequences}
    labels: dict[Span, int] = {}
    for count, mark in enumerate(_MARK.finditer(marked) if spans else ()):
        offset = mark.start() - count
        start, end = spans[bisect_right(starts, offset) - 1]
        if not (start <= offset < end and has_hebrew(text[start:end])):
            continue
        glued = form_of(text[start:offset])
        if glued in prefixes and (mark[0] == _TITLE or glued.endswith(_LAST_PREFIXES)):
            labels.setdefault((start, end), offset - start)
    return text, labels
