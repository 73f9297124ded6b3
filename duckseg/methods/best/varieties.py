"""Reads each document as its variety of Hebrew: with that variety's ranker, and with its affixes."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from duckseg.candidates.affixes import Affixes, Pattern
from duckseg.candidates.older_affixes import widened
from duckseg.context.corpus import Corpus
from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.methods.best.candidates import LostSpaces
from duckseg.methods.best.variety_classifier import VarietyClassifier
from duckseg.methods.ranker import prior, two_word_readings
from duckseg.methods.ranker.letters import Letters, joined
from duckseg.methods.ranker.model import Rankers, trained_affixes
from duckseg.text.document import VARIETIES
from duckseg.util.arrays import Floats, Ints, Mask, firsts, take_rows
from duckseg.util.files import Files

_WHOLE_FORM = 1
"""Its row in `features.memory_keys`."""


class Ranked(NamedTuple):
    """What its variety's ranker says of one document."""

    prior: Floats
    """For each token's listed candidates, and then for those that the variety adds."""
    sizes: Ints
    """How many that is for each token."""
    lost_spaces: LostSpaces
    """Shared by the documents of the variety."""


def checked_variety(name: str) -> str:
    """One of `VARIETIES`, or empty for none."""
    if name != "" and name not in VARIETIES:
        raise UserError(
            Message(
                "There is no variety '{name}'. The varieties are {names}.",
                name=str(name)[:40],
                names=", ".join(VARIETIES),
            )
        )
    return name


class Varieties:
    """A model's part that tells the varieties apart, and hands each to its ranker."""

    def __init__(self, files: Files, rankers: Rankers) -> None:
        self._files, self._rankers = files, rankers

    @cached_property
    def classifier(self) -> VarietyClassifier:
        return VarietyClassifier.read(self._files)

    @cached_property
    def _trained(self) -> dict[str, Affixes]:
        return {variety: trained_affixes(self._files, variety) for variety in VARIETIES}

    def of(self, corpus: Corpus, default: str = "") -> list[str]:
        """Each document's own variety, or else the default, or else that of its words."""
        stated = [checked_variety(document.variety) or default for document in corpus.documents]
        if all(stated):
            return stated
        return [own or found for own, found in zip(stated, self.classifier.varieties(corpus), strict=True)]

    def affixes(self, listed: Affixes, variety: str) -> Affixes:
        """Those that `best` cuts in a document of the variety."""
        if variety == "modern":
            return listed
        return widened(listed, self._trained["modern"], self._trained[variety])

    def remembers(self, variety: str, forms: list[str]) -> Mask:
        """Whether the variety's ranker has learnt from a label on each form."""
        letters = Letters(forms)
        keys = joined(letters.keys(letters.first[:-1], letters.first[1:]), _WHOLE_FORM)
        return np.asarray(self._rankers[variety].lexicon.memory[keys].any(axis=1))

    def rank(self, corpus: Corpus, varieties: Sequence[str]) -> list[Ranked]:
        """For the corpus's first documents, one for each variety given."""
        listed, ranked = corpus.vocabulary.affixes, {}
        for variety in dict.fromkeys(varieties):
            documents = [number for number, each in enumerate(varieties) if each == variety]
            affixes, ranker = self.affixes(listed, variety), self._rankers[variety]
            is_alone = affixes is listed and len(documents) == len(varieties)
            part = corpus if is_alone else corpus.part(documents, affixes)
            until = int(part.first[len(documents)])
            found, sizes = prior(ranker, part, until), part.vocabulary.sizes[part.form[:until]]
            first = firsts(sizes)
            if affixes is not listed and until:
                found = found[np.repeat(first[:-1], sizes) + _listed_first(part, listed)]
            lost_spaces = two_word_readings(ranker, part, np.arange(until))
            for number, (start, end) in zip(documents, pairwise(part.first.tolist()), strict=False):
                ranked[number] = Ranked(found[first[start] : first[end]], sizes[start:end], lost_spaces)
        return [ranked[number] for number in range(len(varieties))]


def _listed_first(corpus: Corpus, listed: Affixes) -> Ints:
    """For each token, its candidates' numbers in the order of `Ranked.prior`."""
    vocabulary = corpus.vocabulary
    orders = np.concatenate(list(map(_order, vocabulary.patterns, map(listed.pattern, vocabulary.forms))))
    order: Ints = orders[take_rows(vocabulary.first, corpus.form)[0]]
    return order


@lru_cache(20_000)
def _order(wide: Pattern, listed: Pattern) -> Ints:
    return np.array([wide.cuts.index(cuts) for cuts in dict.fromkeys(listed.cuts + wide.cuts)])
