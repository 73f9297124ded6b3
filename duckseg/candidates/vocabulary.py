"""Distinct forms with their candidates, as arrays, and batches of tokens over them."""

from functools import cached_property

import numpy as np

from duckseg.candidates.affixes import Affixes, Pattern
from duckseg.text.document import Cuts
from duckseg.text.forms import surface_cuts
from duckseg.util.arrays import Floats, Ints, Keys, firsts, ranges, take_rows
from duckseg.util.hashing import Spellings

SLOT_BITS = np.uint64(10)
SLOT_MASK = np.uint64((1 << 10) - 1)
_STEM_SALT = np.uint64(0x5851F42D4C957F2D)


class Vocabulary:
    """Distinct forms with their candidates.

    Candidates are numbered form by form: those of form f are `first[f]:first[f + 1]`.

    A *reading* is a form with one side stripped: its prefix, which leaves a host, or its suffix. Its
    *cell* is a key of what is left, with the stripped affix's slot in the low bits. Forms whose cells
    differ only in the slot are witnesses for each other.
    """

    def __init__(self, forms: list[str], affixes: Affixes, patterns: list[Pattern] | None = None) -> None:
        """`patterns` stand in for the affixes' own, where forms have unlisted candidates too."""
        self.forms = forms
        self.affixes = affixes
        self.spellings = Spellings(forms)
        self.patterns = patterns or list(map(affixes.pattern, forms))
        # The extra pattern keeps the tables from being empty.
        numbers = {
            each: number for number, each in enumerate(dict.fromkeys([affixes.pattern("?"), *self.patterns]))
        }
        pattern = np.fromiter(map(numbers.__getitem__, self.patterns), np.int64, len(forms))
        candidates, self.sizes = _expand([each.candidates for each in numbers], pattern)
        readings, reading_counts = _expand([each.readings for each in numbers], pattern)
        self.first = firsts(self.sizes)
        self.reading_first = firsts(reading_counts)
        self.form = np.repeat(np.arange(len(forms)), self.sizes)
        self.prefix_length, self.suffix_length = candidates[:, 0], candidates[:, 1]
        self.last_prefix_length = candidates[:, 4]
        self.unlisted_counts = np.array([len(each.unlisted) for each in numbers])[pattern]
        """For each form, how many of its last candidates are unlisted."""
        self.host_reading = self.reading_first[self.form] + candidates[:, 2]
        self.stem_reading = self.reading_first[self.form] + candidates[:, 3]
        self.reading_form = np.repeat(np.arange(len(forms)), reading_counts)
        self.reading_slot = readings[:, 2]
        self.prefix_slot = self.reading_slot[self.host_reading]
        self.suffix_slot = self.reading_slot[self.stem_reading]
        keys = self.spellings.keys(self.reading_form, readings[:, 0], readings[:, 1])
        keys[self.reading_slot >= len(affixes.prefix_slots)] ^= _STEM_SALT
        self.cells: Keys = (keys & ~SLOT_MASK) | self.reading_slot.astype(np.uint64)

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def unlisted(self) -> Floats:
        """For each candidate, its starting probability if it is unlisted, and else 0."""
        shares, forms = np.zeros(self.first[-1]), np.flatnonzero(self.unlisted_counts)
        counts = self.unlisted_counts[forms]
        shares[ranges(self.first[forms + 1] - counts, counts)] = [
            share for form in forms.tolist() for share in self.patterns[form].unlisted
        ]
        return shares

    def options(self, form: int, word: str) -> tuple[Cuts, ...]:
        """The cuts of a form's candidates as offsets in one of its spellings, which may have points."""
        cuts = self.patterns[form].cuts
        return cuts if word == self.forms[form] else tuple(surface_cuts(word, each) for each in cuts)


def _expand(tables: list[Ints], rows: Ints) -> tuple[Ints, Ints]:
    positions, lengths = take_rows(firsts(np.array([len(table) for table in tables])), rows)
    return np.concatenate(tables)[positions], lengths


class Batch:
    """Tokens to score. Scores are flat: those of token t are `first[t]:first[t + 1]`."""

    def __init__(self, vocabulary: Vocabulary, form: Ints) -> None:
        self.vocabulary = vocabulary
        self.form = form
        self.sizes = vocabulary.sizes[form]
        self.first = firsts(self.sizes)

    def __len__(self) -> int:
        return len(self.form)

    @cached_property
    def candidate(self) -> Ints:
        """For each score, the candidate's number in the vocabulary."""
        return take_rows(self.vocabulary.first, self.form)[0]

    @cached_property
    def token(self) -> Ints:
        """For each score, its token."""
        return np.repeat(np.arange(len(self.form)), self.sizes)
