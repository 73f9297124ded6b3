"""The model-labelled lists of how some hard forms are usually cut."""

from collections.abc import Iterable

import numpy as np

from duckseg.candidates.affixes import Affixes
from duckseg.candidates.vocabulary import Vocabulary
from duckseg.text.document import Cuts, cuts_of
from duckseg.util.arrays import Floats


class Readings:
    """Read from lines that each hold the usual cuts of one form, written with bars."""

    def __init__(self, lines: Iterable[str], affixes: Affixes) -> None:
        entries = [line.split() for line in lines if not line.startswith("#")]
        self._cuts: dict[str, set[Cuts]] = {
            entry[0].replace("|", ""): {cuts_of(each.split("|")) for each in entry} for entry in entries
        }
        self.vocabulary = Vocabulary(list(self._cuts), affixes)

    def marks(self, vocabulary: Vocabulary) -> Floats:
        """For each candidate of the vocabulary, 1 if it is listed and 0 if not."""
        marks = np.zeros(vocabulary.first[-1], np.float32)
        for number, form in enumerate(vocabulary.forms):
            for cuts in self._cuts.get(form, ()):
                marks[vocabulary.first[number] + vocabulary.patterns[number].cuts.index(cuts)] = 1
        return marks
