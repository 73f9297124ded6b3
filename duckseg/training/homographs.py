"""Model-labelled sentences, each of which settles how one of its words is cut."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.text.document import Document, cuts_of
from duckseg.util.arrays import Ints, Mask

_DEV_ONE_IN = 20


@dataclass(frozen=True)
class Homographs:
    """Each sentence is a document. The arrays have a value for each token."""

    corpus: Corpus
    choices: Ints
    """The right candidate of each labelled word, and -1 for the others."""
    is_dev: Mask
    """Some sentences, and all the sentences of some words."""

    @classmethod
    def of(cls, lines: Iterable[str]) -> "Homographs":
        """The labelled word stands in square brackets, with bars at its cuts."""
        documents, is_dev = [], []
        for line in lines:
            if not line.startswith("#"):
                before, _, rest = line.partition("[")
                reading, _, after = rest.partition("]")
                word = reading.replace("|", "")
                gold = {(len(before), len(before + word)): cuts_of(reading.split("|"))}
                documents.append(Document("", before + word + after, gold=gold))
                is_dev.append(any(zlib.crc32(each.encode()) % _DEV_ONE_IN == 0 for each in (line, word[-3:])))
        corpus = Corpus(documents)
        return cls(corpus, corpus.gold_choices(), np.array(is_dev)[corpus.document])

    def tokens(self, is_used: Mask) -> Ints:
        return np.flatnonzero(is_used & (self.choices >= 0))
