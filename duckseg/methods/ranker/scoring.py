"""Runs the network over a corpus, a part at a time so that memory stays bounded."""

from collections.abc import Iterator
from copy import copy
from itertools import pairwise

import numpy as np

from duckseg.candidates.affixes import affixes_for
from duckseg.candidates.vocabulary import Vocabulary
from duckseg.context.corpus import Corpus
from duckseg.methods.ranker import network
from duckseg.methods.ranker.backend import NumpyBackend
from duckseg.methods.ranker.context_features import ContextFeatures, FormAttributes, unknown_word_weights
from duckseg.methods.ranker.features import Features, Spans
from duckseg.methods.ranker.model import Ranker
from duckseg.methods.ranker.points import PointedTokens
from duckseg.methods.ranker.vowels import has_points
from duckseg.util.arrays import Floats, Ints, firsts, softmax, sums, take_rows
from duckseg.util.threads import in_threads

_RUN = 1_500_000
"""The most tokens that share one pass over their forms. A longer document is read in parts of this size."""
_BLOCK = 30_000
"""Whole documents are read together up to about this many tokens, which fit the processor's cache."""
_FORMS_AT_ONCE = 1024
_TOKENS_AT_ONCE = 2048
_SURE_WITHOUT_CONTEXT = 0.999
"""Policy, for speed: a form this sure out of context is not looked at in its sentences."""
PROBABILITY_FLOOR = 1e-5
"""Policy: the network is never taken to be surer than this. Only vowel points rule a candidate out."""
_TINY = 1e-20


def prior(ranker: Ranker, corpus: Corpus, until: int | None = None) -> Floats:
    """A log-probability for each candidate of each token. It depends on no other document.

    With `until`, the documents that start at that token or later are left out.
    """
    first = corpus.first if until is None else corpus.first[: np.searchsorted(corpus.first, until) + 1]
    full = _with_suffixes(corpus, ranker.affixes.lists["suffixes"])
    projection = None if full is corpus else _projection(full.vocabulary, corpus.vocabulary)
    parts: list[Floats] = [np.zeros(0, np.float32)]
    for run in _runs(first):
        probabilities = _probabilities(full, run, ranker)
        if projection is not None:
            tokens = np.arange(run.start, run.stop)
            wide, narrow = full.batch(tokens), corpus.batch(tokens)
            places = narrow.first[wide.token] + projection[wide.candidate]
            probabilities = sums(places, probabilities, narrow.first[-1])
        probabilities = np.maximum(probabilities, PROBABILITY_FLOOR)
        if any(map(has_points, corpus.words)):
            tokens = np.arange(run.start, run.stop)
            ranker.points.apply(
                PointedTokens.among(corpus, tokens), probabilities, corpus.batch(tokens).first
            )
        parts.append(np.log(probabilities + _TINY, dtype=np.float32))
    return np.concatenate(parts)


def _runs(first: Ints) -> Iterator[slice]:
    """Whole documents together, but for those longer than a run."""
    start = 0
    for begin, end in pairwise(first.tolist()):
        if end - start > _RUN:
            bounds = sorted({start, *range(begin, end, _RUN)})
            if end - begin > _RUN:
                bounds.append(end)
            yield from (slice(*pair) for pair in pairwise(bounds))
            start = bounds[-1]
    if start < first[-1]:
        yield slice(start, int(first[-1]))


class _EncodedForms:
    """The network after its pass over some forms, ready for text that is made of them."""

    def __init__(self, ranker: Ranker, vocabulary: Vocabulary, forms: Ints) -> None:
        self._ops, self._first = NumpyBackend(ranker.parameters), firsts(vocabulary.sizes[forms])
        self._encoding = network.empty_encoding(len(forms), self._first[-1])
        self._context_free, self._needs_context = (
            np.empty(self._first[-1], np.float32),
            np.empty(len(forms), bool),
        )

        def encode(chunk: slice) -> tuple[FormAttributes, network.Encoding[Floats]]:
            spans = Spans(vocabulary, forms[chunk])
            features = Features.of(spans, ranker.lexicon)
            encoding = network.encode_forms(self._ops, features)
            weights = encoding.witness_weights + unknown_word_weights(spans, features)
            return FormAttributes.of(spans, features), encoding._replace(witness_weights=weights)

        chunks = [slice(start, start + _FORMS_AT_ONCE) for start in range(0, len(forms), _FORMS_AT_ONCE)]
        attributes, kept = [], 0
        for chunk, (own, encoding) in zip(chunks, in_threads(encode, chunks), strict=True):
            attributes.append(own)
            first = firsts(own.sizes)
            context_free = softmax(encoding.scores[:, 0], first)
            self._context_free[self._first[chunk.start] :][: len(context_free)] = context_free
            self._needs_context[chunk] = np.maximum.reduceat(context_free, first[:-1]) < _SURE_WITHOUT_CONTEXT
            self._encoding.words[chunk] = encoding.words
            rows, _ = take_rows(first, np.flatnonzero(self._needs_context[chunk]))
            for whole, part in zip(self._encoding[:-1], encoding[:-1], strict=True):
                whole[kept : kept + len(rows)] = part.take(rows, axis=0)
            kept += len(rows)
        self._attributes = FormAttributes(*map(np.concatenate, zip(*attributes, strict=True)))
        self._row = np.cumsum(np.repeat(self._needs_context, self._attributes.sizes)) - 1
        """Each candidate's row in the encoding, which keeps only those of forms that need their context."""

    def probabilities(self, form: Ints, breaks: Ints, document: Ints) -> Floats:
        """For each candidate of each token of whole documents. `form` counts among the encoded forms."""
        ops, encoding, context = (
            self._ops,
            self._encoding,
            ContextFeatures(self._attributes, form, breaks, document),
        )
        candidates, sizes = take_rows(self._first, form)
        probabilities, first = self._context_free[candidates], firsts(sizes)
        unsure = np.flatnonzero(self._needs_context[form])
        for start in range(0, len(unsure), _TOKENS_AT_ONCE):
            tokens = unsure[start : start + _TOKENS_AT_ONCE]
            places, sizes = take_rows(first, tokens)
            neighbours, mask = context.neighbours(tokens)
            contexts = network.encode_contexts(
                ops, encoding.words, form[neighbours], mask, context.genre(tokens)
            )
            token = np.repeat(np.arange(len(tokens)), sizes)
            scores = network.score_candidates(
                ops, encoding, self._row[candidates[places]], contexts, token, context.witnesses(tokens)
            )
            probabilities[places] = softmax(scores[:, 0], firsts(sizes))
        return probabilities


def _probabilities(corpus: Corpus, run: slice, ranker: Ranker) -> Floats:
    is_used = np.bincount(corpus.form[run]) > 0
    encoded = _EncodedForms(ranker, corpus.vocabulary, np.flatnonzero(is_used))
    form, document = (np.cumsum(is_used) - 1)[corpus.form[run]], corpus.document[run]
    heads = np.flatnonzero(np.diff(corpus.first[document] // _BLOCK)) + 1
    blocks = zip(*(np.split(column, heads) for column in (form, corpus.breaks[run], document)), strict=True)
    return np.concatenate(list(in_threads(lambda block: encoded.probabilities(*block), list(blocks))))


def _with_suffixes(corpus: Corpus, suffixes: list[str]) -> Corpus:
    """Where a project does not cut ביתם, the evidence for בית|ם still has to speak against ב|יתם."""
    lists = corpus.vocabulary.affixes.lists
    if set(suffixes) <= set(lists["suffixes"]):
        return corpus
    affixes = affixes_for({**lists, "suffixes": sorted({*lists["suffixes"], *suffixes})})
    full = copy(corpus)
    full.vocabulary = Vocabulary(corpus.vocabulary.forms, affixes)
    return full


def _projection(wide: Vocabulary, narrow: Vocabulary) -> Ints:
    """For each wide candidate, its place among the narrow ones: itself, or itself without the suffix."""
    own = narrow.form << 32 | narrow.prefix_length << 16 | narrow.suffix_length
    order = np.argsort(own, kind="stable")
    chosen = narrow.first[wide.form]
    for suffix_length in (0, wide.suffix_length):
        wanted = wide.form << 32 | wide.prefix_length << 16 | suffix_length
        found = order.take(np.searchsorted(own[order], wanted), mode="clip")
        chosen = np.where(own[found] == wanted, found, chosen)
    places: Ints = chosen - narrow.first[wide.form]
    return places
