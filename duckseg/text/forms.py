"""A form is a token's letters without points, direction marks or brackets, and with plain quotes."""

import re
import unicodedata
from bisect import bisect_left

from duckseg.text.document import Cuts

# Character classes, for use inside [...]. Letters include the ligatures and pointed presentation forms.
LETTERS = "\u05d0-\u05ea\u05ef-\u05f2\ufb1d\ufb1f-\ufb28\ufb2a-\ufb4f"
POINTS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\ufb1e"
INVISIBLE = "\u00ad\u034f\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
GERESH = "'\u05f3\u2019\u2018`\u00b4\u2032\u02bc"
GERSHAYIM = '"\u05f4\u201d\u201c\u2033'
# Brackets, pair by pair. Escape them for a character class.
OPENING, CLOSING = "[(<{\u27e8\u27e6\u2e22", "])>}\u27e9\u27e7\u2e23"

has_hebrew = re.compile(f"[{LETTERS}]").search
_is_special = re.compile(
    f"[{POINTS}{INVISIBLE}{GERESH[1:]}{GERSHAYIM[1:]}{re.escape(OPENING + CLOSING)}\ufb1d-\ufb4f]|''"
).search
# A bracket goes with the letter inside it, so a cut falls before an opening one and after a closing one.
_UNIT = re.compile(
    f"(?:[{re.escape(OPENING)}](?=[{LETTERS}]))?"
    f"([{GERESH}]{{2}}|[^{POINTS}{INVISIBLE}](?<![{LETTERS}{POINTS}{INVISIBLE}{GERESH}][{re.escape(CLOSING)}]))"
)


def _plain(unit: str) -> str:
    if len(unit) == 2 or unit in GERSHAYIM:
        return '"'
    if unit in GERESH:
        return "'"
    return unicodedata.normalize("NFKD", unit)[0] if "\ufb1d" <= unit <= "\ufb4e" else unit


def form_of(word: str) -> str:
    """The word as it is counted and looked up: no points, direction marks or brackets, and plain quotes."""
    if not _is_special(word):
        return word
    return "".join(map(_plain, _UNIT.findall(word))) or word


def letter_offsets(word: str) -> list[int]:
    """Where each character of the form starts in the word: the only places for a cut."""
    return [match.start() for match in _UNIT.finditer(word)] or [0]


def surface_cuts(word: str, cuts: Cuts) -> Cuts:
    """Cuts counted in the form's characters, as offsets in the word. Points stay with their letter."""
    if not cuts or not _is_special(word):
        return cuts
    offsets = letter_offsets(word)
    return tuple(offsets[cut] for cut in cuts)


def form_cuts(word: str, cuts: Cuts) -> Cuts:
    """The inverse of `surface_cuts`."""
    if not cuts or not _is_special(word):
        return cuts
    offsets = letter_offsets(word)
    return tuple(bisect_left(offsets, cut) for cut in cuts)
