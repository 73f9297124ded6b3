"""Splits text into tokens and sentences. Tokens are offsets, so the text is never altered.

Every repeat is possessive, atomic or bounded, which keeps the time linear on any input. A repeated group is
atomic and never possessive, since `re` matches those wrongly before Python 3.11.5.
"""

import re

import numpy as np

from duckseg.text.brackets import with_brackets_masked
from duckseg.text.document import Break, Document, Tokens
from duckseg.text.forms import GERESH, GERSHAYIM, INVISIBLE, LETTERS, POINTS
from duckseg.text.lines import paragraph_ends
from duckseg.util.arrays import Ints

_MARKS = f"{POINTS}{INVISIBLE}\u0300-\u036f\u064b-\u065f\u0670\u20e3\ufe00-\ufe0f"
_LETTER = f"[{LETTERS}][{_MARKS}]*+"
_RUN = f"[{LETTERS}][{LETTERS}{_MARKS}]*+"
_WORD_END = f"(?![{LETTERS}])"
_PREFIX = "(?=[א-ת])" + "".join(f"(?:{letters}[{_MARKS}]*+)?" for letters in ("ו", "כ?ש", "[בלכמ]", "כ", "ה"))
_UNSEEN = f"[{INVISIBLE}]*+"
_QUOTE = f"(?:[{GERSHAYIM}]|[{GERESH}]{{2}}){_UNSEEN}"

_OTHER = f"(?:[^\\W{LETTERS}]++[{_MARKS}]*+)"
_JOINER = r"(?<=\d)[.,:/](?=\d)|(?<=[^\W\d]|[\u0300-\u036f])[-.'’&@](?=[A-Za-z\d])|(?<=\d)[.@](?=[a-z])"
_FOREIGN = f"(?>{_OTHER}+(?:(?:{_JOINER})(?>{_OTHER}+))*)"
_ACRONYM_END = f"{_QUOTE}{_LETTER}(?:[יותהםןנ][{_MARKS}]*+){{0,5}}{_WORD_END}"
_HEBREW = f"{_RUN}(?>(?:[{GERESH}](?![{GERESH}])[{_MARKS}]*+(?:{_RUN})?|{_ACRONYM_END})*)"
_SIGN = f"[^\\s{INVISIBLE}][{_MARKS}\U0001f3fb-\U0001f3ff]*+"
_KINDS = (
    # Most tokens are of these two kinds, so it pays to try them first.
    f"[א-ת][א-ת{POINTS}]*+(?=[ ,\n\r:;?!)\u05be-]|\\.\\s)",
    "[,.:;?](?=[ \n\r])",
    f"{_PREFIX}(?={_QUOTE}(?![כמ]ים){_LETTER}[{GERESH}]?{_UNSEEN}[{LETTERS}])",  # ב"בית is no acronym.
    f"(?:{_PREFIX}|{_LETTER})(?![{GERESH}]){_FOREIGN}",
    f"[ובלכמשה]?[א-ת](?>(?:\\.{_UNSEEN}[א-ת]{_WORD_END})+)\\.?",  # ד.ר.
    _HEBREW,
    r'(?:https?://|www\.)[^\s<>"]*[^\s<>".,;:!?)\]]',
    r"(?>(?:[A-Za-z]\.){2,})(?!\w)",
    f"\\d++[א-ת](?![\\w{_MARKS}{GERESH}{GERSHAYIM}])",  # Section 7א.
    _FOREIGN,
    f"(?:\\.{{2,}}+|[{GERESH}]{{2}}|[\U0001f1e6-\U0001f1ff]{{2}})[{_MARKS}]*+",
    f"{_SIGN}(?>(?:(?<=\u200d)(?!\\w){_SIGN})*)",
)
_TOKEN = re.compile(f"((?=\\S)(?:{'|'.join(_KINDS)}))")
_is_one_token = re.compile(r"[א-ת]++|\d++|[A-Za-z]++|.").fullmatch

_LONE_GERESH = re.compile(f"[{GERESH}](?<![{GERESH}]{{2}})(?![{GERESH}])")
_before_opening = re.compile(
    f"(?<![\\w{POINTS}{INVISIBLE}{GERESH}{GERSHAYIM}]){_UNSEEN}(?:{_PREFIX})?\\Z"
).search
_opens = re.compile(f"{_UNSEEN}(?!ת[א-ת]{{1,2}}{_QUOTE})\\w[{_MARKS}]*+\\w").match  # Not ה'תשע"ד.
_continues = re.compile(f"{_UNSEEN}\\w").match
_TAKES_GERESH = "גזצץ"
_LONGEST_QUOTATION = 300

_CLOSERS = f"(?>(?:[{GERSHAYIM}{GERESH}{INVISIBLE})\\]»]|\\[\\d{{1,3}}\\])*)"
_SECTION_MARK = r"[ \xa0]?(?:[{(\[][פס][})\]]|[פס\u05c6](?!\S))"
_SENTENCE_END = re.compile(
    f"[.!?\u05c3](?:(?<=\u05c3){_CLOSERS}(?:{_SECTION_MARK})?(?![.!?\u05c3])|(?<![.!?(].)[.!?]*+{_CLOSERS}\\s)"
)
_ABBREVIATIONS = r"[ובלמשה]?(?:פרופ|עמ)|Dr|Mrs?|Prof|St|vs|pp|e\.g|i\.e|et al"
_NOT_AN_END = re.compile(
    f"(?:^[\\s{INVISIBLE}]*\\d{{1,3}}(?:\\.\\d{{1,2}}){{0,2}}"
    f"|(?<![\\w{POINTS}{GERSHAYIM}{GERESH}])(?:{_LETTER}|[A-Z]|{_ABBREVIATIONS}))\\.\\Z",
    re.MULTILINE,
)


def tokenize(text: str, wrapped: bool = False) -> Tokens:
    """The text's tokens and sentence breaks. `wrapped` is as in `Document`."""
    starts, ends = _spans(text)
    breaks = np.zeros(len(starts) + 1, np.int8)
    sentence_ends = [
        match.end()
        for match in _SENTENCE_END.finditer(text)
        if not _NOT_AN_END.search(text, max(0, match.start() - 10), match.start() + 1)
    ]
    breaks[np.searchsorted(starts, sentence_ends)] = Break.SENTENCE
    breaks[np.searchsorted(starts, [0, *paragraph_ends(text, wrapped)])] = Break.PARAGRAPH
    return Tokens(starts, ends, breaks[:-1])


def tokens_of(document: Document) -> Tokens:
    """The tokens to score: ours, or the file's own with those that we would split GLUED from parts.

    A token with gold stays whole, since its cuts are known.
    """
    if document.tokens is None:
        return tokenize(document.text, document.wrapped)
    rows: list[tuple[int, int, int]] = []
    for (start, end), before in zip(document.tokens.spans(), document.tokens.breaks.tolist(), strict=True):
        if _is_one_token(document.text, start, end) or (start, end) in document.gold:
            rows.append((start, end, before))
            continue
        bounds = [start, *(start + _spans(document.text[start:end])[0][1:]).tolist()]
        breaks = [before, *[Break.GLUED] * (len(bounds) - 1)]
        rows += zip(bounds, [*bounds[1:], end], breaks, strict=True)
    return Tokens.of(rows)


def _spans(text: str) -> tuple[Ints, Ints]:
    gaps_and_tokens = _TOKEN.split(_without_single_quotes(with_brackets_masked(text)))
    bounds = np.fromiter(map(len, gaps_and_tokens), np.int32, len(gaps_and_tokens)).cumsum(dtype=np.int32)
    return bounds[:-1:2].copy(), bounds[1::2].copy()


def _without_single_quotes(text: str) -> str:
    """Masks each pair of single quotation marks, so that neither is taken for a word's geresh."""
    marks: list[int] = []
    opening = None
    for match in _LONE_GERESH.finditer(text):
        at = match.start()
        if _opens(text, at + 1) and _before_opening(text, max(0, at - 8), at):
            opening = at
        elif opening is not None and not _continues(text, at + 1):
            if at - opening <= _LONGEST_QUOTATION and "\n" not in text[opening:at]:
                # In 'הסנדוויץ' שלי' the first mark only seemed to close.
                if marks[-2:-1] == [opening]:
                    del marks[-2:]
                marks += [opening, at]
            if text[at - 1] not in _TAKES_GERESH:
                opening = None
    return "‹".join(text[a + 1 : b] for a, b in zip([-1, *marks], [*marks, len(text)], strict=True))
