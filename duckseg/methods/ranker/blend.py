"""Joins the stored prior with what changes as people work: DUCK's live weights and the project's gold."""

from dataclasses import dataclass, field

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.util.arrays import Floats, Ints, Mask, softmax

_RULED_OUT = -12.0
"""Only vowel points bring a prior this low, and votes, which go by the letters, do not lift it."""
_FLOORS = np.array([-np.inf, -4.5, -2.5])
"""However sure the network is, a cut that people chose is a live option. By its backing: see `terms`."""
_DUCK_FLOOR = 0.01
"""Bounds DUCK's say, so that untrained weights, whose scores are far apart, do no harm."""


@dataclass(frozen=True)
class Signals:
    """What the blend knows of each candidate of a batch."""

    batch: Batch
    prior: Floats
    duck: Floats
    """DUCK's score under the project's live weights."""
    document_votes: Floats
    """How many other gold tokens of this form in the document are cut this way."""
    corpus_votes: Floats
    """How many other documents have this form cut this way in their gold."""

    def terms(self) -> Floats:
        """A row for each of `WEIGHTS`."""
        batch, here, elsewhere = self.batch, self.document_votes, self.corpus_votes
        votes = here + elsewhere
        # Votes that all agree show a convention. Mixed ones show a form that depends on its sentence.
        is_agreed = (votes > 0) & (votes == np.repeat(np.add.reduceat(votes, batch.first[:-1]), batch.sizes))
        backing = np.minimum(2 * here + elsewhere * is_agreed, 2) * (self.prior > _RULED_OUT)
        return np.array(
            [
                np.maximum(self.prior, _FLOORS[backing.astype(np.intp)]),
                np.log(softmax(self.duck, batch.first) + _DUCK_FLOOR),
                np.log1p(here),
                np.log1p(elsewhere),
                np.log1p(votes) * is_agreed,
            ]
        )


WEIGHTS = ("prior", "duck", "document", "corpus", "agreement")


@dataclass(frozen=True)
class Blend:
    """Its fields are plain JSON, which is how a project keeps a refitted one."""

    prior: float = 1.0
    duck: float = 0.1
    document: float = 2.0
    corpus: float = 0.5
    agreement: float = 3.0
    affixes: dict[str, float] = field(default_factory=dict, hash=False)
    """What the project's gold adds to candidates with an affix, by its name in `Affixes.slots`."""

    @property
    def weights(self) -> Floats:
        return np.array([getattr(self, name) for name in WEIGHTS])

    def is_foregone(self, prior: Floats, first: Ints) -> Mask:
        """For each token: whether, with no votes, the prior's favourite wins whatever DUCK says."""
        terms = [0.0, *self.affixes.values()]
        reach = abs(self.duck) * np.log(1 + 1 / _DUCK_FLOOR) + 2 * (max(terms) - min(terms))
        scores = self.prior * prior
        is_rival = scores >= np.repeat(np.maximum.reduceat(scores, first[:-1]), np.diff(first)) - reach
        alone: Mask = np.add.reduceat(is_rival, first[:-1], dtype=np.int64) == 1
        return alone

    def scores(self, signals: Signals) -> Floats:
        scores: Floats = self.weights @ signals.terms()
        if self.affixes:
            vocabulary, candidate = signals.batch.vocabulary, signals.batch.candidate
            terms = np.array([self.affixes.get(slot, 0.0) for slot in vocabulary.affixes.slots])
            scores += terms[vocabulary.prefix_slot[candidate]] + terms[vocabulary.suffix_slot[candidate]]
        return scores
