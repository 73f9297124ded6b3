"""`thorough` over a corpus in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.methods.thorough.adapter import BlendWeights
from duckseg.methods.thorough.blend import VARIETY, Ask, OnProgress, doubtful, reread
from duckseg.util.arrays import Floats, Ints, take_rows


@dataclass(frozen=True)
class Rereader:
    ask: Ask
    weights: BlendWeights
    on_progress: OnProgress | None = None

    def __call__(self, corpus: Corpus, varieties: Sequence[str], prior: Floats, first: Ints) -> None:
        """Improves, in place, the prior of the corpus's first documents, which are of these varieties."""
        tokens = doubtful(prior, first)
        tokens = tokens[(np.array(varieties) == VARIETY)[corpus.document[tokens]]]
        if len(tokens):
            rows = take_rows(first, tokens)[0]
            prior[rows] = reread(corpus, tokens, prior[rows], self.ask, self.weights, self.on_progress)
