"""The one interface to every method: documents in, probabilities out."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from duckseg.candidates.affixes import Affixes, affixes_for
from duckseg.candidates.segmented import Segmented
from duckseg.context.corpus import Corpus
from duckseg.context.levels import LEVELS, Levels
from duckseg.methods import ranker
from duckseg.methods.duck import duck
from duckseg.methods.duck.in_corpus import duck_scores
from duckseg.methods.duck.published import published
from duckseg.methods.duck.self_training import self_trained_weights
from duckseg.methods.duck.unknown import resegmented
from duckseg.methods.hmm.decoding import Hmm
from duckseg.text.document import Document
from duckseg.util.arrays import Floats, Ints, softmax

Method = Callable[[Corpus, Ints, Levels], Floats]
"""Probabilities for the candidates of the given tokens of a corpus."""


def _duck(corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    weights = duck.shipped_weights(corpus.vocabulary.affixes, levels)
    return softmax(duck_scores(corpus, tokens, levels, weights), corpus.batch(tokens).first)


def _self_trained(corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    weights = self_trained_weights(corpus, levels)
    return softmax(duck_scores(corpus, tokens, levels, weights), corpus.batch(tokens).first)


def _hmm(corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    return Hmm(corpus, tokens).posteriors()


def _hmm_unseen(corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    hmm = Hmm(corpus, tokens)
    return hmm.posteriors(_duck(corpus, tokens, levels), hmm.unseen)


def _hmm_all(corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    return Hmm(corpus, tokens).posteriors(_duck(corpus, tokens, levels))


def _hmm_evidence(corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    hmm = Hmm(corpus, tokens)
    return hmm.posteriors(_duck(corpus, tokens, levels), hmm.has_evidence(levels))


def _hmm_confident(corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    return Hmm(corpus, tokens).more_confident(_duck(corpus, tokens, levels))


METHODS: dict[str, Method] = {
    "published": published,
    "self-trained": _self_trained,
    "duck": _duck,
    "hmm": _hmm,
    "hmm+unseen": _hmm_unseen,
    "hmm+all": _hmm_all,
    "hmm+evidence": _hmm_evidence,
    "hmm+confident": _hmm_confident,
    "best": ranker.best,
}


def segment(
    documents: Sequence[Document],
    method: str = "best",
    levels: Levels = LEVELS,
    context: Sequence[Document] = (),
    affixes: Affixes | None = None,
    unknown_words: bool = False,
) -> Iterator[Segmented]:
    """`context` adds witnesses and is not scored. Gold in the documents is not looked at.

    `unknown_words` adds a second look at the forms that the language level lacks.
    """
    affixes = affixes or affixes_for()
    if method == "published":
        affixes = affixes.without_suffixes()
    corpus = Corpus([*documents, *context], affixes)
    tokens = np.arange(corpus.first[len(documents)])
    probabilities = METHODS[method](corpus, tokens, levels) if len(tokens) else np.zeros(0)
    if unknown_words:
        probabilities = resegmented(corpus, tokens, probabilities)
    first = corpus.batch(tokens).first
    further = ranker.two_word_readings(corpus, tokens) if method == "best" and len(tokens) else {}
    words = np.array(corpus.words, object)
    options = np.fromiter(corpus.options, object, len(words))
    for index, document in enumerate(documents):
        start, end = corpus.first[index : index + 2]
        word = corpus.word[start:end]
        yield (
            Segmented(
                document,
                corpus.tokens[index],
                words[word].tolist(),
                options[word].tolist(),
                first[start : end + 1] - first[start],
                probabilities[first[start] : first[end]],
            )
            .with_candidates(further)
            .with_own_tokens()
        )
