"""An editor's brackets inside a word, as in המקד[ש], told from those that stand between words."""

import re

from duckseg.text.forms import CLOSING, GERESH, GERSHAYIM, INVISIBLE, LETTERS, OPENING, POINTS
from duckseg.util.final_letters import FINALS

_PAIRS = {opening + closing for opening, closing in zip(OPENING, CLOSING, strict=True)}
_INSIDE = f"[{LETTERS}][{LETTERS}{POINTS}{INVISIBLE}{GERESH}{GERSHAYIM}\\s.,\u05be]{{0,200}}+"
_ANY_CLOSING = f"[{re.escape(CLOSING)}]"
_TOUCHING_PAIR = re.compile(
    f"[{re.escape(OPENING)}]"
    f"(?:(?<=[{LETTERS}{POINTS}].){_INSIDE}{_ANY_CLOSING}|{_INSIDE}{_ANY_CLOSING}(?=[{LETTERS}]))"
)
_NO_RESTORATION = re.compile(r"\[דרושה? |\{[פס]\}")  # Wikipedia's "citation needed"; the Bible's sections.
_is_inner_letter = re.compile(f"(?![{FINALS}])[{LETTERS}]").match
_is_letter = re.compile(f"[{LETTERS}]").match
_is_one_word = re.compile(r"[^\s.,\u05be]+").fullmatch
_is_prefix = re.compile("[והבלכמש]{1,2}").fullmatch
_POINT = re.compile(f"[{POINTS}]")
_LONGEST_POINTED_LETTER = 8
_AS_MARK, _AS_LETTER = "\u034f", "\u05ef"


def with_brackets_masked(text: str) -> str:
    """A text of the same length, in which each bracket that belongs to a word reads as part of it."""
    return _TOUCHING_PAIR.sub(_masked, text)


def _masked(match: re.Match[str]) -> str:
    text, (start, end) = match.string, match.span()
    opening, inside, closing = match[0][0], match[0][1:-1], match[0][-1]
    if opening + closing not in _PAIRS or _NO_RESTORATION.match(match[0]):
        return match[0]
    before = _POINT.sub("", text[max(0, start - _LONGEST_POINTED_LETTER) : start])[-1:]
    letters = _POINT.sub("", inside)
    joins_before = bool(_is_inner_letter(before))
    joins_after = bool(_is_inner_letter(letters[-1]) and _is_letter(text, end))
    if opening == "(" and not _is_spelling(before, letters, joins_before, joins_after):
        return match[0]
    if _is_one_word(inside) and (joins_before or (joins_after and not _is_letter(before))):
        return (_AS_MARK if joins_before else _AS_LETTER) + inside + _AS_MARK
    return (_AS_MARK if joins_before else opening) + inside + (_AS_MARK if joins_after else closing)


def _is_spelling(before: str, letters: str, joins_before: bool, joins_after: bool) -> bool:
    """Round brackets also hold references, as in 4יא(ב), and remarks whose space was forgotten."""
    if joins_before and joins_after:
        return len(letters) <= 2
    if joins_before:
        return letters in FINALS
    return before == " " and bool(_is_prefix(letters))
