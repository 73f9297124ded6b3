"""Which line breaks end a paragraph, and which only wrap one.

Wrapping leaves two signs that verse, lists and protocols lack: each line stops where the next word would
not fit, and punctuation is no likelier at the end of a line than after any other word.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, pairwise

from duckseg.text.forms import GERESH, GERSHAYIM, POINTS

# In characters. Most verse is narrower than _WIDE, so a narrower text must fit its width exactly.
_NARROWEST, _WIDE, _WIDEST = 25, 50, 200
_A_WORD = 6
# As shares of the width. Lines copied from a page in a proportional font differ this much.
_FULL, _OVERLONG = 0.85, 1.2
# As shares of the long lines: those that end in mid-sentence, and of these the full ones.
_LEAST_UNFINISHED, _LEAST_FULL = 0.4, 0.9
_FEWEST_LINES = 4
"""Fewer lines than these can be of about one length by chance."""
_FEWEST_AT_MARGIN, _SHARPNESS = 8, 12

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n|[\f\u2029]")
_CLOSERS = f"{GERESH}{GERSHAYIM})]»\u200e\u200f\u202c"
_STOPS = tuple(".;:!?…\u05c3")
_PAUSE = re.compile(f"[{''.join(_STOPS)},–—][{re.escape(_CLOSERS)}]{{0,4}}(?!\\S)")
_ITEM = re.compile(r"\s*+(?:[-–—*]|\(?(?:\d[\d.]{0,5}|\w)[.)]|\(\w\w\))\s")
_INDENT_OR_SPEAKER = re.compile(r"\s|[^.,:]{1,40}:")
_NEVER_WRAPPED = re.compile(r"\s*+[•▪◦#|]|\s*+\S[^\t]*+\t")
_POINT = re.compile(f"[{POINTS}]")


def paragraph_ends(text: str, wrapped: bool = False) -> list[int]:
    """The offset after each line break that ends a paragraph. In a `wrapped` text only blank lines do."""
    if wrapped:
        return [match.end() for match in _BLANK_LINE.finditer(text)]
    lines = text.splitlines(keepends=True)
    ends = list(accumulate(map(len, lines)))
    if len(lines) > 1 and (wraps := _wraps(lines) or set(_wraps_in_passages(lines))):
        return [end for number, end in enumerate(ends) if number not in wraps]
    return ends


def _wraps_in_passages(lines: list[str]) -> Iterator[int]:
    """For a text of which only some passages between blank lines are wrapped."""
    blanks = list(compress(range(len(lines)), map(str.isspace, lines)))
    for above, below in pairwise([-1, *blanks, len(lines)] if blanks else []):
        if below - above > _FEWEST_LINES:
            yield from (above + 1 + number for number in _wraps(lines[above + 1 : below], _WIDE))


def _wraps(lines: list[str], narrowest: int = _NARROWEST) -> set[int]:
    """The numbers of the lines that run on into the next; none unless the lines as a whole are wrapped."""
    if _all_but(len(lines) // 5, map(len, lines)) > _WIDEST:
        return set()
    lines = [line.rstrip(" \t\r\n") for line in lines]
    wraps = _at_sharp_margin(lines) or _in_filled_lines(lines, narrowest)
    if not wraps and _width(lines) >= _WIDE and _POINT.search("".join(lines[:20])):
        # Some programs count points in a line's length, and some do not.
        wraps = _in_filled_lines([_POINT.sub("", line) for line in lines], _WIDE)
    return {number for number in wraps if not _opens_item(lines[number], lines[number + 1])}


def _all_but(count: int, lengths: Iterable[int]) -> int:
    """The greatest length, but for so many."""
    return sorted(lengths)[-1 - count]


def _width(lines: list[str]) -> int:
    """A few lines may be longer: an address, say, cannot be wrapped."""
    return _all_but(len(lines) // 20, map(len, lines))


def _at_sharp_margin(lines: list[str]) -> set[int]:
    """Many lines that stop just short of one width, and next to none just past it, prove wrapping.

    Then a line that falls short runs on too: a converter counts markup that it later removes.
    """
    unfinished = _unfinished(lines, _long(lines, _WIDE))
    lengths = sorted(len(lines[number]) for number in unfinished)

    def up_to(width: int) -> int:
        """How many stop within a word of the width."""
        return bisect_right(lengths, width) - bisect_right(lengths, width - _A_WORD)

    sharp = [width for width in set(lengths) if up_to(width) > _SHARPNESS * up_to(width + _A_WORD)]
    width = max(sharp, key=up_to, default=0)
    if width < _WIDE or up_to(width) < max(_FEWEST_AT_MARGIN, len(lengths) / 4):
        return set()
    full = _full(lines, _long(lines, width), _FULL * width, width)
    if not _is_prose(lines, full):
        return set()
    return full | {
        number
        for number in unfinished
        if number - 1 in full or number + 1 in full or _is_paragraph_of_two(lines, number)
    }


def _is_paragraph_of_two(lines: list[str], first: int) -> bool:
    around = lines[max(0, first - 1) : first] + lines[first + 2 : first + 3]
    return not any(around) and _stops(lines[first + 1])


def _in_filled_lines(lines: list[str], narrowest: int) -> set[int]:
    """For a short text, or one copied from a page: nearly every line that ends in mid-sentence is full."""
    width = _width(lines)
    long = _long(lines, width) if width >= narrowest else []
    unfinished = _unfinished(lines, long)
    if len(long) < 2 or len(unfinished) < _LEAST_UNFINISHED * len(long):
        return set()
    may_vary = len(unfinished) >= _FEWEST_LINES and _is_wide(lines, unfinished)
    full = _full(lines, long, _FULL * width if may_vary else width, width)
    is_filled = len(full) > 1 and len(full.intersection(unfinished)) >= _LEAST_FULL * len(unfinished)
    return full if is_filled and _is_prose(lines, full) else set()


def _long(lines: list[str], width: int) -> list[int]:
    """The lines of more than half the width that have another right below them."""
    return [number for number, (line, below) in enumerate(pairwise(lines)) if below and 2 * len(line) > width]


def _unfinished(lines: list[str], numbers: list[int]) -> list[int]:
    return [number for number in numbers if not _stops(lines[number])]


def _full(lines: list[str], numbers: list[int], least: float, width: int) -> set[int]:
    """The lines that the next word would take past `least` characters, or past the width after a stop."""

    def is_full(line: str, below: str) -> bool:
        with_next_word = len(line) + 1 + len(below.lstrip().partition(" ")[0])
        return len(line) <= _OVERLONG * width and with_next_word > (width if _stops(line) else least)

    return {number for number in numbers if is_full(lines[number], lines[number + 1])}


def _stops(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith(_STOPS)


def _is_wide(lines: list[str], numbers: Iterable[int]) -> bool:
    return len(_POINT.sub("", max((lines[number] for number in numbers), key=len, default=""))) >= _WIDE


def _is_prose(lines: list[str], full: set[int]) -> bool:
    """Whether sentences take no notice of the ends of these lines."""
    text = "\n".join(lines[number] for number in full)
    at_ends = sum(bool(_PAUSE.search(lines[number][-2:])) for number in full)
    inside = len(_PAUSE.findall(text)) - at_ends
    by_chance = len(full) * inside / max(1, text.count(" "))
    last_lines = [lines[n + 1] for n in full if n + 1 not in full and not _stops(lines[n])]
    finished = sum(map(_stops, last_lines))
    is_wide = _is_wide(lines, full)
    if not is_wide and not inside:
        return False
    is_excerpt = is_wide and len(full) >= 5 * len(last_lines) and ". " in text  # It may stop anywhere.
    is_punctuated = 2 * finished >= len(last_lines) or is_excerpt
    margin = 3 * by_chance**0.5 + 1 if is_wide else by_chance**0.5  # Standard deviations of a Poisson count.
    return is_punctuated and at_ends <= 1.5 * by_chance + margin


def _opens_item(line: str, following: str) -> bool:
    if _NEVER_WRAPPED.match(following) or line[-1] in "\f\u2029":
        return True
    if _ITEM.match(following):
        return _stops(line) or bool(_ITEM.match(line))
    return _stops(line) and bool(_INDENT_OR_SPEAKER.match(following))
