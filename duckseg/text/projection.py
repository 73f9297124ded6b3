"""Lays one file's cuts on a text that has the same letters, or nearly, in other tokens, spacing or points."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from duckseg.text.document import Cuts, Document, Span
from duckseg.text.forms import OPENING, form_of
from duckseg.util.arrays import Ints, ranges
from duckseg.util.final_letters import fold_finals
from duckseg.util.hashing import code_points

_MOST_EDITS = 20_000
"""It keeps the time linear in the text's length."""
_NO_LETTERS = re.compile(r"[\W_]+")


class Letters(NamedTuple):
    """A text's letters and digits, in their plain shapes, and the offset of each."""

    plain: str
    offsets: Ints

    @classmethod
    def of(cls, text: str) -> "Letters":
        codes = code_points([text])[0]
        is_letter = np.zeros(int(codes.max(initial=0)) + 1, bool)
        letters = [letter for letter in set(text) if letter.isalnum()]
        is_letter[list(map(ord, letters))] = True
        shapes = {ord(letter): fold_finals(form_of(letter)) for letter in letters}
        return cls(_NO_LETTERS.sub("", text).translate(shapes), np.flatnonzero(is_letter[codes]))


def likeness(one: str, other: str, least: float) -> float:
    """The share of their letters that two texts have in common, or 0 if that is less than `least`."""
    longest = max(len(one), len(other))
    most = min(int((1 - least) * longest), _MOST_EDITS)
    edits = Levenshtein.distance(one, other, score_cutoff=most, score_hint=64)
    return 1 - edits / longest if longest and edits <= most else 0.0


def project(source: Document, text: str, spans: Sequence[Span]) -> dict[Span, Cuts]:
    """The file's cuts for each of the spans whose letters it has. An edge of its own tokens is a cut too."""
    ours, theirs = Letters.of(text), Letters.of(source.text)
    to = np.full(len(ours.plain) + 1, -2)
    for a, b, size in Levenshtein.opcodes(ours.plain, theirs.plain, score_hint=64).as_matching_blocks():
        to[a : a + size] = np.arange(b, b + size)
    is_cut, is_known = _cuts_by_letter(source, theirs)
    first, last = ours.offsets.searchsorted(np.array(spans, np.int64).reshape(-1, 2).T)
    follows = np.append(to[1:] == to[:-1] + 1, False)
    # A span's edge is the file's too, or lies in a stretch that both have: else the file has another word.
    fits = (is_cut[to[first]] | follows[first - 1]) & (is_cut[to[last - 1] + 1] | follows[last - 1])
    unknown, breaks = (np.append(0, np.cumsum(~each)) for each in (is_known[to] & (to >= 0), follows))
    fits &= (first < last) & (unknown[first] == unknown[last]) & (breaks[first] == breaks[last - 1])
    cut_letters = np.flatnonzero(is_cut[to] & (to >= 0))
    # An opening bracket goes with the letter inside it.
    cut_offsets = [at - (text[at - 1] in OPENING) for at in ours.offsets[cut_letters].tolist()]
    inner = cut_letters.searchsorted(first, "right").tolist(), cut_letters.searchsorted(last).tolist()
    return {
        span: tuple(offset - span[0] for offset in cut_offsets[start:end])
        for span, is_fit, start, end in zip(spans, fits.tolist(), *inner, strict=True)
        if is_fit
    }


def _cuts_by_letter(source: Document, letters: Letters) -> tuple[Ints, Ints]:
    """For each letter, whether a piece starts at it, and whether the file says how its token is cut."""
    known = {span: cuts for span, cuts in source.own_cuts.items() if cuts is not None}
    edges = [start + cut for (start, end), cuts in known.items() for cut in (0, *cuts, end - start)]
    is_cut, is_known = np.zeros((2, len(letters.plain) + 2), bool)
    is_cut[letters.offsets.searchsorted(edges)] = True
    first, last = letters.offsets.searchsorted(np.array(list(known), np.int64).reshape(-1, 2).T)
    is_known[ranges(first, last - first)] = True
    return is_cut, is_known
