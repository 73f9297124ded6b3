"""The one interface to every method: documents in, probabilities out."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from duckseg.candidates.affixes import Affixes
from duckseg.candidates.segmented import Segmented
from duckseg.context.corpus import Corpus
from duckseg.context.levels import Levels
from duckseg.methods.best import scoring
from duckseg.methods.best.in_corpus import CorpusInputs
from duckseg.methods.duck.in_corpus import duck_scores
from duckseg.methods.duck.published import published
from duckseg.methods.duck.self_training import self_trained_weights
from duckseg.methods.duck.unknown import resegmented
from duckseg.methods.hmm.decoding import Hmm
from duckseg.methods.ranker.model import trained_affixes
from duckseg.methods.thorough import installation, loading
from duckseg.methods.thorough.blend import VARIETY, Ask, OnProgress
from duckseg.methods.thorough.conventions import under_lists
from duckseg.methods.thorough.in_corpus import Rereader
from duckseg.model import Model, shipped_model
from duckseg.text.document import Document
from duckseg.util.arrays import Floats, Ints, softmax

Method = Callable[[Model, Corpus, Ints, Levels], Floats]
"""Probabilities for the candidates of the given tokens of a corpus."""


def _duck(model: Model, corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    weights = model.duck.weights(corpus.vocabulary.affixes, levels)
    return softmax(duck_scores(corpus, tokens, levels, weights), corpus.batch(tokens).first)


def _self_trained(model: Model, corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    weights = self_trained_weights(corpus, levels)
    return softmax(duck_scores(corpus, tokens, levels, weights), corpus.batch(tokens).first)


def _hmm(model: Model, corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    return Hmm(model.hmm, corpus, tokens).posteriors()


def _hmm_unseen(model: Model, corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    hmm = Hmm(model.hmm, corpus, tokens)
    return hmm.posteriors(_duck(model, corpus, tokens, levels), hmm.unseen)


def _hmm_all(model: Model, corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    return Hmm(model.hmm, corpus, tokens).posteriors(_duck(model, corpus, tokens, levels))


def _hmm_evidence(model: Model, corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    hmm = Hmm(model.hmm, corpus, tokens)
    return hmm.posteriors(_duck(model, corpus, tokens, levels), hmm.has_evidence(levels))


def _hmm_confident(model: Model, corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    return Hmm(model.hmm, corpus, tokens).more_confident(_duck(model, corpus, tokens, levels))


def _published(model: Model, corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    return published(corpus, tokens, levels)


_OVER_LISTED_CANDIDATES: dict[str, Method] = {
    "published": _published,
    "self-trained": _self_trained,
    "duck": _duck,
    "hmm": _hmm,
    "hmm+unseen": _hmm_unseen,
    "hmm+all": _hmm_all,
    "hmm+evidence": _hmm_evidence,
    "hmm+confident": _hmm_confident,
}
RANKED = ("best", "thorough")
"""The methods that start from the ranker's prior, and that a project's reranker corrects."""
METHODS = (*_OVER_LISTED_CANDIDATES, *RANKED)


def encoder_for(model: Model, affixes: Affixes) -> Ask:
    """The encoder with the model's adapter, answering for the candidates of these lists."""
    return under_lists(affixes, trained_affixes(model.files, VARIETY), loading.load(model.adapter))


def _rereader(model: Model, affixes: Affixes, on_progress: OnProgress | None) -> Rereader:
    installation.require()
    # The encoder loads at the first question, and older text may raise none.
    return Rereader(lambda asked: encoder_for(model, affixes)(asked), model.adapter.blend, on_progress)


def segment(
    documents: Sequence[Document],
    method: str | None = None,
    levels: Levels | None = None,
    context: Sequence[Document] = (),
    affixes: Affixes | None = None,
    unknown_words: bool = False,
    model: Model | None = None,
    variety: str | None = None,
    on_progress: OnProgress | None = None,
) -> Iterator[Segmented]:
    """Each document's tokens with their candidates' probabilities. The documents are one corpus.

    `context` adds witnesses and is not scored. Gold in the documents is not looked at.

    `unknown_words` adds a second look at the forms that the language level lacks. `variety` is for the
    documents that state none; if it is empty, their words decide. The method, levels, affixes and variety
    default to the model's, and the model to the shipped one. `on_progress` follows the encoder of `thorough`.
    """
    model = model or shipped_model()
    method, affixes, levels = method or model.method, affixes or model.affixes, levels or model.levels
    reread = _rereader(model, affixes, on_progress) if method == "thorough" else None
    if method == "published":
        affixes = affixes.without_suffixes()
    corpus = Corpus([*documents, *context], affixes)
    tokens = np.arange(corpus.first[len(documents)])
    varieties = model.varieties.of(corpus, model.variety if variety is None else variety)[: len(documents)]
    if not len(tokens):
        probabilities: Floats = np.zeros(0)
    elif method in RANKED:
        weights = model.duck.weights(affixes, levels)
        inputs = CorpusInputs.ranked(
            model.varieties, model.reranker, corpus, varieties, levels, weights, reread
        )
        parts = [scoring.probabilities(model.reranker, part) for part in inputs.in_parts()]
        corpus, probabilities = inputs.corpus, np.concatenate(parts)
    else:
        probabilities = _OVER_LISTED_CANDIDATES[method](model, corpus, tokens, levels)
    if unknown_words:
        probabilities = resegmented(corpus, tokens, probabilities)
    first = corpus.batch(tokens).first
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
                variety=varieties[index],
            ).with_own_tokens()
        )
