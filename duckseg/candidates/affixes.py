"""The affix lists, and the candidate segmentations that they allow."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, groupby, product
from operator import itemgetter
from typing import NamedTuple, TypedDict

import numpy as np

from duckseg.languages import HEBREW
from duckseg.text.document import Cuts
from duckseg.text.forms import form_cuts, form_of, has_hebrew, surface_cuts
from duckseg.util.arrays import Ints

SUFFIX_MARK = "-"
_SHIPPED = json.dumps(json.loads((HEBREW / "model/affixes.json").read_text("utf-8")), sort_keys=True)
_only_letters = re.compile("[א-ת]+").fullmatch


class AffixLists(TypedDict):
    prefixes: list[list[str]]
    """Positions in order. A prefix takes at most one entry from each; `|` cuts inside an entry."""
    suffixes: list[str]
    pronoun_stems: list[str]
    """One-letter prepositions that are the stem before a suffix, as in ל|ו."""


class Candidate(NamedTuple):
    """One way to cut a form: its prefixes, its stem, and a suffix, which may be empty."""

    prefixes: tuple[str, ...]
    stem: str
    suffix: str

    @property
    def host(self) -> str:
        """What follows the prefixes."""
        return self.stem + self.suffix

    @property
    def cuts(self) -> Cuts:
        pieces = (*self.prefixes, self.stem) if self.suffix else self.prefixes
        return tuple(accumulate(map(len, pieces)))


@dataclass(frozen=True, eq=False)
class Pattern:
    """The candidates shared by all forms with the same edges and length. The uncut one comes first."""

    cuts: tuple[Cuts, ...]
    candidates: Ints
    """A row for each: prefix length, suffix length, its host and stem readings, its last prefix's length."""
    readings: Ints
    """A row for each way to strip one side: letters off the start, letters off the end, their slot."""
    unlisted: tuple[float, ...] = ()
    """For the last candidates, which the affix lists do not allow: the probability that each starts with.
    It is 0 for those of an older variety, which come first, and to which the ranker gives a prior."""


class Affixes:
    """A set of affix lists, indexed to find a form's candidates. Get one from `affixes_for`."""

    def __init__(self, lists: AffixLists) -> None:
        self.lists = lists
        sequences = {
            tuple(piece for entry in entries if entry for piece in entry.split("|"))
            for entries in product(*(["", *position] for position in lists["prefixes"]))
        }
        self.sequences = frozenset(sequences)
        self._by_letters: dict[str, list[tuple[str, ...]]] = {}
        for sequence in sorted(sequences, key=lambda pieces: (len(pieces), pieces)):
            self._by_letters.setdefault("".join(sequence), []).append(sequence)
        self._suffixes = ["", *sorted(set(lists["suffixes"]), key=lambda suffix: (len(suffix), suffix))]
        self.prefix_slots = sorted({slot_name(pieces) for pieces in sequences}, key=lambda s: (len(s), s))
        self.slots = [*self.prefix_slots, *(SUFFIX_MARK + suffix for suffix in self._suffixes)]
        """The names that carry a weight: prefixes, then suffixes. Both begin with the empty one."""
        self.slot_index = {name: index for index, name in enumerate(self.slots)}
        self._longest_prefix = _longest_match(self._by_letters)
        self._longest_suffix = _longest_match(suffix[::-1] for suffix in self._suffixes)
        self._patterns: dict[tuple[str, str, int], Pattern] = {}
        self.pattern = lru_cache(50_000)(self._pattern)
        """A form's listed candidates. A project asks for its common forms in every batch of documents."""
        self._plain_pattern = lru_cache(4096)(lambda form: self._build_pattern(self.candidates(form)))

    def without_suffixes(self) -> "Affixes":
        return affixes_for({**self.lists, "suffixes": []})

    def candidates(self, form: str) -> list[Candidate]:
        """Every way that the lists allow to cut the form. The uncut one comes first."""
        found: dict[Cuts, Candidate] = {(): Candidate((), form, "")}
        suffixes = [suffix for suffix in self._suffixes if form.endswith(suffix)]
        for length in range(min(len(self._longest_prefix(form)), len(form) - 1) + 1):
            for prefixes, suffix in product(self._by_letters.get(form[:length], ()), suffixes):
                candidate = Candidate(prefixes, form[length : len(form) - len(suffix)], suffix)
                if self._allows(candidate):
                    found.setdefault(candidate.cuts, candidate)
        return list(found.values())

    def options(self, word: str) -> tuple[Cuts, ...]:
        """The candidates' cuts as offsets in the word, which may have points."""
        form = form_of(word)
        cuts = self.pattern(form).cuts
        return cuts if form is word else tuple(surface_cuts(word, option) for option in cuts)

    def analyse(self, form: str, cuts: Cuts) -> Candidate:
        """Which pieces are prefixes, stem and suffix, also for cuts that the lists do not allow."""
        for candidate in self.candidates(form):
            if candidate.cuts == cuts:
                return candidate
        pieces = [form[start:end] for start, end in zip((0, *cuts), (*cuts, len(form)), strict=True)]
        stem = max(range(len(pieces)), key=lambda index: len(pieces[index]))
        if cuts and pieces[-2] in self.lists["pronoun_stems"] and pieces[-1] in self._suffixes:
            stem = len(pieces) - 2  # As in ד|ל|כם.
        return Candidate(tuple(pieces[:stem]), pieces[stem], "".join(pieces[stem + 1 :]))

    def prefix_cuts(self, word: str, cuts: Cuts) -> Cuts:
        """Those of a word's cuts that follow a prefix."""
        return cuts and cuts[: len(self.analyse(form_of(word), form_cuts(word, cuts)).prefixes)]

    def _pattern(self, form: str) -> Pattern:
        """The form's candidates as arrays, shared with all forms of the same edges and length."""
        if not _only_letters(form):
            return self._plain_pattern(form if has_hebrew(form) else "?")
        key = (self._longest_prefix(form), self._longest_suffix(form[::-1]), len(form))
        if key not in self._patterns:
            self._patterns[key] = self._build_pattern(self.candidates(form))
        return self._patterns[key]

    def pattern_with(self, form: str, unlisted: Mapping[Candidate, float]) -> Pattern:
        """The form's pattern followed by further candidates, each with its starting probability."""
        return self._build_pattern([*self.candidates(form), *unlisted], tuple(unlisted.values()))

    def _allows(self, candidate: Candidate) -> bool:
        prefixes, stem, suffix = candidate
        if not stem or not stem[0].isalnum():
            return False
        if suffix and not (has_hebrew(stem[-1]) or stem[-1] == "'"):
            return False
        if len(stem) > 1 or not has_hebrew(stem):
            return True
        # One letter is a stem only in a token of prefixes alone (ו|ב-17) or before a pronoun.
        return (*prefixes, stem) in self.sequences and (not suffix or stem in self.lists["pronoun_stems"])

    def _build_pattern(self, candidates: list[Candidate], unlisted: tuple[float, ...] = ()) -> Pattern:
        readings: dict[tuple[int, int, int], int] = {}
        rows = []
        for prefixes, _, suffix in candidates:
            start = sum(map(len, prefixes))
            # An unlisted affix has no weights of its own, so it borrows a listed one's.
            host = (start, 0, self.slot_index.get(slot_name(prefixes), 1))
            base = (0, len(suffix), self.slot_index.get(SUFFIX_MARK + suffix, len(self.slots) - 1))
            both = [readings.setdefault(reading, len(readings)) for reading in (host, base)]
            rows.append((start, len(suffix), *both, len(prefixes[-1]) if prefixes else 0))
        cuts = tuple(candidate.cuts for candidate in candidates)
        return Pattern(cuts, np.array(rows, np.int32), np.array(list(readings), np.int32), unlisted)


def _longest_match(strings: Iterable[str]) -> Callable[[str], str]:
    """Finds the longest of the strings, which include the empty one, that begins a text."""

    def branches(tails: list[str]) -> str:
        groups = groupby(filter(None, tails), itemgetter(0))
        longer = [re.escape(letter) + branches([tail[1:] for tail in group]) for letter, group in groups]
        return f"(?:{'|'.join(longer + [''] * ('' in tails))})"

    match = re.compile(branches(sorted(strings))).match
    return lambda text: match(text)[0]  # type: ignore[index]


def slot_name(prefixes: tuple[str, ...]) -> str:
    """The name of the weight that a chain of prefixes has.

    Chains of three or more are too rare to weigh apart, so they share the weight of their last two.
    """
    return "".join(prefixes[-2:])


def shipped_lists() -> AffixLists:
    lists: AffixLists = json.loads(_SHIPPED)
    return lists


def affixes_for(lists: AffixLists | None = None) -> Affixes:
    """One shared instance for equal lists, so that its patterns are worked out once."""
    return _cached(json.dumps(lists, sort_keys=True) if lists else _SHIPPED)


@lru_cache(16)
def _cached(lists: str) -> Affixes:
    return Affixes(json.loads(lists))
