"""Hebrew stored as it is drawn, left to right, put back into reading order.

Libraries implement the bidirectional algorithm forwards only; this is its inverse for ordinary lines.
"""

import re

from duckseg.text.forms import LETTERS, POINTS
from duckseg.util.final_letters import FINALS

_LATIN = "A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ"
_RIGHT_TO_LEFT = f"{LETTERS}{POINTS}\u05be\u05f3\u05f4\u0600-\u06ff"
_NUMBER = r"[#$€£₪]?\d++(?>(?:[.,:/+-]\d++)*)[%°]?"
_SIDES = r"()\[\]{}"
_BETWEEN = f"[^{_RIGHT_TO_LEFT}{_LATIN}\\d{_SIDES}]*+"
_BRACKETED = f"[{_SIDES}][{_LATIN}\\d][^{_RIGHT_TO_LEFT}{_SIDES}]*+[{_SIDES}]"
_LEFT_TO_RIGHT_RUN = (
    f"(?:\\d++[-./]?)?[{_LATIN}](?>(?:{_BETWEEN}(?:[{_LATIN}\\d]++|{_BRACKETED}))*)%?|{_NUMBER}"
)
_RIGHT_TO_LEFT_RUN = re.compile(f"[{_RIGHT_TO_LEFT}](?>(?:[^{_RIGHT_TO_LEFT}{_LATIN}]*+[{_RIGHT_TO_LEFT}])*)")
_MEASURE = (
    "(?:[kMGTcmµμn]?(?:m[23²³]?|g|Hz|Pa|Wh|eV|bps)|[kMGTmµμ](?:s|[lL]|W|V|Ah?|N|J|B)|dB|ppm|rpm|psi|kcal)"
    "(?:/[A-Za-z]{1,3}[23²³]?)?"
)
# Hebrew puts "10 GPa" on the page just as it would "GPa 10", and only the word tells it from "Windows 10".
_MEASURE_FIRST = re.compile(f"({_MEASURE}) ({_NUMBER})")
_QUANTITY = f"{_NUMBER} {_MEASURE}(?![{_LATIN}\\d]| [{_LATIN}\\d])"
_RUN = re.compile(f"{_QUANTITY}|{_LEFT_TO_RIGHT_RUN}|.[{POINTS}\u034f]*+", re.DOTALL)
_PAIRS = {bracket: pair for pair in ("()", "[]", "{}") for bracket in pair}
_BRACKETS = re.compile(f"[{_SIDES}]+")
_FINAL_FIRST = re.compile(rf"(?<!\w)[{FINALS}][א-ת]{{2}}")
_FINAL_LAST = re.compile(rf"[א-ת]{{2}}[{FINALS}](?!\w)")
_SAMPLE = 5_000

latin_letters = re.compile(f"[{_LATIN}]").findall
hebrew_letters = re.compile(f"[{LETTERS}]").findall


def is_visual(text: str) -> bool:
    """Whether final letters begin the words instead of ending them."""
    if not _FINAL_FIRST.search(text, 0, _SAMPLE // 10):
        return False
    return len(_FINAL_FIRST.findall(text, 0, _SAMPLE)) > 2 + 4 * len(_FINAL_LAST.findall(text, 0, _SAMPLE))


def logical(line: str, right_to_left: bool = True) -> str:
    """The line's characters, given from left to right with points after their letter, in reading order."""
    if right_to_left:
        return "".join(map(_number_first, reversed(_RUN.findall(line))))
    return _RIGHT_TO_LEFT_RUN.sub(lambda run: logical(run[0]), line)


def _number_first(run: str) -> str:
    match = _MEASURE_FIRST.fullmatch(run)
    return f"{match[2]} {match[1]}" if match else run


def with_brackets_righted(text: str) -> str:
    """Files disagree on whether `(` is a shape or a meaning, so each bracket's place decides its side."""
    unclosed = dict.fromkeys(_PAIRS.values(), 0)

    def righted(run: re.Match[str]) -> str:
        before, after = text[run.start() - 1 : run.start()], text[run.end() : run.end() + 1]
        free_before, free_after = not before.strip(), not after.strip() or after in ".,;:!?"
        brackets = []
        for pair in map(_PAIRS.__getitem__, run[0]):
            closes = free_after if free_before != free_after else unclosed[pair] > 0
            unclosed[pair] = max(0, unclosed[pair] + (-1 if closes else 1))
            brackets.append(pair[closes])
        return "".join(brackets)

    return _BRACKETS.sub(righted, text)
