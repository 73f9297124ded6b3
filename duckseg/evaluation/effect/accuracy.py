"""How many ambiguous tokens DUCK gets right as its context widens, and what the document itself adds."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.context.language import in_language
from duckseg.evaluation.effect import ablation
from duckseg.evaluation.effect.shares import Share, Z
from duckseg.messages import Message
from duckseg.methods.duck.duck import Duck
from duckseg.methods.duck.in_corpus import duck_over
from duckseg.text.document import Document
from duckseg.util.arrays import Floats, Ints, Mask, argmax

_INSIDE_DOCUMENT = ("sentence", "paragraph", "document")
KINDS_OF_TOKEN = {
    "ambiguous": Message("All ambiguous tokens"),
    "unlisted": Message("Those that the word list lacks"),
}
COMPARISONS = {"alone": Message("Against no context"), "on_top": Message("On top of all wider levels")}


@dataclass(frozen=True)
class Gain:
    """What the witnesses inside the document change, on the same tokens."""

    fixed: int
    broken: int
    total: int

    @property
    def points(self) -> float:
        """The net gain in accuracy, in percentage points."""
        return 100 * (self.fixed - self.broken) / max(self.total, 1)

    @property
    def verdict(self) -> str:
        """By McNemar's test at 5%, with the correction for small counts."""
        if abs(self.fixed - self.broken) - 1 <= Z * sqrt(self.fixed + self.broken):
            return Message("no clear difference")
        return Message("helps") if self.fixed > self.broken else Message("hurts")


@dataclass(frozen=True)
class Curve:
    """Accuracy on one kind of token, at each step of the ablation."""

    right: dict[str, Share]
    """By step."""
    document: dict[str, Gain]
    """By the keys of `COMPARISONS`."""


@dataclass(frozen=True)
class Accuracy:
    documents: int
    tokens: dict[str, Curve]
    """By the keys of `KINDS_OF_TOKEN`. A kind with no tokens is left out."""


def accuracy(duck: Duck, choices: Ints, documents: int) -> Accuracy:
    """DUCK's accuracy at each step of the ablation.

    For a batch of ambiguous tokens. A choice of -1, gold that is no candidate, counts as wrong.
    """

    def is_right(probabilities: Floats) -> Mask:
        right: Mask = argmax(probabilities, duck.batch.first) == choices
        return right

    right = {
        name: is_right(duck.probabilities(each)) for name, each in ablation.weights_by_step(duck).items()
    }
    wider = tuple(level for level in duck.evidence if level not in _INSIDE_DOCUMENT)
    pairs = (
        (right[ablation.NO_CONTEXT], right["document"]),
        (is_right(ablation.probabilities_with(duck, wider)), right["language"]),
    )
    unlisted = ~in_language(duck.batch.vocabulary)[duck.batch.form]
    curves = {}
    for kind, among in zip(KINDS_OF_TOKEN, (np.ones_like(unlisted), unlisted), strict=True):
        if total := int(among.sum()):
            gains = (
                Gain(int((after & ~before)[among].sum()), int((before & ~after)[among].sum()), total)
                for before, after in pairs
            )
            curves[kind] = Curve(
                {name: Share.of(int(each[among].sum()), total) for name, each in right.items()},
                dict(zip(COMPARISONS, gains, strict=True)),
            )
    return Accuracy(documents, curves)


def accuracy_on(documents: Sequence[Document]) -> Accuracy | None:
    """`accuracy` for documents with gold.

    On those of the documents whose ambiguous tokens all have gold. The others add witnesses.
    """
    corpus = Corpus(documents)
    labelled = np.array(
        [
            span in each.gold
            for each, tokens in zip(documents, corpus.tokens, strict=True)
            for span in tokens.spans()
        ],
        bool,
    )
    ambiguous = corpus.vocabulary.sizes[corpus.form] > 1
    incomplete = np.isin(corpus.document, corpus.document[ambiguous & ~labelled])
    tokens = np.flatnonzero(ambiguous & ~incomplete)
    if not len(tokens):
        return None
    duck = duck_over(corpus, tokens, ablation.levels_for(any(each.date for each in documents)))
    return accuracy(duck, corpus.gold_choices()[tokens], len(np.unique(corpus.document[tokens])))
