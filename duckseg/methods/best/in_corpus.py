"""`best` over a corpus in memory."""

from functools import cached_property

import numpy as np

from duckseg.candidates.vocabulary import Vocabulary
from duckseg.context.corpus import Corpus
from duckseg.context.levels import Levels
from duckseg.methods.best import features
from duckseg.methods.best.candidates import patterns_with_unlisted, prior_with_unlisted
from duckseg.methods.best.features import Words
from duckseg.methods.best.opinions import NO_OPINIONS
from duckseg.methods.best.reranker import Reranker
from duckseg.methods.duck.in_corpus import duck_over, duck_scores, wide_examples
from duckseg.methods.ranker import prior, two_word_readings
from duckseg.methods.ranker.model import Ranker
from duckseg.text.document import Break
from duckseg.util.arrays import Floats, Ints


class CorpusInputs:
    """`scoring.Inputs` for some ascending tokens of a corpus."""

    opinions = NO_OPINIONS

    def __init__(self, corpus: Corpus, tokens: Ints, prior: Floats, levels: Levels, weights: Floats) -> None:
        """`weights` are DUCK's."""
        self.corpus, self.batch, self.prior = corpus, corpus.batch(tokens), prior
        self._tokens, self._levels, self._weights = tokens, levels, weights

    @classmethod
    def ranked(
        cls, ranker: Ranker, reranker: Reranker, corpus: Corpus, until: int, levels: Levels, weights: Floats
    ) -> "CorpusInputs":
        """Runs the ranker over the documents before that token, and adds the unlisted candidates."""
        tokens, listed = np.arange(until), corpus.vocabulary
        listed_prior, lost = prior(ranker, corpus, until), two_word_readings(ranker, corpus, tokens)
        if lost or reranker.cuts or reranker.prefixes or reranker.suffixes:
            patterns = patterns_with_unlisted(listed.forms, listed.affixes, reranker, lost, {})
            corpus = corpus.with_candidates(Vocabulary(listed.forms, listed.affixes, patterns))
        return cls(corpus, tokens, prior_with_unlisted(corpus.batch(tokens), listed_prior), levels, weights)

    @cached_property
    def words(self) -> Words:
        corpus, tokens = self.corpus, self._tokens
        word, joins = np.append(corpus.word + 1, 0), np.append(corpus.breaks < Break.SENTENCE, False)
        return Words(
            ["", *corpus.words],
            word[tokens],
            word[tokens - 1] * joins[tokens],
            word[tokens + 1] * joins[tokens + 1],
        )

    def duck_scores(self, tokens: Ints) -> Floats:
        return duck_scores(self.corpus, self._tokens[tokens], self._levels, self._weights)

    def count_features(self, tokens: Ints) -> Floats:
        examples, positions = wide_examples(self.corpus, self._tokens[tokens])
        levels = tuple(level for level in self._levels if level in ("corpus", "language"))
        return features.count_features(duck_over(self.corpus, examples, levels))[:, positions]
