"""`best` over a corpus in memory."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from duckseg.candidates.affixes import Pattern
from duckseg.candidates.vocabulary import Vocabulary
from duckseg.context.corpus import Corpus
from duckseg.context.levels import Levels
from duckseg.methods.best import features
from duckseg.methods.best.candidates import patterns_with_unlisted, prior_with_unlisted
from duckseg.methods.best.features import Words
from duckseg.methods.best.opinions import NO_OPINIONS
from duckseg.methods.best.reranker import Reranker
from duckseg.methods.best.varieties import Varieties
from duckseg.methods.duck.in_corpus import duck_over, duck_scores, wide_examples
from duckseg.text.document import VARIETIES, Break
from duckseg.util.arrays import Floats, Ints, firsts

_PART = 200_000


class CorpusInputs:
    """`scoring.Inputs` for some ascending tokens of a corpus."""

    opinions = NO_OPINIONS

    def __init__(
        self,
        corpus: Corpus,
        tokens: Ints,
        prior: Floats,
        levels: Levels,
        weights: Floats,
        variety: Ints | None = None,
    ) -> None:
        """`weights` are DUCK's. `variety` numbers each document's in `VARIETIES`; by default, modern."""
        self.corpus, self.batch, self.prior = corpus, corpus.batch(tokens), prior
        self._tokens, self._levels, self._weights = tokens, levels, weights
        self._variety = np.zeros(len(corpus.documents), np.int64) if variety is None else variety

    @classmethod
    def ranked(
        cls,
        rankers: Varieties,
        reranker: Reranker,
        corpus: Corpus,
        varieties: Sequence[str],
        levels: Levels,
        weights: Floats,
        reread: Callable[[Corpus, Sequence[str], Floats, Ints], None] | None = None,
    ) -> "CorpusInputs":
        """Ranks the first documents, one for each variety given, and adds the unlisted candidates.

        `reread` is the step that `thorough` puts between the two.
        """
        tokens, listed = np.arange(corpus.first[len(varieties)]), corpus.vocabulary
        ranked = rankers.rank(corpus, varieties)
        prior = np.concatenate([each.prior for each in ranked])
        if reread:
            reread(corpus, varieties, prior, firsts(np.concatenate([each.sizes for each in ranked])))
        lost_spaces = {name: each.lost_spaces for name, each in zip(varieties, ranked, strict=True)}
        # The other documents only add witnesses, for which the variety makes no difference.
        variety = np.full(len(corpus.documents), VARIETIES.index(varieties[0]))
        variety[: len(varieties)] = list(map(VARIETIES.index, varieties))

        def patterns(number: int, forms: list[str]) -> list[Pattern]:
            name = VARIETIES[number]
            of_variety = rankers.affixes(listed.affixes, name)
            return patterns_with_unlisted(forms, listed.affixes, of_variety, reranker, lost_spaces[name], {})

        if len(lost_spaces) > 1:
            corpus = corpus.by_group(variety, patterns)
        elif (found := patterns(variety[0], listed.forms)) != listed.patterns:
            corpus = corpus.with_candidates(Vocabulary(listed.forms, listed.affixes, found))
        prior = prior_with_unlisted(corpus.batch(tokens), prior)
        return cls(corpus, tokens, prior, levels, weights, variety)

    def in_parts(self) -> Iterator["CorpusInputs"]:
        """The same tokens a part at a time, since the reranker's features take 600 bytes a token."""
        first = self.batch.first
        for start in range(0, len(self._tokens), _PART):
            tokens = self._tokens[start : start + _PART]
            prior = self.prior[first[start] : first[start + len(tokens)]]
            yield CorpusInputs(self.corpus, tokens, prior, self._levels, self._weights, self._variety)

    @cached_property
    def words(self) -> Words:
        corpus, tokens = self.corpus, self._tokens
        word, joins = np.append(corpus.word + 1, 0), np.append(corpus.breaks < Break.SENTENCE, False)
        return Words(
            ["", *corpus.words],
            word[tokens],
            word[tokens - 1] * joins[tokens],
            word[tokens + 1] * joins[tokens + 1],
            self._variety[corpus.document[tokens]],
        )

    def duck_scores(self, tokens: Ints) -> Floats:
        return duck_scores(self.corpus, self._tokens[tokens], self._levels, self._weights)

    def count_features(self, tokens: Ints) -> Floats:
        examples, positions = wide_examples(self.corpus, self._tokens[tokens])
        levels = tuple(level for level in self._levels if level in ("corpus", "language"))
        return features.count_features(duck_over(self.corpus, examples, levels))[:, positions]
