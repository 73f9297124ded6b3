"""Gold as arrays, and the counts of it that the model remembers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from duckseg.candidates.affixes import Affixes
from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.features import Spans, memory_keys
from duckseg.methods.ranker.tables import Table
from duckseg.text.document import Cuts, Document
from duckseg.training.duck import windows
from duckseg.util.arrays import Floats, Ints, Mask, sums

_WINDOW = 1000
PARTS = 12


Treebank = tuple[Sequence[Document], Sequence[Document]]
"""Its training documents and its dev documents."""


@dataclass(frozen=True)
class Gold:
    """The train and dev gold of some treebanks as one corpus. The arrays have a value for each token."""

    corpus: Corpus
    choices: Ints
    """Each token's right candidate, or -1."""
    unlisted_cuts: dict[int, Cuts]
    """The gold of the tokens that have no right candidate."""
    treebank: Ints
    part: Ints
    """Each treebank in `PARTS` consecutive parts. Training reads one with the memory of the others."""
    is_dev: Mask

    @classmethod
    def of(cls, treebanks: Sequence[Treebank], affixes: Affixes | None = None) -> "Gold":
        documents: list[Document] = []
        facts = []
        for number, (train, dev) in enumerate(treebanks):
            # A file that marks no documents is read in windows.
            pieces = [*(windows(train, _WINDOW, 1, "train") if len(train) == 1 else train), *dev]
            documents += pieces
            facts += [
                (number, index * PARTS // len(pieces), index >= len(pieces) - len(dev))
                for index in range(len(pieces))
            ]
        # Without their gold, tokens such as ב-11 are split as they would be in raw text.
        corpus = Corpus([replace(document, gold={}) for document in documents], affixes)
        treebank, part, is_dev = np.array(facts)[corpus.document].T
        choices, unlisted = [], {}
        for token, (word, cuts) in enumerate(
            zip(corpus.word.tolist(), _gold_cuts(corpus, documents), strict=True)
        ):
            options = corpus.options[word]
            choices.append(options.index(cuts) if cuts in options else -1)
            if cuts not in options:
                unlisted[token] = cuts
        return cls(corpus, np.array(choices), unlisted, treebank, part, is_dev > 0)

    def counts(self, is_used: Mask) -> Floats:
        """For each candidate of the vocabulary, how often each treebank chose it."""
        vocabulary = self.corpus.vocabulary
        chosen = vocabulary.first[self.corpus.form] + self.choices
        masks = [is_used & (self.choices >= 0) & (self.treebank == each) for each in np.unique(self.treebank)]
        return np.column_stack([np.bincount(chosen[mask], minlength=vocabulary.first[-1]) for mask in masks])


def labelled_tokens(corpus: Corpus, choices: Ints, is_used: Mask | bool = True) -> Ints:
    """Those of the marked tokens that have several candidates, the right one among them."""
    return np.flatnonzero(is_used & (choices >= 0) & (corpus.vocabulary.sizes[corpus.form] > 1))


def _gold_cuts(corpus: Corpus, documents: Sequence[Document]) -> Iterator[Cuts]:
    for document, tokens in zip(documents, corpus.tokens, strict=True):
        offsets = {start + cut for (start, _), cuts in document.gold.items() for cut in cuts}
        for start, end in tokens.spans():
            yield tuple(offset - start for offset in range(start + 1, end) if offset in offsets)


def memory_table(sources: Sequence[tuple[Spans, Floats]]) -> Table:
    """Each source is some candidates, with one or more columns of how often they were chosen."""
    keys, columns = [], []
    for spans, counts in sources:
        is_chosen = counts.any(axis=1)
        rows = memory_keys(spans)[:, is_chosen]
        keys.append(rows.ravel())
        columns.append(np.tile(counts[is_chosen], (len(rows), 1)))
    distinct, index = np.unique(np.concatenate(keys), return_inverse=True)
    indices = np.split(index, np.cumsum(list(map(len, keys))))
    totals = [
        sums(at, each, len(distinct)) for at, part in zip(indices, columns, strict=False) for each in part.T
    ]
    return Table.of(distinct, np.minimum(np.column_stack(totals), 60_000).astype(np.uint16))
