"""What the reranker sees of a candidate: indicators of its spelling and neighbours, and a few numbers.

A saved model's weights go by these names and hashes, so a change here needs a new model format.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.methods.best.candidates import has_learnt_affix
from duckseg.methods.best.constructions import SURE_OF_CONSTRUCTION, Construction, constructions
from duckseg.methods.duck.duck import Duck
from duckseg.methods.ranker.features import Spans
from duckseg.methods.ranker.letters import Letters, joined, key_of, salted
from duckseg.methods.ranker.vowels import Vowels, has_points, vowels_of
from duckseg.text.document import VARIETIES
from duckseg.text.forms import form_of
from duckseg.util.arrays import Floats, Ints, Keys, argmax, firsts, softmax, take_rows
from duckseg.util.hashing import Substrings

PRIOR_FEATURES = ("prior", "learnt_affix")
COUNT_FEATURES = ("host_witnesses", "stem_witnesses", "bare_stem", "learnt_host_frequency")
WITNESS_FEATURES = ("duck", *COUNT_FEATURES)
DUCK_FLOOR = 0.001
"""A policy: it bounds DUCK's say, so that untrained weights, whose scores are far apart, do no harm."""
_LOWEST_PRIOR = -12.0
_VOWEL_LETTERS = [int(key_of(letter)) for letter in "וי"]


@dataclass(frozen=True)
class Words:
    """Tokens as they are spelt, and their neighbours in the sentence. Each array indexes `spellings`."""

    spellings: list[str]
    """The first is empty, and stands for no neighbour."""
    own: Ints
    before: Ints
    after: Ints
    variety: Ints
    """That of each token's document, as an index into `VARIETIES`."""


def prior_features(batch: Batch, prior: Floats) -> Floats:
    """A row for each of `PRIOR_FEATURES`."""
    return np.array([np.maximum(prior, _LOWEST_PRIOR), has_learnt_affix(batch)])


def duck_feature(scores: Floats, first: Ints) -> Floats:
    """The log of DUCK's probability for each candidate, with `DUCK_FLOOR` added."""
    feature: Floats = np.log(softmax(scores, first) + DUCK_FLOOR)
    return feature


def count_features(duck: Duck) -> Floats:
    """A row for each of `COUNT_FEATURES`. With these the text at hand serves as its own lexicon."""
    batch, vocabulary = duck.batch, duck.batch.vocabulary
    features = np.zeros((len(COUNT_FEATURES), batch.first[-1]))
    if corpus := duck.evidence.get("corpus"):
        has_suffix = vocabulary.suffix_length[batch.candidate] > 0
        totals = np.log1p(np.maximum(corpus.totals(corpus.counts), 0))
        bare = corpus.totals(corpus.strengths * (corpus.slots == len(vocabulary.affixes.prefix_slots)))
        features[:3] = totals[corpus.host], totals[corpus.stem] * has_suffix, bare[corpus.stem] * has_suffix
    if (language := duck.evidence.get("language")) and vocabulary.unlisted_counts.any():
        frequency = np.log1p(np.maximum(language.totals(language.counts), 0))[language.host]
        gain = frequency - frequency[batch.first[:-1]][batch.token]
        features[3] = gain * has_learnt_affix(batch)
    return features


class Indicators:
    """Hashed features by name. Those of a word are worked out once for all its tokens.

    Each variety has keys of its own: what mends one ranker's errors would only add to another's.
    """

    def __init__(self, batch: Batch, words: Words, prior: Floats) -> None:
        self._batch, self._words, self._prior = batch, words, prior
        kinds = words.own * len(VARIETIES) + words.variety
        _, example, word = np.unique(kinds, return_index=True, return_inverse=True)
        self._spellings = [words.spellings[each] for each in words.own[example].tolist()]
        forms = batch.form[example]
        self._spans = spans = Spans(batch.vocabulary, forms)
        self.rows: Ints = take_rows(spans.first, word)[0]
        """For each candidate of each token, its column in `of_words`."""
        self._variety = np.repeat(words.variety[example], np.diff(spans.first)).astype(np.uint64)
        keys, start, end = spans.letters.keys, spans.stem_start, spans.stem_end
        last = batch.vocabulary.last_prefix_length[take_rows(batch.vocabulary.first, forms)[0]]
        self._prefix, self._last_prefix = joined(keys(spans.start, start), last), keys(start - last, start)
        self._suffix, self._has_suffix = keys(end, spans.end), (end < spans.end).astype(np.uint64)

    @cached_property
    def of_words(self) -> tuple[list[str], Keys]:
        """The features' names, and a row of keys for each. A key of 0 is no feature."""
        spans, prefix, last_prefix = self._spans, self._prefix, self._last_prefix
        suffix, has_suffix = self._suffix, self._has_suffix
        letters, start, end, stem = spans.letters, spans.stem_start, spans.stem_end, spans.stems
        head1, head2, head3 = letters.keys(start, np.minimum(start + np.array([[1], [2], [3]]), spans.end))
        tail1, tail2 = letters.keys(np.maximum(end - np.array([[1], [2]]), start), end)
        ending2, ending3 = letters.keys(np.maximum(spans.end - np.array([[2], [3]]), spans.start), spans.end)
        host = letters.keys(start, spans.end)
        reading = joined(joined(prefix, stem), suffix)
        features = {
            "prefix": prefix,
            "last_prefix": last_prefix,
            "suffix": suffix,
            "suffix_after_prefix": joined(suffix, start > spans.start),
            "stem_length": np.minimum(end - start, 6).astype(np.uint64),
            "prefix_and_letter": joined(last_prefix, head1),
            "prefix_and_letters": joined(last_prefix, head2),
            "host_start2": head2,
            "host_start3": head3,
            "stem_end1": joined(tail1, has_suffix),
            "stem_end2": joined(tail2, has_suffix),
            "letter_and_suffix": joined(tail1, suffix),
            "ending": joined(ending3, suffix),
            "host_start_and_ending": joined(joined(head1, ending2), suffix),
            "stem_pattern": joined(letters.templates(start, end), has_suffix),
            "stem_consonants": joined(joined(head1, _consonants(letters, start + 1, end)), has_suffix),
            "stem": stem,
            "host": host,
            "prefix_and_stem": joined(prefix, stem),
            "reading": reading,
        }
        names, keys = list(features), salted(features, self._variety)
        if not any(map(has_points, self._spellings)):
            return names, keys
        vowels = Vowels(list(map(vowels_of, self._spellings)))
        pointed = {
            "vowels_at_prefix": joined(
                last_prefix, vowels.keys(np.maximum(start - 1, spans.start), start + 1)
            ),
            "vowels_at_suffix": joined(suffix, vowels.keys(end - 1, np.minimum(end + 1, spans.end))),
            "first_vowel": joined(
                joined(prefix, letters.codes[spans.start]), vowels.keys(spans.start, spans.start + 1)
            ),
            "pointed_stem": joined(stem, vowels.keys(np.minimum(start + 1, end - 1), end - 1)),
            "pointed_reading": joined(reading, vowels.keys(spans.start, spans.end)),
        }
        is_pointed = vowels.keys(spans.start, spans.end) != 0
        # Letters alone must not carry a lesson from לְבֶן to לָבָן.
        keys[names.index("reading"), is_pointed] = 0
        return [*names, *pointed], np.vstack([keys, salted(pointed, self._variety) * is_pointed])

    @cached_property
    def of_tokens(self) -> tuple[list[str], Keys]:
        """The same for the features that depend on the sentence."""
        words, token, rows = self._words, self._batch.token, self.rows
        used, (before, after) = np.unique(np.array([words.before, words.after]), return_inverse=True)
        around = Letters([form_of(words.spellings[each]) for each in used.tolist()])
        start, end = around.first[:-1], around.first[1:]
        whole, first, last = around.keys(
            np.array([start, start, np.maximum(end - 1, start)]),
            np.array([end, np.minimum(start + 1, end), end]),
        )
        before, after, has_suffix = before[token], after[token], self._has_suffix[rows]
        last_letter = self._spans.letters.codes[self._spans.end - 1][rows]
        features = {
            "word_before_and_prefix": joined(whole[before], self._prefix[rows]),
            "word_after_and_prefix": joined(whole[after], self._last_prefix[rows]),
            "word_before_and_suffix": joined(whole[before], has_suffix),
            "word_after_and_suffix": joined(whole[after], has_suffix),
            "letter_before_and_suffix": joined(last[before], self._suffix[rows]),
            "letter_after_and_suffix": joined(joined(first[after], last_letter), has_suffix),
        }
        departures = self._departures()
        names, keys = [*features, *departures], salted(features | departures, self._variety[rows])
        keys[len(features) :] *= np.array(list(departures.values())) != 0
        return names, keys

    def _departures(self) -> dict[str, Keys]:
        """Where the ranker is sure of a `Construction`, how each candidate differs from that; else 0."""
        batch, vocabulary = self._batch, self._batch.vocabulary
        choices = argmax(self._prior, batch.first)
        is_sure = self._prior[batch.first[:-1] + choices] > np.log(SURE_OF_CONSTRUCTION)
        found = (constructions(batch, choices) * is_sure)[batch.token]
        chosen = (vocabulary.first[batch.form] + choices)[batch.token]
        longer = vocabulary.prefix_length[batch.candidate] - vocabulary.prefix_length[chosen]
        has_no_suffix = vocabulary.suffix_length[batch.candidate] == 0
        differs = {
            Construction.INFINITIVE: longer,
            Construction.FROZEN_EXPRESSION: longer,
            Construction.SUFFIXED_PREPOSITION: has_no_suffix,
            Construction.OTHER_SUFFIX: has_no_suffix,
        }
        return {
            str(each.name).lower(): (how * (found & each.value > 0)).astype(np.uint64)
            for each, how in differs.items()
        }


def _consonants(letters: Letters, start: Ints, end: Ints) -> Keys:
    """Keys that leave out ו and י, so that a defective spelling meets the full one."""
    is_kept = (letters.codes != _VOWEL_LETTERS[0]) & (letters.codes != _VOWEL_LETTERS[1])
    position = firsts(is_kept.astype(np.int64))
    return Substrings(letters.codes[is_kept]).keys(position[start], position[end])


def spelling_of(word: str) -> tuple[str, tuple[int, ...]]:
    """Equal for words with the same letters and vowel points, whatever their cantillation."""
    return form_of(word), vowels_of(word) if has_points(word) else ()
