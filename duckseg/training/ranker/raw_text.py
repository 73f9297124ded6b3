"""The parts of the lexicon that need no labels."""

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array, hstack
from scipy.sparse.linalg import eigsh
from wordfreq import get_frequency_dict

from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.letters import Letters, joined
from duckseg.methods.ranker.lexicon import FREQUENCY_STEPS, USAGE_STEPS
from duckseg.methods.ranker.tables import Table
from duckseg.text.document import Break
from duckseg.util.arrays import Floats, Ints, Mask, sums

_DIMENSIONS = 48


def frequency_table(raw: Corpus, raw_weight: float, wordfreq_weight: float, in_gold: Mask) -> Table:
    """Each form's log frequency: its weighted counts in the raw text and in 100 million words of `wordfreq`.

    Where the raw text is also the gold, each form counts once less. Else the network would never meet an
    unseen word in training.
    """
    listed = get_frequency_dict("he", "large")
    keys, word = np.unique(Letters([*listed, *raw.vocabulary.forms]).whole_keys(), return_inverse=True)
    own = np.bincount(raw.form) - (np.bincount(raw.form, in_gold) > 0)
    counts = np.append(np.fromiter(listed.values(), np.float64) * 1e8 * wordfreq_weight, own * raw_weight)
    levels = np.round(np.log1p(sums(word, counts)) * FREQUENCY_STEPS).astype(np.uint8)
    return Table.of(keys[levels > 1], levels[levels > 1])


def usage_table(raw: Corpus, in_genre: Mask) -> Table:
    """`Lexicon.usage`, from the raw text. `in_genre` marks the tokens of the genre that forms lean to."""
    letters = Letters(raw.vocabulary.forms)
    keys, spelling = np.unique(letters.whole_keys(), return_inverse=True)
    word = spelling[raw.form]
    counts = np.bincount(word)
    inside, share = np.bincount(word, in_genre), np.clip(in_genre.mean(), 0.01, 0.99)
    leaning = np.log((inside / share + 5) / ((counts - inside) / (1 - share) + 5))
    kept = np.flatnonzero(counts >= 2)
    rank = np.argsort(np.argsort(-counts, kind="stable"))[spelling]
    vectors = _vectors(_neighbour_counts(raw, letters, word, rank)[kept], counts[kept])
    rows = np.column_stack([np.log1p(counts[kept]) / 3, leaning[kept] / 2, vectors / 2])
    return Table.of(keys[kept], np.clip(np.round(rows * USAGE_STEPS), -127, 127).astype(np.int8))


def _neighbour_counts(raw: Corpus, letters: Letters, word: Ints, rank: Ints) -> csr_array:
    """How often each word stands beside each common word, and beside words with each edge."""
    start, end = letters.first[:-1], letters.first[1:]
    edges = [
        letters.keys(start, np.minimum(start + 2, end)),
        letters.keys(np.maximum(end - 2, start), end),
        joined(letters.keys(start, start + 1), letters.keys(end - 1, end)),
    ]
    classes = [np.minimum(rank, 1000) + 1]
    classes += [np.where(rank < 150, 0, np.unique(edge, return_inverse=True)[1] + 1) for edge in edges]
    opens, ones = raw.breaks >= Break.SENTENCE, np.ones(len(word), np.float32)
    blocks = [
        coo_array((ones, (word, np.where(is_edge, 0, np.roll(each[raw.form], side))))).tocsr()
        for side, is_edge in ((1, opens), (-1, np.roll(opens, -1)))
        for each in classes
    ]
    return hstack(blocks, format="csr")


def _vectors(neighbours: csr_array, counts: Ints) -> Floats:
    """The main components of the square roots of the counts, shrunk for rare words."""
    matrix = _unit_rows(neighbours.sqrt())
    matrix = matrix[:, np.flatnonzero(matrix.sum(axis=0) > min(3, len(counts) / 1000))]
    matrix = _unit_rows(matrix @ diags_array(matrix.sum(axis=0) ** -0.25))
    weights = np.minimum(counts, 30) / np.minimum(counts, 30).sum()
    mean = weights @ matrix
    covariance = (matrix.T @ (diags_array(weights) @ matrix)).toarray() - np.outer(mean, mean)
    variances, axes = eigsh(covariance, _DIMENSIONS, v0=np.ones(len(mean)))
    axes = axes / variances**0.25
    vectors = matrix @ axes - mean @ axes
    shrunk: Floats = vectors / vectors.std() * np.sqrt(counts / (counts + 4))[:, None]
    return shrunk


def _unit_rows(matrix: csr_array) -> csr_array:
    return diags_array(1 / np.sqrt((matrix * matrix).sum(axis=1) + 1e-12)) @ matrix
