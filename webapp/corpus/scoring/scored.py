"""Scores tokens as they are read, so that every decision shows at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from duckseg.candidates.affixes import Affixes
from duckseg.candidates.vocabulary import Batch, Vocabulary
from duckseg.methods.duck import duck
from duckseg.methods.ranker import Signals
from duckseg.text.document import Cuts
from duckseg.text.forms import form_of
from duckseg.util.arrays import Floats, Ints, argmax, firsts, softmax, take_rows
from webapp.corpus.learned import gold
from webapp.corpus.learned.gold import Verdict
from webapp.corpus.scoring import evidence_cache
from webapp.corpus.scoring.models import Model, Votes, corpus_votes, model_for
from webapp.corpus.scoring.witnesses import Relatives, Selection
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.packing import parse_cuts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED


@lru_cache(200)
def _of_one(form: str, affixes: Affixes) -> Vocabulary:
    """A group is scored to be shown, and again to be decided."""
    return Vocabulary([form], affixes)


class Scored:
    """Selected tokens of copies that share a model. A *place* numbers them through all selections."""

    def __init__(self, space: Workspace, selections: Sequence[Selection], model: Model | None = None) -> None:
        self.space = space
        self.selections = selections
        self.model = model or model_for(space, selections[0][0])
        self.first = firsts(np.array([len(tokens) for _, tokens in selections]))
        """The first place of each selection."""
        self.selection = np.repeat(np.arange(len(selections)), np.diff(self.first))
        self.token = np.concatenate([tokens for _, tokens in selections])
        keys = np.concatenate([copy.table.forms[copy.table.type[tokens]] for copy, tokens in selections])
        self.form_keys, example, form = np.unique(keys, return_index=True, return_inverse=True)
        forms = [form_of(self.word(place)) for place in example.tolist()]
        vocabulary = _of_one(forms[0], space.affixes) if len(forms) == 1 else Vocabulary(forms, space.affixes)
        self.batch = Batch(vocabulary, form)

    def __len__(self) -> int:
        return len(self.token)

    def copy(self, place: int) -> Copy:
        copy: Copy = self.selections[self.selection[place]][0]
        return copy

    def span(self, place: int) -> tuple[int, int]:
        tokens, token = self.copy(place).table.tokens, self.token[place]
        return int(tokens.starts[token]), int(tokens.ends[token])

    def word(self, place: int) -> str:
        return self.copy(place).text[slice(*self.span(place))]

    def options(self, place: int) -> tuple[Cuts, ...]:
        return self.space.affixes.options(self.word(place))

    def ranked(self, places: Sequence[int]) -> list[tuple[Cuts, float]]:
        """The candidates of occurrences of one word, best first, each with its mean shown probability."""
        options, first = self.options(places[0]), self.batch.first
        shown = [self.shown[first[place] : first[place + 1]].tolist() for place in places]
        means = [sum(each) / len(places) for each in zip(*shown, strict=True)]
        return sorted(zip(options, means, strict=True), key=lambda pair: -pair[1])

    @cached_property
    def verdicts(self) -> dict[int, Verdict]:
        """By place."""
        found: dict[int, Verdict] = {}
        for (copy, tokens), first in zip(self.selections, self.first.tolist(), strict=False):
            if by_token := gold.verdicts(self.space.db, copy, tokens):
                found |= {
                    first + i: by_token[token] for i, token in enumerate(tokens.tolist()) if token in by_token
                }
        return found

    def choices_for(self, cuts: dict[int, Cuts | None]) -> Ints:
        """For each place, which candidate has the cuts given for it, or -1."""
        choices = np.full(len(self), -1)
        for place, wanted in cuts.items():
            if wanted in (options := self.options(place)):
                choices[place] = options.index(wanted)
        return choices

    @cached_property
    def gold_choices(self) -> Ints:
        return self.choices_for({place: verdict.cuts for place, verdict in self.verdicts.items()})

    @cached_property
    def relatives(self) -> Relatives:
        return Relatives(self.space, self.batch.vocabulary, self.selections)

    @cached_property
    def duck(self) -> duck.Duck:
        def gather() -> duck.Duck:
            return duck.Duck(
                self.batch, {level: self.relatives.witnesses(level) for level in self.model.levels}
            )

        if len(self.selections) > 1 or len(self.form_keys) > 1:
            return gather()
        return evidence_cache.for_group(self.space, self.selections[0], self.model.levels, gather)

    @cached_property
    def duck_scores(self) -> Floats:
        return self.duck.scores(self.model.weights)

    @cached_property
    def signals(self) -> Signals:
        priors = [
            copy.table.prior[take_rows(copy.table.first, tokens)[0]] for copy, tokens in self.selections
        ]
        return Signals(
            self.batch, np.concatenate(priors).astype(np.float64), self.duck_scores, *self._votes()
        )

    @cached_property
    def probabilities(self) -> Floats:
        """The model's opinion. A token's own label has no part in it."""
        scores = self.model.blend.scores(self.signals) if self.model.method == "best" else self.duck_scores
        return softmax(scores, self.batch.first)

    @cached_property
    def shown(self) -> Floats:
        """The probabilities that this person may see: even ones, where the suggestion is hidden."""
        return 1 / self.batch.sizes[self.batch.token] if self.model.hides_suggestion else self.probabilities

    @cached_property
    def best(self) -> Ints:
        return argmax(self.probabilities, self.batch.first)

    @cached_property
    def doubt(self) -> Floats:
        """The chance that each token's likeliest candidate is wrong."""
        doubt: Floats = 1 - self.probabilities[self.batch.first[:-1] + self.best]
        return doubt

    def _votes(self) -> tuple[Floats, Floats]:
        batch, frozen = self.batch, self.model.frozen_votes
        ambiguous = batch.vocabulary.sizes > 1
        corpus_rows = corpus_votes(self.space, self.form_keys[ambiguous]) if frozen is None else frozen
        in_corpus = self._by_candidate(corpus_rows)[batch.candidate]
        in_document = np.zeros(len(in_corpus))
        if not corpus_rows and frozen is None:
            return in_document, in_corpus
        for index, (copy, _) in enumerate(self.selections):
            places = slice(*self.first[index : index + 2])
            forms = np.unique(batch.form[places])
            if rows := self.space.db.rows(
                "SELECT form, cuts, tokens FROM json_each(?) CROSS JOIN document_votes"
                " ON document = ? AND annotator = ? AND form = value",
                *(to_json(self.form_keys[forms[ambiguous[forms]]].tolist()), copy.id, copy.annotator),
            ):
                scores = slice(batch.first[places.start], batch.first[places.stop])
                in_document[scores] = self._by_candidate(rows)[batch.candidate[scores]]
        if frozen is None:
            in_corpus -= in_document > 0
        if in_document.any():
            in_document[(batch.first[:-1] + self.gold_choices)[self.gold_choices >= 0]] -= 1
        # The two were read a moment apart, and a decision may have come between.
        return np.maximum(in_document, 0), np.maximum(in_corpus, 0)

    @cached_property
    def _form_of_key(self) -> dict[int, int]:
        return {key: form for form, key in enumerate(self.form_keys.tolist())}

    def _by_candidate(self, rows: Votes) -> Floats:
        vocabulary = self.batch.vocabulary
        votes = np.zeros(vocabulary.first[-1])
        for key, text, count in rows:
            if (form := self._form_of_key.get(key)) is not None:
                options, cuts = vocabulary.affixes.pattern(vocabulary.forms[form]).cuts, parse_cuts(text)
                if cuts in options:
                    votes[vocabulary.first[form] + options.index(cuts)] = count
        return votes


def score(space: Workspace, copy: Copy, tokens: Ints | Sequence[int]) -> Scored:
    return Scored(space, [(copy, np.asarray(tokens, np.int64))])


def score_all(space: Workspace, selections: Sequence[Selection]) -> Iterator[Scored]:
    """Scores the selections in as few batches as their models allow. Empty ones are left out."""
    by_model = defaultdict(list)
    for copy, tokens in selections:
        if len(tokens):
            by_model[None if copy.annotator == SHARED else (copy.id, copy.annotator)].append((copy, tokens))
    return (Scored(space, together) for together in by_model.values())
