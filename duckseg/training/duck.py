"""Fits DUCK's weights on the training gold, once for each set of levels.

The training files mark no document or category, and users' texts come in every size. So the gold is cut
into documents and collections of several sizes, and one fit has to serve them all.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, count

import numpy as np

from duckseg.candidates.affixes import Affixes, affixes_for
from duckseg.context.corpus import Corpus
from duckseg.context.levels import NEARBY
from duckseg.methods.duck import duck
from duckseg.methods.duck.fitted import FITTED_LEVELS, FittedWeights, fit_name
from duckseg.text.document import Break, Document, Tokens
from duckseg.text.forms import form_of

_SIZES = ((1500, 100_000, 0.6), (250, 100_000, 0.1), (1000, 5000, 0.15), (100, 100, 0.15))
"""Tokens in a document and in a collection, and the share of the gold that is learnt at those sizes."""
_SENTENCES_IN_PARAGRAPH = 4
_COMMON = 0.0005
"""The share of ambiguous tokens that makes an affix a common one."""


def train_duck(gold: Sequence[Document], report: Callable[[str], None]) -> FittedWeights:
    """Fits DUCK's weights on the gold, for each set of levels. `report` is told of each fit as it ends."""
    fits = {}
    for affixes in (affixes_for(), affixes_for().without_suffixes()):
        labelled = gold if affixes.lists["suffixes"] else list(map(_without_suffix_cuts, gold))
        documents = [
            window
            for regime, (length, collection, _) in enumerate(_SIZES)
            for window in windows(labelled, length, collection, str(regime))
        ]
        for name, weights in _fits(documents, affixes):
            fits[name] = weights
            report(f"Fitted DUCK for {name}")
    words = {document.text[start:end] for document in gold for start, end in document.gold}
    return FittedWeights.of(fits, list(map(form_of, words)))


def _without_suffix_cuts(document: Document) -> Document:
    affixes = affixes_for()
    gold = {
        (start, end): affixes.prefix_cuts(document.text[start:end], cuts)
        for (start, end), cuts in document.gold.items()
    }
    return replace(document, gold=gold)


def windows(gold: Sequence[Document], length: int, collection: int, name: str) -> Iterator[Document]:
    """The gold as documents of `length` tokens, in categories of `collection` tokens."""
    numbers = count()
    for document in gold:
        spans = sorted(document.gold)
        for first in range(0, len(spans), length):
            part = spans[first : first + length]
            offset = part[0][0]
            rows, sentences, ended = [], 0, True
            for start, end in part:
                before = Break.SENTENCE if sentences % _SENTENCES_IN_PARAGRAPH else Break.PARAGRAPH
                rows.append((start - offset, end - offset, before if ended else Break.NONE))
                ended = document.text[start:end] in (".", "?", "!")
                sentences += ended
            number = next(numbers)
            yield Document(
                f"{name}.{number}",
                document.text[offset : part[-1][1]],
                category=f"{name}.{number * length // collection}",
                tokens=Tokens.of(rows),
                gold={(start - offset, end - offset): document.gold[start, end] for start, end in part},
            )


def _fits(documents: Sequence[Document], affixes: Affixes) -> Iterator[tuple[str, duck.NamedWeights]]:
    corpus = Corpus(documents, affixes)
    choices = corpus.gold_choices()
    size = len(corpus) // len(_SIZES)
    regime = np.random.default_rng(0).choice(len(_SIZES), size, p=[share for *_, share in _SIZES])
    tokens = np.sort(regime * size + np.arange(size))
    tokens = tokens[(choices[tokens] >= 0) & (corpus.vocabulary.sizes[corpus.form[tokens]] > 1)]
    witnesses = {level: corpus.witnesses(level, tokens) for level in FITTED_LEVELS}
    start = np.zeros_like(duck.untrained_weights(affixes))
    # People see nearby witnesses lit up as evidence for a host, so a true one like והבצל must not count
    # against it. A rare chain may: it is seldom a prefix at all.
    chosen = corpus.vocabulary.first[corpus.form[tokens]] + choices[tokens]
    uses = np.bincount(corpus.vocabulary.prefix_slot[chosen], minlength=len(affixes.slots))
    positive = np.outer(np.isin(duck.ROWS, NEARBY), uses >= _COMMON * len(tokens))
    for number in range(1, len(witnesses) + 1):
        for levels in combinations(witnesses, number):
            evidence = duck.Duck(corpus.batch(tokens), {level: witnesses[level] for level in levels})
            weights = duck.named(duck.fit(evidence, choices[tokens], start, positive), affixes)
            yield fit_name(affixes, levels), {row: weights[row] for row in (*levels, "bias")}
