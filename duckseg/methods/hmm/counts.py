"""The local model's probabilities, from counts over the training gold.

A candidate is a state. It follows the token before it through two classes: that token's *exit* (its stem's
class, article and suffix) and its own *entry* (its first prefix, or else its stem's class).

    P(candidate | previous) = P(entry | exit) P(candidate | entry) = P(candidate) P(entry | exit) / P(entry)
"""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from duckseg.candidates.affixes import Candidate
from duckseg.text.forms import has_hebrew
from duckseg.util.arrays import Floats
from duckseg.util.files import Files, json_file

# Policies, set by hand.
_OWN_CLASS = 100
"""A stem seen this often is a class of its own; the others go by their ending."""
_ENDINGS = ("ים", "ות", "ית", "ת", "ה", "י", "ו", "")
_LETTER_ORDER = 3
_ALPHABET = 40
_TRANSITION_SMOOTHING = 5.0
START = "."
"""The exit before a sentence's first token."""


class _Smoothed:
    """Counts of outcomes by condition, interpolated with a simpler estimate as Witten and Bell do."""

    def __init__(self) -> None:
        self._counts: dict[Hashable, Counter[str]] = defaultdict(Counter)
        self._totals = Counter[Hashable]()

    def add(self, condition: Hashable, outcome: str, count: int) -> None:
        self._counts[condition][outcome] += count
        self._totals[condition] += count

    def probability(self, condition: Hashable, outcome: str, simpler: float) -> float:
        if (counts := self._counts.get(condition)) is None:
            return simpler
        return (counts.get(outcome, 0) + len(counts) * simpler) / (self._totals[condition] + len(counts))


class HmmCounts:
    """The hidden Markov model's part of a model: its smoothed emissions and transitions."""

    def __init__(self, analyses: Mapping[str, int], transitions: Mapping[str, Mapping[str, int]]) -> None:
        """`analyses` counts prefixes, stem and suffix joined by tabs; `transitions`, entries by exit."""
        self._prefixes, self._hosts, self._stems, self._suffixes, self._letters = (
            _Smoothed() for _ in range(5)
        )
        stems = Counter[str]()
        self.forms = set()
        for analysis, count in analyses.items():
            prefix, stem, suffix = analysis.split("\t")
            self.forms.add(prefix + stem + suffix)
            stems[stem] += count
            self._prefixes.add("", prefix, count)
            self._hosts.add(prefix, f"{stem}\t{suffix}", count)
            self._stems.add("", stem, 1)
            self._suffixes.add((stem,), suffix, 1)
            self._suffixes.add(stem[-1], suffix, 1)
        for stem in stems:
            for history, letter in _letter_grams(stem):
                for start in range(_LETTER_ORDER):
                    self._letters.add(history[start:], letter, 1)
        self._common = {stem for stem, count in stems.items() if count >= _OWN_CLASS}
        self._analyses, self._transitions = analyses, transitions
        self._letter = cache(self._letter_probability)

    @classmethod
    def read(cls, files: Files) -> "HmmCounts":
        return cls(**json.loads(files["hmm-counts.json"]))

    def files(self) -> Files:
        return {"hmm-counts.json": json_file({"analyses": self._analyses, "transitions": self._transitions})}

    def probability(self, candidate: Candidate) -> float:
        """P(candidate), out of context."""
        prefix, (_, stem, suffix) = "".join(candidate.prefixes), candidate
        spelling = 1.0
        for history, letter in _letter_grams(stem):
            spelling *= self._letter(history, letter)
        ending = self._suffixes.probability(stem[-1], suffix, 0.001 if suffix else 1)
        host = self._stems.probability("", stem, spelling) * self._suffixes.probability(
            (stem,), suffix, ending
        )
        start = self._prefixes.probability("", prefix, _ALPHABET ** -(len(prefix) + 1))
        return start * self._hosts.probability(prefix, f"{stem}\t{suffix}", host)

    def _letter_probability(self, history: str, letter: str) -> float:
        simpler = self._letter(history[1:], letter) if history else 1 / _ALPHABET
        return self._letters.probability(history, letter, simpler)

    def entry(self, candidate: Candidate) -> str:
        """The class by which the candidate follows the token before it."""
        return candidate.prefixes[0] + "-" if candidate.prefixes else self._class(candidate)

    def exit(self, candidate: Candidate) -> str:
        """The class by which the next token follows the candidate."""
        return ("ה-" if "ה" in candidate.prefixes else "") + self._class(candidate)

    def _class(self, candidate: Candidate) -> str:
        stem, suffix = candidate.stem, "+" if candidate.suffix else ""
        if stem in self._common:
            return stem + suffix
        if not has_hebrew(stem):
            return "<number>" if stem[0].isdigit() else "<other>"
        return suffix or "*" + next(filter(stem.endswith, _ENDINGS))

    def lifts(self, exits: Sequence[str], entries: Sequence[str]) -> Floats:
        """P(entry | exit) / P(entry), with a row for each exit."""
        by_entry = sum(map(Counter, self._transitions.values()), Counter[str]())
        shares = np.array([by_entry[entry] for entry in entries]) / by_entry.total()
        rows = [self._transitions.get(name, {}) for name in exits]
        seen = np.array([[row.get(entry, 0) for entry in entries] for row in rows])
        expected = np.outer([sum(row.values()) for row in rows], shares)
        lifts: Floats = (seen + _TRANSITION_SMOOTHING) / (expected + _TRANSITION_SMOOTHING)
        return lifts


def _letter_grams(stem: str) -> Iterable[tuple[str, str]]:
    # No word is this long, and a longer product would underflow.
    padded = " " * (_LETTER_ORDER - 1) + stem[:40] + " "
    return (
        (padded[end - _LETTER_ORDER + 1 : end], padded[end]) for end in range(_LETTER_ORDER - 1, len(padded))
    )
