"""DUCK on short typed texts: how one word is cut in each, and which words there speak for it."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.context.language import language_relatives
from duckseg.context.levels import Levels
from duckseg.errors import TooLarge
from duckseg.evaluation.effect.ablation import weights_with
from duckseg.languages import HEBREW
from duckseg.messages import Message
from duckseg.methods.duck.explanation import find_witnesses
from duckseg.methods.duck.in_corpus import duck_over
from duckseg.text.document import Document, pieces_of
from duckseg.text.forms import form_of

MOST_CHARACTERS = 5_000


@dataclass(frozen=True)
class Example:
    """A text that the playground starts with."""

    title: str
    text: str
    additions: list[str]
    """Sentences to add one by one, each with a witness."""


@dataclass(frozen=True)
class Reading:
    """One way to cut the watched word, with the words that bear on it."""

    pieces: list[str]
    probability: float
    witnesses: list[str]
    """The forms that raise its score, over all the levels, the weightiest first."""
    against: list[str]
    """Witnesses whose fitted weight is negative."""
    unweighted: list[str]
    """Witnesses that share the reading's own affix slot, which DUCK does not weigh."""


@dataclass(frozen=True)
class TextRun:
    """Some of the text, in order."""

    text: str
    pieces: list[str] | None = None
    """For an occurrence of the watched word, how DUCK cuts it."""
    witness_for: int | None = None
    """For a witness, the index of its reading."""


@dataclass(frozen=True)
class PlaygroundResult:
    readings: list[Reading]
    """Of the word's first occurrence, in a fixed order so that a flip shows. Empty if the text lacks it."""
    runs: list[TextRun]

    @property
    def best(self) -> Reading:
        return max(self.readings, key=lambda reading: reading.probability)


@cache
def examples() -> tuple[str, list[Example]]:
    """The word to watch, and the documents to start from."""
    stored = json.loads((HEBREW / "playground.json").read_text("utf-8"))
    return stored["word"], [Example(**each) for each in stored["documents"]]


def run_playground(texts: Sequence[str], word: str, levels: Levels) -> list[PlaygroundResult]:
    """Each text is a document, and together they are the corpus."""
    if any(len(text) > MOST_CHARACTERS for text in texts):
        raise TooLarge(
            Message(
                "A playground text has at most {most:,} characters. Import a longer one.",
                most=MOST_CHARACTERS,
            )
        )
    corpus = Corpus([Document(str(number), text) for number, text in enumerate(texts)])
    return [_result(corpus, number, form_of(word.strip()), levels) for number in range(len(texts))]


def _result(corpus: Corpus, number: int, form: str, levels: Levels) -> PlaygroundResult:
    text, tokens = corpus.documents[number].text, corpus.tokens[number]
    words, affixes = tokens.words(text), corpus.vocabulary.affixes
    watched = [token for token, word in enumerate(words) if form_of(word) == form]
    if not watched:
        return PlaygroundResult([], [TextRun(text)])
    duck = duck_over(corpus, corpus.first[number] + np.array(watched), levels)
    weights = weights_with(affixes, levels)
    probabilities = duck.probabilities(weights).reshape(len(watched), -1)
    first = int(corpus.first[number]) + watched[0]
    by_level = [
        find_witnesses(duck, 0, level, _context_counts(corpus, first, level), weights) for level in levels
    ]
    readings = []
    for index, cuts in enumerate(affixes.options(form)):
        terms: dict[str, float] = defaultdict(float)
        for found in by_level:
            for witness in found[index]:
                terms[witness.form] += witness.term
        raising = sorted((each for each in terms if terms[each] > 0), key=terms.__getitem__, reverse=True)
        against = [each for each in terms if terms[each] < 0]
        unweighted = [each for each in terms if terms[each] == 0]
        probability = float(probabilities[0, index])
        readings.append(Reading(pieces_of(form, cuts), probability, raising, against, unweighted))
    likeliest_last = sorted(range(len(readings)), key=lambda index: readings[index].probability)
    speaks_for = {witness: index for index in likeliest_last for witness in readings[index].witnesses}
    chosen = dict(zip(watched, probabilities.argmax(axis=1).tolist(), strict=True))
    runs, done = [], 0
    for token, ((start, end), word) in enumerate(zip(tokens.spans(), words, strict=True)):
        pieces = pieces_of(word, affixes.options(word)[chosen[token]]) if token in chosen else None
        if pieces or form_of(word) in speaks_for:
            runs += [TextRun(text[done:start]), TextRun(word, pieces, speaks_for.get(form_of(word)))]
            done = end
    return PlaygroundResult(readings, [*runs, TextRun(text[done:])])


def _context_counts(corpus: Corpus, token: int, level: str) -> dict[str, int]:
    forms = corpus.vocabulary.forms
    if level == "language":
        return language_relatives(forms[corpus.form[token]], corpus.vocabulary.affixes)
    contexts = corpus.contexts(level)
    return Counter(forms[form] for form in corpus.form[contexts == contexts[token]].tolist())
