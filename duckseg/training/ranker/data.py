"""Builds the datasets: the gold, the labelled sentences, and the raw text with a teacher's pseudo-labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from duckseg.candidates.vocabulary import Vocabulary
from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.backend import Parameters
from duckseg.methods.ranker.context_features import ContextFeatures, FormAttributes
from duckseg.methods.ranker.features import Features, Spans, label_count_features, memory_keys
from duckseg.methods.ranker.lexicon import Lexicon
from duckseg.methods.ranker.points import PointedTokens, PointWeights
from duckseg.methods.ranker.tables import Table
from duckseg.training.homographs import Homographs
from duckseg.training.ranker.conventions import frozen_stems, hedged
from duckseg.training.ranker.dataset import CHUNK, Dataset
from duckseg.training.ranker.labels import PARTS, Gold, labelled_tokens, memory_table
from duckseg.training.ranker.raw_text import frequency_table, usage_table
from duckseg.training.ranker.readings import Readings
from duckseg.training.sources import BIBLE, Read, Sources
from duckseg.util.arrays import Floats, Ints, Mask, firsts, softmax, sums, take_rows

_INVERSE_TEMPERATURE = 0.5
"""The teacher is overconfident, so its probabilities are raised to this power."""
_LISTED_BONUS = np.log(40)
"""How much likelier a listed reading is than the teacher thought. The sentence can still overrule it."""
_LISTED_FLOOR = -1.5
"""A listed reading is first raised to this mean score, or a teacher that ruled it out would never relent."""


@dataclass(frozen=True)
class TrainingData:
    """All that one ranker learns from. `is_known` marks the gold that training may see."""

    gold: Gold
    is_own: Mask
    """For each token of the gold, whether it is of this variety."""
    is_modern: Mask
    """For each, whether it is borrowed from modern Hebrew, whose scheme the later rabbinic prose follows."""
    raw: Corpus
    in_genre: Mask
    readings: Readings
    homographs: Homographs | None
    points: PointWeights
    unlabelled: Lexicon
    """Its memory is yet to be filled."""

    @classmethod
    def read(
        cls,
        sources: Sources,
        read: Read,
        readings: Readings,
        homographs: Homographs | None,
        points: PointWeights,
        tags: Table,
    ) -> "TrainingData":
        affixes, files = (
            readings.vocabulary.affixes,
            [*sources.treebanks, *((b, "") for b in sources.borrowed)],
        )
        gold = Gold.of([(read(a) if a else [], read(b) if b else []) for a, b in files], affixes)
        texts = [(path, document) for path in sources.raw for document in read(path)]
        raw = Corpus([replace(document, gold={}) for _, document in texts], affixes)
        in_genre = np.array([path in sources.genre for path, _ in texts])[raw.document]
        in_gold = np.array([bool(document.gold) for _, document in texts])[raw.document]
        frequencies = frequency_table(raw, sources.raw_weight, sources.wordfreq_weight, in_gold)
        lexicon = Lexicon(frequencies, usage_table(raw, in_genre), Table.empty(), tags)
        is_own = gold.treebank < len(sources.treebanks)
        is_modern = ~is_own & np.array([train != BIBLE[0] for train, _ in files])[gold.treebank]
        return cls(gold, is_own, is_modern, raw, in_genre, readings, homographs, points, lexicon)

    def lexicon(self, is_known: Mask) -> Lexicon:
        """With the label counts of the known gold and the list."""
        return replace(self.unlabelled, memory=self._memory(is_known))

    def gold_tokens(self, is_used: Mask) -> Ints:
        return labelled_tokens(self.gold.corpus, self.gold.choices, is_used)

    def gold_dataset(self, is_known: Mask) -> Dataset:
        """No known token sees its own part's gold, or the network would learn that memory never fails."""
        gold, corpus, spans = self.gold, self.gold.corpus, self._gold_spans
        dataset = _dataset(corpus, self.lexicon(is_known), gold.choices)
        part = np.where(is_known, gold.part, PARTS)
        pairs, entry = np.unique(part << 32 | corpus.form, return_inverse=True)
        keys, memories = memory_keys(spans), []
        for number in np.unique(part):
            rows, _ = take_rows(spans.first, pairs[pairs >> 32 == number] & 0xFFFFFFFF)
            memories.append(label_count_features(self._memory(is_known & (part != number)), keys[:, rows]))
        features = replace(dataset.features.take(pairs & 0xFFFFFFFF), label_counts=np.concatenate(memories))
        return replace(dataset, features=features, entry=entry)

    def homograph_dataset(self, homographs: Homographs, is_known: Mask) -> Dataset:
        return _dataset(homographs.corpus, self.lexicon(is_known), homographs.choices)

    def raw_tokens(self, count: int) -> Ints:
        """Chunks of ambiguous tokens, by preference those with rare words."""
        form = self.raw.form
        tokens = np.flatnonzero(self.raw.vocabulary.sizes[form] > 1)
        chunks = tokens[: len(tokens) // CHUNK * CHUNK].reshape(-1, CHUNK)
        rarity = (np.bincount(form)[form[chunks]] ** -0.5).mean(axis=1)
        order = np.argsort(-rarity * np.random.default_rng(0).random(len(rarity)) ** 0.5)
        return chunks[np.sort(order[: count // CHUNK])].ravel()

    def raw_datasets(self, is_known: Mask) -> tuple[Dataset, Dataset]:
        """The raw text with the list in memory, and without. They share their targets, as yet all zero."""
        dataset = _dataset(self.raw, self.lexicon(is_known), np.full(len(self.raw), -1))
        keys = memory_keys(_all_spans(self.raw.vocabulary))
        unlisted = label_count_features(self._memory(is_known, with_list=False), keys)
        return dataset, replace(dataset, features=replace(dataset.features, label_counts=unlisted))

    def pseudo_label(self, dataset: Dataset, teacher: Parameters, tokens: Ints) -> None:
        """Sets these raw tokens' targets to the teacher's answers, corrected by the list and the points."""
        batch, marks = self.raw.batch(tokens), self.readings.marks(self.raw.vocabulary)
        scores: Floats = _INVERSE_TEMPERATURE * np.log(dataset.predict(teacher, tokens) + 1e-30)
        usual = sums(batch.candidate, scores)[batch.candidate] / np.bincount(batch.candidate)[batch.candidate]
        scores += marks[batch.candidate] * (_LISTED_BONUS + np.maximum(_LISTED_FLOOR - usual, 0))
        found, pointed = softmax(scores, batch.first), PointedTokens.among(self.raw, tokens)
        if self.is_modern.any():
            frozen = frozen_stems(self.gold, self._gold_spans, self.is_modern)
            is_frozen = np.isin(_all_spans(self.raw.vocabulary).stems, frozen) & (
                self.raw.vocabulary.suffix_length == 0
            )
            in_later = ~self.in_genre[tokens][batch.token]
            found = hedged(found, batch, marks[batch.candidate] > 0, is_frozen[batch.candidate] & in_later)
        self.points.apply(pointed, found, batch.first)
        dataset.targets[take_rows(dataset.first, tokens)[0]] = found

    @cached_property
    def _gold_spans(self) -> Spans:
        return _all_spans(self.gold.corpus.vocabulary)

    @cached_property
    def _listed(self) -> tuple[Spans, Floats]:
        return _all_spans(self.readings.vocabulary), self.readings.marks(self.readings.vocabulary)[:, None]

    def _memory(self, is_known: Mask, with_list: bool = True) -> Table:
        spans, marks = self._listed
        return memory_table([(self._gold_spans, self.gold.counts(is_known)), (spans, marks * with_list)])


def _dataset(corpus: Corpus, lexicon: Lexicon, choices: Ints) -> Dataset:
    spans, first = _all_spans(corpus.vocabulary), firsts(corpus.vocabulary.sizes[corpus.form])
    features, targets = Features.of(spans, lexicon), np.zeros(first[-1], np.float32)
    targets[(first[:-1] + choices)[choices >= 0]] = 1
    context = ContextFeatures(FormAttributes.of(spans, features), corpus.form, corpus.breaks, corpus.document)
    return Dataset(context, features, corpus.form, first, targets)


def _all_spans(vocabulary: Vocabulary) -> Spans:
    return Spans(vocabulary, np.arange(len(vocabulary)))
