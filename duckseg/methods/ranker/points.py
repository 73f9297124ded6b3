"""What vowel points say about a cut. No gold has points, so these are rules of the grammar.

A letter without a vowel says nothing, which keeps partly pointed text safe.
"""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from duckseg.candidates.affixes import Candidate
from duckseg.text.forms import OPENING, letter_offsets

has_points = re.compile("[\u05b0-\u05bc\u05c1\u05c2\u05c7\ufb1d-\ufb4e]").search

_AGAINST, _HINT, _FOR = -13.0, 2.0, 4.0
"""Policy, in log odds, since no gold has points to fit them on.

Points are sometimes wrong, and names break every rule, so none is final.
"""
# Shva is ":", the reduced vowels are "E", "A" and "O", tsere is "é" and qamats is "á".
_VOWELS = dict(
    zip(
        "\u05b0\u05b1\u05b2\u05b3\u05b4\u05b5\u05b6\u05b7\u05b8\u05b9\u05ba\u05bb\u05c7",
        ":EAOiéeaáoouá",
        strict=True,
    )
)
_DAGESH, _SIN_DOT = "\u05bc", "\u05c2"
_GUTTURALS = "אהחער"


class _Letter(NamedTuple):
    name: str
    vowel: str
    has_dagesh: bool
    is_sin: bool

    @property
    def is_long_vowel(self) -> bool:
        """וֹ or וּ."""
        return self.name == "ו" and (self.vowel == "o" or (self.has_dagesh and not self.vowel))

    @property
    def may_be_doubled(self) -> bool:
        """It has a dagesh, or cannot take one, or is one of those that drop it over a shva."""
        return (
            self.has_dagesh
            or not self.vowel
            or self.name in _GUTTURALS
            or (self.vowel == ":" and self.name in "ימלנוצ")
        )


def evidence(word: str, candidates: list[Candidate]) -> list[float]:
    """What the points of the word add to each candidate's log-probability."""
    letters = [_letter(word[start:end]) for start, end in pairwise([*letter_offsets(word), len(word)])]
    return [
        sum(_as_prefix(*letters[at : at + 2]) for at in range(len("".join(prefixes))))
        + (_as_suffix(suffix, *letters[-len(suffix) - 1 :]) if suffix else 0.0)
        for prefixes, _, suffix in candidates
    ]


def _letter(text: str) -> _Letter:
    name, *marks = list(unicodedata.normalize("NFD", text.lstrip(OPENING)))
    vowel = next((_VOWELS[mark] for mark in marks if mark in _VOWELS), "")
    return _Letter(name, vowel, _DAGESH in marks, _SIN_DOT in marks)


def _as_prefix(letter: _Letter, after: _Letter) -> float:
    name, vowel = letter.name, letter.vowel
    if name == "ו" and (vowel == ":" or (letter.has_dagesh and not vowel)):
        return _FOR
    if letter.is_sin or (not vowel and after.is_long_vowel):
        return _AGAINST
    if vowel and not _fits(name, vowel, after):
        return _AGAINST
    if (name, after.name) == ("ש", "ל"):
        return 0.0  # שֶׁלּוֹ is pointed like a prefix, and is none.
    if after.has_dagesh and (name, vowel) in (("ש", "e"), ("ה", "a")):
        return _FOR
    # Stems begin like this too (בְּרִית, מִלָּה), but far less often than prefixes do.
    return _HINT if vowel and (after.has_dagesh or (vowel == ":" and name in "בכ")) else 0.0


def _fits(prefix: str, vowel: str, after: _Letter) -> bool:
    is_guttural = after.name in _GUTTURALS
    is_article = {
        "a": after.may_be_doubled,
        "á": is_guttural or not after.vowel,
        "e": after.name in "החע",
    }.get(vowel, False)
    match prefix:
        case "ה":
            return is_article
        case "ש":
            return vowel == "e" and after.may_be_doubled
        case "מ":
            is_doubled = after.has_dagesh or not after.vowel or after.name in "חה"
            return (vowel == "i" and is_doubled) or (vowel == "é" and is_guttural)
        case "ו" if vowel == "a":
            return after.has_dagesh or after.vowel in ("A", ":", "")
        case "ו" | "ב" | "כ" | "ל":
            # Besides a shva, they take the vowel of a swallowed article, or one that suits what follows.
            return is_article or {
                ":": True,
                "i": after.vowel in (":", ""),
                "é": after.name == "א",
                "e": after.vowel == "E" or after.name == "א",
                "á": prefix in "ול" or after.name in "זכנ",
            }.get(vowel, False)
    return True


def _as_suffix(suffix: str, before: _Letter, *own: _Letter) -> float:
    last = own[-1]
    is_shuruk = last.is_long_vowel and not last.vowel
    match suffix:
        case "ה":
            is_for = (last.has_dagesh and not last.vowel) or last.vowel == "á"
            is_against = not is_for and bool(before.vowel)
        case "ו":
            is_for, is_against = False, is_shuruk and before.name != "ה" and not before.has_dagesh
        case "ך":
            is_for, is_against = last.vowel == "á", last.vowel != "á" and before.vowel in ("e", "a", "o")
        case "י":
            is_for, is_against = False, before.vowel == "é"
        case "ם" | "ן":
            is_for, is_against = False, before.is_long_vowel or before.vowel not in ("á", "")
        case "נו" | "הו":
            is_for, is_against = False, last.vowel == "o" or before.vowel == ":"
        case "הם" | "הן" | "כם" | "כן":
            is_for, is_against = False, own[0].vowel not in ("e", "")
        case _:
            return 0.0
    # These rule out the plural endings וּ and ־ֵי, but not a name such as קַסְטְרוֹ, an adjective, or שָׁמַרְתִּי.
    is_hinted = (suffix, last.vowel) == ("ו", "o") or (
        (suffix, before.vowel) == ("י", "i") and before.name != "ת"
    )
    return _FOR * is_for + _AGAINST * is_against + _HINT * is_hinted
