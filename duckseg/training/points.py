"""Fits what vowel points say about a cut, on pointed gold."""

from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.letters import joined
from duckseg.methods.ranker.points import PointTables, PointWeights, point_features
from duckseg.methods.ranker.tables import Table
from duckseg.methods.ranker.vowels import Vowels
from duckseg.text.document import Document, cuts_of
from duckseg.text.forms import form_of, surface_cuts
from duckseg.training.meanings import lexicons as dictionaries
from duckseg.training.pointings import Labelled, count_pointings
from duckseg.training.ranker.tags import rows
from duckseg.util.arrays import Floats, Ints, Keys, firsts, softmax

_L2, _ITERATIONS = 0.3, 150
_SMALLEST_WEIGHT = 0.03
_KEPT_POINTS, _PARTLY_POINTED_WEIGHT = 0.25, 0.15
"""Each spelling is also learnt with this share of its letters pointed, and at this weight."""
_POSSESSIVES = {"1S": "י", "1P": "נו", "2S": "ך", "3S": "הו ו ה", "2P": "כם כן", "3P": "הם הן ם ן"}
_OF = "שֶׁלִּ|י שֶׁלְּ|ךָ שֶׁלָּ|ךְ שֶׁלּ|וֹ שֶׁלָּ|הּ שֶׁלָּ|נוּ שֶׁלָּ|כֶם שֶׁלָּ|כֶן שֶׁלָּ|הֶם שֶׁלָּ|הֶן"
"""No dictionary here has these. They are pointed as if ש were a prefix, which in the scheme it is not."""
_OF_REPEATS = 100


def dictionary_words(lexicons: Path) -> list[Document]:
    """UniMorph's pointed verbs and nouns, cut by their features. They bring today's words and patterns."""
    documents = []
    for pieces in (each.split("|") for each in _OF.split()):
        word = "".join(pieces)
        documents += [Document("", word, gold={(0, len(word)): cuts_of(pieces)})] * _OF_REPEATS
    for _, word, features in rows(lexicons, "unimorph-pointed.tsv"):
        word, person = word.strip("־"), features.partition(";PSSD;PSS")[2][:2]
        form = form_of(word)
        suffixes = [each for each in _POSSESSIVES.get(person, "").split() if form.endswith(each)]
        cuts = (1,) if features.endswith(";DEF") else tuple(len(form) - len(each) for each in suffixes[:1])
        if form.isalpha() and bool(person) == bool(suffixes):
            documents.append(Document("", word, gold={(0, len(word)): surface_cuts(word, cuts)}))
    return documents


def headwords(lexicons: Path) -> list[Document]:
    """Wiktionary's pointed headwords, all uncut. They bring the names, loanwords and adjectives."""
    words = set()
    for path in lexicons.glob("wiktionary-forms.tsv"):
        listed = {headword for headword, *_ in dictionaries.rows(path)}
        words |= {sense.pointed for spelling, sense in dictionaries.wiktionary(path) if spelling in listed}
    return [Document("", word, gold={(0, len(word)): ()}) for word in sorted(words) if word]


def train_points(gold: Corpus, uncut: Corpus) -> PointWeights:
    """From the pointed words that have gold, and from a dictionary's headwords."""
    words = Labelled.of(gold)
    return PointWeights.of(PointTables(_weights(words), *count_pointings(words, Labelled.of(uncut))))


def _weights(words: Labelled) -> Table:
    """How common each affix is gets weights of its own, which are then dropped: the ranker knows that."""
    spans, random = words.spans, np.random.default_rng(0)
    # Frequent words would otherwise drown the patterns that rare ones need.
    targets = np.sqrt(words.counts)
    keys = point_features(spans, words.vowels)
    _, feature, uses = np.unique(keys, return_inverse=True, return_counts=True)
    partly = [tuple(each * (random.random() < _KEPT_POINTS) for each in word) for word in words.vowels.words]
    # Each word is learnt a second time without the features that no other word has, as if it were new.
    versions = np.hstack([keys, keys * (uses[feature] > 1), point_features(spans, Vowels(partly))])
    letters = spans.letters.keys
    affixes = [
        joined(letters(spans.start, spans.stem_start), 1),
        joined(letters(spans.stem_end, spans.end), 2),
    ]
    distinct, weights = _fit(
        np.vstack([versions, np.tile(affixes, 3)]),
        np.concatenate([targets, targets, targets * _PARTLY_POINTED_WEIGHT]),
        firsts(np.tile(np.diff(spans.first), 3)),
    )
    is_kept = (np.abs(weights) >= _SMALLEST_WEIGHT) & ~np.isin(distinct, affixes)
    return Table.of(distinct[is_kept], weights[is_kept].astype(np.float16))


def _fit(keys: Keys, targets: Floats, first: Ints) -> tuple[Keys, Floats]:
    """A multinomial regression over each word's candidates, with the distinct keys as its features."""
    feature, candidate = np.nonzero(keys)
    distinct, column = np.unique(keys[feature, candidate], return_inverse=True)
    matrix = csr_array((np.ones(len(column)), (candidate, column)), (keys.shape[1], len(distinct)))
    totals = np.repeat(np.add.reduceat(targets, first[:-1]), np.diff(first))
    # Scaling each feature by how often it occurs lets L-BFGS converge in a tenth of the steps.
    scale = (matrix.T @ totals / 50 + 1) ** -0.5

    def loss(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled * scale
        found = softmax(matrix @ weights, first)
        value = _L2 * weights @ weights / 2 - targets @ np.log(found + 1e-30)
        return value, (matrix.T @ (totals * found - targets) + _L2 * weights) * scale

    start = np.zeros(len(distinct))
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS, "maxcor": 5})
    return distinct, fitted.x * scale
