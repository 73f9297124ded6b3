"""The local model: a hidden Markov model over a sentence's candidates, and its joins with DUCK."""

import numpy as np

from duckseg.context.corpus import Corpus, Numbering
from duckseg.context.levels import Levels
from duckseg.methods.duck.published import witness_counts
from duckseg.methods.hmm.counts import START, HmmCounts
from duckseg.text.document import Break
from duckseg.util.arrays import Floats, Ints, Mask, firsts, normalised, sums, take_rows

_LONGEST_CHAIN = 250
"""A longer sentence restarts here, which bounds the number of array steps."""
_ENOUGH_WITNESSES = 5


class Hmm:
    """The model laid over consecutive tokens of a corpus."""

    def __init__(self, model: HmmCounts, corpus: Corpus, tokens: Ints) -> None:
        vocabulary = corpus.vocabulary
        self._corpus, self._tokens = corpus, tokens
        self._batch = batch = corpus.batch(tokens)
        forms, form = np.unique(batch.form, return_inverse=True)
        words = [vocabulary.forms[number] for number in forms.tolist()]
        states = [candidate for word in words for candidate in vocabulary.affixes.candidates(word)]
        state = take_rows(firsts(vocabulary.sizes[forms]), form)[0]
        entries, exits = Numbering(), Numbering({START: 0})
        self._entry = entries.of(list(map(model.entry, states)))[state]
        self._exit = exits.of(list(map(model.exit, states)))[state]
        self._lifts = model.lifts(list(exits), list(entries))
        self._initial = normalised(np.array(list(map(model.probability, states)))[state], batch.first)
        self.unseen: Mask = np.array([word not in model.forms for word in words])[form]

    def posteriors(self, initial: Floats | None = None, replaced: Mask | None = None) -> Floats:
        """Forward-backward over all sentences at once. `initial` stands in for the `replaced` tokens' own."""
        batch, local = self._batch, self._initial
        if initial is not None:
            local = initial if replaced is None else np.where(replaced[batch.token], initial, local)
        index = np.arange(len(batch))
        opens = self._corpus.breaks[self._tokens] >= Break.SENTENCE
        depth = (index - np.maximum.accumulate(np.where(opens, index, 0))) % _LONGEST_CHAIN
        columns = np.split(np.argsort(depth, kind="stable"), np.cumsum(np.bincount(depth))[:-1])[1:]
        forward = local * np.where(opens[batch.token], self._lifts[0, self._entry], 1)
        backward = np.ones(len(local))
        for tokens in columns:
            self._pass(forward, tokens - 1, tokens)
        for tokens in reversed(columns):
            self._pass(backward, tokens, tokens - 1, local)
        return normalised(forward * backward, batch.first)

    def _pass(self, messages: Floats, sources: Ints, targets: Ints, local: Floats | None = None) -> None:
        """Multiplies the targets' messages by what their neighbours send: backwards if `local` is given."""
        batch = self._batch
        to, sizes = take_rows(batch.first, targets)
        of, counts = take_rows(batch.first, np.repeat(sources, sizes))
        pair = np.repeat(np.arange(len(to)), counts)
        if local is None:
            sent = messages[of] * self._lifts[self._exit[of], self._entry[to[pair]]]
        else:
            sent = messages[of] * local[of] * self._lifts[self._exit[to[pair]], self._entry[of]]
        messages[to] = normalised(messages[to] * sums(pair, sent), firsts(sizes))

    def has_evidence(self, levels: Levels) -> Mask:
        """Whether the text itself has enough witnesses for each token. The language nearly always has."""
        counts = np.zeros(len(self._batch))
        for level in set(levels) - {"language"} or levels:
            counts = np.maximum(
                counts, sums(self._batch.token, witness_counts(self._corpus, self._tokens, level))
            )
        return counts >= _ENOUGH_WITNESSES

    def more_confident(self, duck: Floats) -> Floats:
        """For each token, its own probabilities or DUCK's, whichever has the higher maximum."""
        own, starts = self.posteriors(), self._batch.first[:-1]
        is_surer = np.maximum.reduceat(duck, starts) > np.maximum.reduceat(own, starts)
        return np.where(is_surer[self._batch.token], duck, own)
