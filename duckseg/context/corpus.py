"""Documents in memory as arrays over their distinct forms."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from duckseg.candidates.affixes import Affixes, Pattern, affixes_for
from duckseg.candidates.vocabulary import Batch, Vocabulary
from duckseg.context.language import language_witnesses
from duckseg.context.levels import NEARBY
from duckseg.context.witnesses import Witnesses, in_context, size_scale
from duckseg.text.document import Break, Cuts, Document, Tokens
from duckseg.text.forms import form_of
from duckseg.text.tokenizer import tokens_of
from duckseg.util.arrays import Ints, Keys, firsts, renumbered, take_rows
from duckseg.util.hashing import KeyFilter


class Numbering(dict[str, int]):
    """Numbers strings in order of first appearance."""

    def __missing__(self, key: str) -> int:
        self[key] = number = len(self)
        return number

    def of(self, strings: Sequence[str]) -> Ints:
        """The number of each string. A new one gets the next."""
        return np.fromiter(map(self.__getitem__, strings), np.int32, len(strings))


class Corpus:
    """Documents with their tokens, distinct forms and candidates.

    Tokens are numbered through all documents: those of document d are `first[d]:first[d + 1]`.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        affixes: Affixes | None = None,
        tokens: Sequence[Tokens] | None = None,
    ) -> None:
        """`tokens` are taken as they are, for documents whose tokens people have edited."""
        self.documents = documents
        self.tokens = tokens or [tokens_of(document) for document in documents]
        self.first = firsts(np.array([len(tokens) for tokens in self.tokens], np.int64))
        words, forms = Numbering(), Numbering()
        self.word = _joined([words.of(t.words(d.text)) for d, t in zip(documents, self.tokens, strict=True)])
        """Each token's number in `words`, the distinct spellings with their points."""
        self.words = list(words)
        self._word_form = forms.of(list(map(form_of, words)))
        self.form = self._word_form[self.word]
        self.breaks = _joined([tokens.breaks for tokens in self.tokens])
        self.vocabulary = Vocabulary(list(forms), affixes or affixes_for())
        self._listed = self.vocabulary, self.form
        """Only the readings that the affix lists allow make a word a witness."""
        self._contexts: dict[str, Ints] = {}
        self._wide_witnesses: dict[tuple[str, bool], Witnesses] = {}

    def __len__(self) -> int:
        return len(self.form)

    @cached_property
    def document(self) -> Ints:
        """The number of each token's document."""
        return np.repeat(np.arange(len(self.documents), dtype=np.int32), np.diff(self.first))

    @cached_property
    def options(self) -> list[tuple[Cuts, ...]]:
        """The candidates' cuts for each of `words`."""
        return list(map(self.vocabulary.options, self._word_form.tolist(), self.words))

    def with_candidates(self, vocabulary: Vocabulary) -> "Corpus":
        """The same text over a vocabulary that gives its forms unlisted candidates too."""
        corpus = copy(self)
        corpus.vocabulary = vocabulary
        vars(corpus).pop("options", None)
        return corpus

    def part(self, documents: Sequence[int], affixes: Affixes) -> "Corpus":
        """Some of its documents as a corpus of their own, under these affixes."""
        part = Corpus([], affixes)
        part.documents = [self.documents[number] for number in documents]
        part.tokens = [self.tokens[number] for number in documents]
        tokens, sizes = take_rows(self.first, np.array(documents))
        part.first, part.breaks = firsts(sizes), self.breaks[tokens]
        words, part.word = renumbered(self.word[tokens])
        forms, part._word_form = renumbered(self._word_form[words])
        part.words, part.form = [self.words[word] for word in words.tolist()], part._word_form[part.word]
        part.vocabulary = Vocabulary([self.vocabulary.forms[form] for form in forms.tolist()], affixes)
        part._listed = part.vocabulary, part.form
        return part

    def by_group(self, group: Ints, patterns: Callable[[int, list[str]], list[Pattern]]) -> "Corpus":
        """The same text, where a form has a number and candidates of its own in each group of documents.

        `group` has a small number for each document. `patterns` gives a group's forms their candidates.
        """
        forms, corpus = self.vocabulary.forms, copy(self)
        words, corpus.word = renumbered(group[self.document] * len(self.words) + self.word)
        word_group, words = np.divmod(words, len(self.words))
        entries, corpus._word_form = renumbered(word_group * len(forms) + self._word_form[words])
        corpus.words = [self.words[word] for word in words.tolist()]
        corpus.form = corpus._word_form[corpus.word]
        entry_group, entries = np.divmod(entries, len(forms))
        spelt, found = list[str](), list[Pattern]()
        for each in np.unique(entry_group).tolist():
            own = [forms[form] for form in entries[entry_group == each].tolist()]
            spelt += own
            found += patterns(each, own)
        return corpus.with_candidates(Vocabulary(spelt, self.vocabulary.affixes, found))

    def batch(self, tokens: Ints) -> Batch:
        return Batch(self.vocabulary, self.form[tokens])

    def gold_choices(self) -> Ints:
        """Each token's gold as an index into its candidates, or -1 if it has none or they lack it."""
        options = self.options
        spans = (
            (d.gold, span) for d, t in zip(self.documents, self.tokens, strict=True) for span in t.spans()
        )
        pairs = zip((gold.get(span) for gold, span in spans), self.word.tolist(), strict=True)
        return np.array([options[w].index(cuts) if cuts in options[w] else -1 for cuts, w in pairs], np.int64)

    def contexts(self, level: str) -> Ints:
        """Which context of the level each token is in. Documents with no category or date share one."""
        if level not in self._contexts:
            self._contexts[level] = self._numbered(level)
        return self._contexts[level]

    def _numbered(self, level: str) -> Ints:
        if level in ("sentence", "paragraph"):
            return np.cumsum(self.breaks >= Break[level.upper()], dtype=np.int32) - 1
        if level == "document":
            return self.document
        if level in ("category", "period"):
            names = [each.category if level == "category" else each.date[:4] for each in self.documents]
            return Numbering().of(names)[self.document]
        return np.zeros(len(self), np.int32)

    def witnesses(self, level: str, tokens: Ints, scaled: bool = True) -> Witnesses:
        """The level's counts, for scoring the given tokens."""
        if level == "language":
            return language_witnesses(self.vocabulary.affixes, len(tokens))
        if level in NEARBY:
            return self._counted(level, tokens, scaled)
        if (level, scaled) not in self._wide_witnesses:
            self._wide_witnesses[level, scaled] = self._counted(level, tokens[:0], scaled)
        return replace(self._wide_witnesses[level, scaled], context=self.contexts(level)[tokens])

    def _counted(self, level: str, tokens: Ints, scaled: bool) -> Witnesses:
        context, (listed, form) = self.contexts(level), self._listed
        asked = context[tokens]
        if level in NEARBY and len(tokens):
            around = slice(context.searchsorted(asked.min()), context.searchsorted(asked.max(), "right"))
            context, form = context[around], form[around]
        pairs, counts = np.unique(context.astype(np.int64) << 32 | form, return_counts=True)
        scale = size_scale(level, np.bincount(context))[pairs >> 32] if scaled else 1.0
        cells, lengths = _cells(listed, pairs & 0xFFFFFFFF, pairs >> 32)
        amounts = np.repeat(counts * scale, lengths)
        if level in NEARBY and 4 * len(tokens) < len(form):
            # With few tokens to score, most cells bear on none, and dropping them spares most of the sort.
            hosts = KeyFilter(_cells(self.vocabulary, self.form[tokens], asked)[0])
            rows = np.flatnonzero(hosts.may_hold(cells))
            cells, amounts = cells[rows], amounts[rows]
        return Witnesses.tally(cells, amounts, asked)


def _cells(vocabulary: Vocabulary, forms: Ints, context: Ints) -> tuple[Keys, Ints]:
    readings, lengths = take_rows(vocabulary.reading_first, forms)
    return in_context(vocabulary.cells[readings], np.repeat(context, lengths)), lengths


def _joined(arrays: list[Ints]) -> Ints:
    return np.concatenate(arrays) if arrays else np.zeros(0, np.int32)
