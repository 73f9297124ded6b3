"""What the network sees of each candidate of a form, whatever the sentence."""

from dataclasses import dataclass

import numpy as np

from duckseg.candidates.vocabulary import Vocabulary
from duckseg.methods.ranker.letters import Letters, joined
from duckseg.methods.ranker.lexicon import FREQUENCY_STEPS, PREFIXES, USAGE_STEPS, Lexicon
from duckseg.methods.ranker.tables import Table
from duckseg.util.arrays import Floats, Ints, Keys, firsts, take_rows
from duckseg.util.hashing import SPREAD

EMBEDDING_BITS = 18
"""Features are hashed into an embedding table of two to this power rows."""
_COMMON = 7 * FREQUENCY_STEPS
"""A word this frequent, about once in 100,000, has a row of its own in the embedding table."""
_LEVELS = np.arange(256, dtype=np.float32) / FREQUENCY_STEPS


class Spans:
    """Where each candidate's form and stem lie in the letters of some of a vocabulary's forms."""

    def __init__(self, vocabulary: Vocabulary, forms: Ints) -> None:
        candidates, sizes = take_rows(vocabulary.first, forms)
        self.first = firsts(sizes)
        self.letters = Letters([vocabulary.forms[form] for form in forms.tolist()])
        self.start = np.repeat(self.letters.first[:-1], sizes)
        self.end = np.repeat(self.letters.first[1:], sizes)
        self.stem_start = self.start + vocabulary.prefix_length[candidates]
        self.stem_end = self.end - vocabulary.suffix_length[candidates]
        self.stems = self.letters.keys(self.stem_start, self.stem_end)

    def with_stem_at(self, start: Ints, end: Ints) -> Ints:
        """The candidate of the same form with its stem there, or else a neighbour of it."""
        own = self.stem_start << 32 | self.stem_end
        order = np.argsort(own)
        last = np.repeat(self.first[1:] - 1, np.diff(self.first))
        return order[np.minimum(np.searchsorted(own[order], start << 32 | end), last)]


def memory_keys(spans: Spans) -> Keys:
    """A row of keys for each kind that labels are counted by. `label_count_features` names them."""
    keys, stems = spans.letters.keys, spans.stems
    prefix, suffix = spans.stem_start - spans.start, spans.end - spans.stem_end
    form, host = keys(spans.start, spans.end), keys(spans.stem_start, spans.end)
    kinds = [
        joined(joined(form, prefix), suffix),
        form,
        stems,
        host,
        joined(host, suffix),
        joined(stems, suffix > 0),
        joined(stems, prefix > 0),
        joined(keys(spans.start, spans.stem_end), prefix),
        keys(spans.stem_start, spans.stem_end - 1),
    ]
    return np.stack([joined(kind, number) for number, kind in enumerate(kinds)])


def label_count_features(memory: Table, keys: Keys) -> Floats:
    """How often the labels have this cut, another cut, and this stem or host in other forms."""
    counts = memory[keys.ravel()].reshape(*keys.shape, -1).astype(np.float32)
    totals = counts @ np.ones(counts.shape[2], np.float32)
    cut, form, stem, host, host_cut, *relatives = totals
    columns = [*counts[0].T, *(counts[1] - counts[0]).T, cut, form - cut, host - host_cut]
    found = np.maximum(np.stack([*columns, *(each - cut for each in (stem, host_cut, *relatives))]), 0)
    return np.ascontiguousarray(np.concatenate([np.log1p(found) / 2, found / (found + 0.5)]).T)


def _embedding_ids(spans: Spans, frequencies: Ints) -> Ints:
    """The hashed features of each candidate: affixes, letters, word patterns and common words."""
    letters, start, end = spans.letters, spans.stem_start, spans.stem_end
    length = np.minimum(end - start, 10).astype(np.uint64)
    prefix, suffix = letters.keys(spans.start, start), letters.keys(end, spans.end)
    heads = [letters.keys(start, np.minimum(start + size, end)) for size in (1, 2, 3)]
    tails = [letters.keys(np.maximum(end - size, start), end) for size in (1, 2, 3)]
    places = [start + 1, start + 2, start + 3, end - 2, end - 3]
    is_common = frequencies > _COMMON
    is_common_form = np.repeat(is_common[spans.first[:-1]], np.diff(spans.first))
    keys: list[Ints] = [
        prefix,
        suffix,
        length,
        *heads,
        *tails,
        *(letters.codes.take(at, mode="clip") * ((at >= start) & (at < end)) for at in places),
        letters.keys(np.maximum(start - 1, spans.start), start + 1) + (start > spans.start),
        joined(tails[0], suffix),
        spans.stems * is_common,
        joined(joined(prefix, spans.stems), suffix) * is_common_form,
        letters.templates(start, end) * (length < 8),
        joined(letters.templates(start, np.minimum(start + 4, end)), length),
        joined(letters.templates(np.maximum(end - 4, start), end), length),
        joined(letters.keys(spans.start, np.minimum(spans.start + 2, spans.end)), start - spans.start),
        joined(letters.keys(np.maximum(spans.end - 2, spans.start), spans.end), spans.end - end),
    ]
    salted = joined(np.stack(keys, 1).astype(np.uint64), np.arange(len(keys)) << 40) * SPREAD
    return (salted >> np.uint64(64 - EMBEDDING_BITS)).astype(np.int32)


@dataclass(frozen=True)
class Features:
    """A row for each candidate. Those of form f are `first[f]:first[f + 1]`, the uncut one first."""

    first: Ints
    profiles: Ints
    """The log frequencies of the stem's relatives: see `Lexicon.profiles`."""
    usage: Ints
    """The stem's row of `Lexicon.usage`."""
    tags: Ints
    """The stem's row of `Lexicon.tags`."""
    label_counts: Floats
    embedding_ids: Ints
    host: Ints
    """How many rows away the candidate with the same prefix and no suffix is."""
    base: Ints
    """The same for the one with the same suffix and no prefix."""

    @classmethod
    def of(cls, spans: Spans, lexicon: Lexicon) -> "Features":
        rows = np.arange(len(spans.stems))
        _, sample, stem = np.unique(spans.stems, return_index=True, return_inverse=True)
        profiles = lexicon.profiles(spans.letters, spans.stem_start[sample], spans.stem_end[sample])[stem]
        return cls(
            spans.first,
            profiles,
            lexicon.usage[spans.stems],
            lexicon.tags[spans.stems],
            label_count_features(lexicon.memory, memory_keys(spans)),
            _embedding_ids(spans, profiles[:, 0]),
            spans.with_stem_at(spans.stem_start, spans.end) - rows,
            spans.with_stem_at(spans.start, spans.stem_end) - rows,
        )

    def take(self, forms: Ints) -> "Features":
        """The features of these forms alone, in this order."""
        rows, sizes = take_rows(self.first, forms)
        _, *columns = vars(self).values()
        return Features(firsts(sizes), *(column.take(rows, axis=0) for column in columns))

    def inputs(self) -> tuple[Floats, Floats]:
        """Numbers of about unit size: those of each stem, and those that compare it with its form."""
        rows = np.arange(len(self.host))
        whole, host, base = (
            np.repeat(self.first[:-1], np.diff(self.first)),
            rows + self.host,
            rows + self.base,
        )
        peak = np.ascontiguousarray(self.profiles[:, : len(PREFIXES)].T).max(axis=0)
        levels = self.profiles.astype(np.float32)
        relative = levels - (peak - np.float32(5 * FREQUENCY_STEPS))[:, None]
        np.maximum(relative, -3 * FREQUENCY_STEPS, out=relative)
        relative *= self.profiles > 0
        relative *= 0.4 / FREQUENCY_STEPS
        levels *= 0.2 / FREQUENCY_STEPS
        levels -= 0.5
        usage = self.usage * np.float32(1 / USAGE_STEPS)
        top, own, vectors = _LEVELS[peak], _LEVELS[self.profiles[whole, 0]], usage[:, 2:]
        likeness = np.einsum("ij,ij->i", vectors, vectors[whole]) * (3 / vectors.shape[1])
        comparisons = [(top[other] - own) * 0.4 for other in (rows, whole, host, base)]
        scalars = np.stack([*comparisons, top * 0.2 - 1, likeness, likeness[host]], 1)
        tags = np.unpackbits(self.tags.astype(np.uint8)[:, None], axis=1)
        return (
            np.concatenate([relative, levels, usage, tags], 1),
            np.concatenate([relative[host, : len(PREFIXES)], tags[host], scalars, self.label_counts], 1),
        )
