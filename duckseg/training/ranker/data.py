"""Builds the datasets: the gold, and the raw text with a teacher's pseudo-labels."""

from dataclasses import replace

import numpy as np

from duckseg.candidates.vocabulary import Vocabulary
from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.backend import Parameters
from duckseg.methods.ranker.context_features import ContextFeatures, FormAttributes
from duckseg.methods.ranker.features import Features, Spans, label_count_features, memory_keys
from duckseg.methods.ranker.lexicon import Lexicon
from duckseg.methods.ranker.tables import Table
from duckseg.training.ranker.dataset import CHUNK, Dataset
from duckseg.training.ranker.labels import PARTS, Gold, memory_table
from duckseg.training.ranker.raw_text import frequency_table, usage_table
from duckseg.training.ranker.readings import Readings
from duckseg.util.arrays import Ints, Mask, firsts, softmax, sums, take_rows

_INVERSE_TEMPERATURE = 0.5
"""The teacher is overconfident, so its probabilities are raised to this power."""
_LISTED_BONUS = np.log(40)
"""How much likelier a listed reading is than the teacher thought. The sentence can still overrule it."""
_LISTED_FLOOR = -1.5
"""A listed reading is first raised to this mean score, or a teacher that ruled it out would never relent."""


class TrainingData:
    """The gold, the raw text and the listed readings. `is_known` marks the gold that training may see."""

    def __init__(self, gold: Gold, raw: Corpus, readings: Readings) -> None:
        self.gold, self._raw = gold, raw
        self._spans = _all_spans(gold.corpus.vocabulary)
        self._listed = _all_spans(readings.vocabulary), readings.marks(readings.vocabulary)[:, None]
        self._marks = readings.marks(raw.vocabulary)
        self._frequencies, self._usage = frequency_table(raw), usage_table(raw)

    def lexicon(self, is_known: Mask) -> Lexicon:
        """The raw text's statistics, and the label counts of the known gold and the list."""
        return Lexicon(self._frequencies, self._usage, self._memory(is_known))

    def gold_tokens(self, is_used: Mask) -> Ints:
        """Those of the marked tokens that have several candidates, the right one among them."""
        corpus = self.gold.corpus
        return np.flatnonzero(is_used & (self.gold.choices >= 0) & (corpus.vocabulary.sizes[corpus.form] > 1))

    def gold_dataset(self, is_known: Mask) -> Dataset:
        """No known token sees its own part's gold, or the network would learn that memory never fails."""
        gold, corpus, lexicon = self.gold, self.gold.corpus, self.lexicon(is_known)
        part = np.where(is_known, gold.part, PARTS)
        pairs, entry = np.unique(part << 32 | corpus.form, return_inverse=True)
        keys, memories = memory_keys(self._spans), []
        for number in np.unique(part):
            rows, _ = take_rows(self._spans.first, pairs[pairs >> 32 == number] & 0xFFFFFFFF)
            memories.append(label_count_features(self._memory(is_known & (part != number)), keys[:, rows]))
        features = Features.of(self._spans, lexicon)
        context = _context_features(corpus, self._spans, features)
        features = replace(features.take(pairs & 0xFFFFFFFF), label_counts=np.concatenate(memories))
        first = firsts(corpus.vocabulary.sizes[corpus.form])
        targets = np.zeros(first[-1], np.float32)
        targets[(first[:-1] + gold.choices)[gold.choices >= 0]] = 1
        return Dataset(context, features, entry, first, targets)

    def raw_tokens(self, count: int) -> Ints:
        """Chunks of ambiguous tokens, by preference those with rare words."""
        form = self._raw.form
        tokens = np.flatnonzero(self._raw.vocabulary.sizes[form] > 1)
        chunks = tokens[: len(tokens) // CHUNK * CHUNK].reshape(-1, CHUNK)
        rarity = (np.bincount(form)[form[chunks]] ** -0.5).mean(axis=1)
        order = np.argsort(-rarity * np.random.default_rng(0).random(len(rarity)) ** 0.5)
        return chunks[np.sort(order[: count // CHUNK])].ravel()

    def raw_datasets(self, is_known: Mask) -> tuple[Dataset, Dataset]:
        """The raw text with the list in memory, and without. They share their targets, as yet all zero."""
        raw, lexicon, spans = self._raw, self.lexicon(is_known), _all_spans(self._raw.vocabulary)
        first = firsts(raw.vocabulary.sizes[raw.form])
        features = Features.of(spans, lexicon)
        context = _context_features(raw, spans, features)
        dataset = Dataset(context, features, raw.form, first, np.zeros(first[-1], np.float32))
        unlisted = label_count_features(self._memory(is_known, with_list=False), memory_keys(spans))
        return dataset, replace(dataset, features=replace(features, label_counts=unlisted))

    def pseudo_label(self, dataset: Dataset, teacher: Parameters, tokens: Ints) -> None:
        """Sets the targets of these raw tokens to the teacher's answers, corrected by the list."""
        batch = self._raw.batch(tokens)
        scores = _INVERSE_TEMPERATURE * np.log(dataset.predict(teacher, tokens) + 1e-30)
        usual = sums(batch.candidate, scores)[batch.candidate] / np.bincount(batch.candidate)[batch.candidate]
        scores += self._marks[batch.candidate] * (_LISTED_BONUS + np.maximum(_LISTED_FLOOR - usual, 0))
        dataset.targets[take_rows(dataset.first, tokens)[0]] = softmax(scores, batch.first)

    def _memory(self, is_known: Mask, with_list: bool = True) -> Table:
        spans, marks = self._listed
        return memory_table([(self._spans, self.gold.counts(is_known)), (spans, marks * with_list)])


def _context_features(corpus: Corpus, spans: Spans, features: Features) -> ContextFeatures:
    return ContextFeatures(FormAttributes.of(spans, features), corpus.form, corpus.breaks, corpus.document)


def _all_spans(vocabulary: Vocabulary) -> Spans:
    return Spans(vocabulary, np.arange(len(vocabulary)))
