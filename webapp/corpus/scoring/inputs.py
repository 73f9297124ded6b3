"""Selected tokens of stored documents, with all that the methods need to know of them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from duckseg.candidates.affixes import Affixes, Pattern
from duckseg.candidates.vocabulary import Batch, Vocabulary
from duckseg.context.corpus import Numbering
from duckseg.methods.best import features
from duckseg.methods.best.candidates import patterns_with_unlisted, prior_with_unlisted
from duckseg.methods.best.features import Words
from duckseg.methods.best.opinions import NO_OPINIONS, Opinions
from duckseg.methods.duck.duck import Duck
from duckseg.pipeline import RANKED
from duckseg.text.document import VARIETIES, Break, Cuts
from duckseg.text.forms import form_of
from duckseg.util.arrays import Floats, Ints, firsts
from webapp.corpus.scoring import evidence_cache, file_opinions, rereadings, votes
from webapp.corpus.scoring.file_opinions import FileOpinion
from webapp.corpus.scoring.scorers import Scorer, scorer_for
from webapp.corpus.scoring.witnesses import Relatives, Selection
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy


@lru_cache(200)
def _of_one(form: str, affixes: Affixes, pattern: Pattern) -> Vocabulary:
    """A group is scored to be shown, and again to be decided."""
    return Vocabulary([form], affixes, [pattern])


class StoredInputs:
    """`best.scoring.Inputs` for copies that share a scorer. A *place* numbers all the selected tokens."""

    def __init__(
        self, space: Workspace, selections: Sequence[Selection], scorer: Scorer | None = None
    ) -> None:
        self.space = space
        self.selections = selections
        self.scorer = scorer or scorer_for(space, selections[0][0])
        self.first = firsts(np.array([len(tokens) for _, tokens in selections]))
        """The first place of each selection."""
        self.selection = np.repeat(np.arange(len(selections)), np.diff(self.first))
        self.token = np.concatenate([tokens for _, tokens in selections])
        self._keys = [copy.table.forms[copy.table.type[tokens]] for copy, tokens in selections]
        keys = np.concatenate(self._keys)
        _, example, form = np.unique(keys, return_index=True, return_inverse=True)
        varieties = [VARIETIES.index(copy.table.variety) for copy, _ in selections]
        self._variety = np.array(varieties)[self.selection]
        if len(set(varieties)) > 1:
            entries = self._variety * len(example) + form
            _, example, form = np.unique(entries, return_index=True, return_inverse=True)
        self.form_keys = keys[example]
        """Of the batch's forms. One that occurs in several varieties is there once for each."""
        forms = list(map(form_of, self.words_at(example)))
        if self.scorer.method in RANKED:
            patterns = self._patterns(forms, form, self._variety[example])
        else:
            patterns = list(map(space.affixes.pattern, forms))
        if len(forms) == 1:
            self.batch = Batch(_of_one(forms[0], space.affixes, patterns[0]), form)
        else:
            self.batch = Batch(Vocabulary(forms, space.affixes, patterns), form)
        self._last_duck: tuple[Ints, Duck] | None = None

    def __len__(self) -> int:
        return len(self.token)

    def copy(self, place: int) -> Copy:
        copy: Copy = self.selections[self.selection[place]][0]
        return copy

    def span(self, place: int) -> tuple[int, int]:
        return int(self._starts[place]), int(self._ends[place])

    def word(self, place: int) -> str:
        return self.copy(place).text[slice(*self.span(place))]

    def words_at(self, places: Ints) -> list[str]:
        texts = [copy.text for copy, _ in self.selections]
        columns = (column[places].tolist() for column in (self.selection, self._starts, self._ends))
        return [texts[selection][start:end] for selection, start, end in zip(*columns, strict=True)]

    def options(self, place: int) -> tuple[Cuts, ...]:
        return self.batch.vocabulary.options(self.batch.form[place], self.word(place))

    @cached_property
    def _starts(self) -> Ints:
        return np.concatenate([copy.table.tokens.starts[tokens] for copy, tokens in self.selections])

    @cached_property
    def _ends(self) -> Ints:
        return np.concatenate([copy.table.tokens.ends[tokens] for copy, tokens in self.selections])

    @cached_property
    def form_votes(self) -> list[dict[int, votes.Votes]]:
        """For each selection, by a form's key."""
        return [
            votes.by_form(self.space.db, copy, keys) if self.scorer.counts_votes else {}
            for (copy, _), keys in zip(self.selections, self._keys, strict=True)
        ]

    @cached_property
    def files(self) -> list[FileOpinion]:
        """What the documents' files say of the tokens."""
        return file_opinions.gather(self.space.db, self.selections)

    @cached_property
    def opinions(self) -> Opinions:
        if not (self.scorer.weighs_files and self.files):
            return NO_OPINIONS
        return Opinions.of(
            [each.candidates(self.batch) for each in self.files], [each.name for each in self.files]
        )

    def _patterns(self, forms: list[str], form: Ints, variety: Ints) -> list[Pattern]:
        """The forms come variety by variety."""
        by_variety = defaultdict[str, dict[int, str]](dict)
        for key, letters, number in zip(self.form_keys.tolist(), forms, variety.tolist(), strict=True):
            by_variety[VARIETIES[number]][key] = letters
        offered = file_opinions.offered(self.files if self.scorer.weighs_files else [], forms, form)
        return [pattern for each in by_variety.items() for pattern in self._patterns_in(*each, offered)]

    def _patterns_in(
        self, variety: str, form_with: dict[int, str], offered: Mapping[str, Collection[Cuts]]
    ) -> list[Pattern]:
        lost_spaces, given = dict[str, tuple[Cuts, float]](), defaultdict[str, set[Cuts]](set)
        for (copy, _), voted in zip(self.selections, self.form_votes, strict=True):
            if copy.table.variety != variety:
                continue
            lost_spaces |= {
                form_with[key]: each for key, each in copy.table.lost_spaces.items() if key in form_with
            }
            for key in voted.keys() & form_with.keys():
                given[form_with[key]].update(voted[key])
        forms, reranker = list(form_with.values()), self.scorer.adaptation.reranker
        return patterns_with_unlisted(
            forms, self.space.affixes, self.space.affixes_in(variety), reranker, lost_spaces, given, offered
        )

    @cached_property
    def ranked_priors(self) -> list[tuple[Floats, Ints]]:
        """`TokenTable.priors_of` for each selection, with the encoder's say under `thorough`."""
        return [rereadings.priors_of(self.space, *each, self.scorer.method) for each in self.selections]

    @cached_property
    def prior(self) -> Floats:
        ranked = np.concatenate([prior for prior, _ in self.ranked_priors])
        return prior_with_unlisted(self.batch, ranked, self.opinions.candidate)

    @cached_property
    def words(self) -> Words:
        numbers, columns = Numbering({"": 0}), []
        for copy, tokens in self.selections:
            around = np.array([tokens, tokens - 1, np.minimum(tokens + 1, len(copy) - 1)]).clip(0)
            used, index = np.unique(around, return_inverse=True)
            spelling = numbers.of(copy.words(used))[index]
            # A neighbour counts if the later of the two tokens opens no sentence.
            spelling[1:] *= (copy.table.tokens.breaks[around[::2]] < Break.SENTENCE) & (around[1:] != tokens)
            columns.append(spelling)
        own, before, after = np.hstack(columns)
        return Words(list(numbers), own, before, after, self._variety)

    @cached_property
    def relatives(self) -> Relatives:
        return Relatives(self.space, self.batch, self.selections)

    @cached_property
    def duck(self) -> Duck:
        def gather() -> Duck:
            return self.relatives.duck(self.scorer.levels)

        if len(self.selections) > 1 or len(self.form_keys) > 1:
            return gather()
        cuts = self.batch.vocabulary.patterns[0].cuts
        return evidence_cache.for_group(self.space, self.selections[0], self.scorer.levels, cuts, gather)

    def duck_scores(self, tokens: Ints) -> Floats:
        return self._duck_at(tokens).scores(self.scorer.weights)

    def count_features(self, tokens: Ints) -> Floats:
        return features.count_features(self._duck_at(tokens))

    def _duck_at(self, places: Ints) -> Duck:
        """The evidence for some ascending places. A group's is gathered whole, for its decision too."""
        if len(places) == len(self):
            return self.duck
        if self._last_duck is None or self._last_duck[0] is not places:
            if len(self.form_keys) == 1:
                duck = self.duck.take(places)
            else:
                parts = np.split(self.token[places], np.searchsorted(places, self.first[1:-1]))
                chosen = [
                    (copy, part) for (copy, _), part in zip(self.selections, parts, strict=True) if len(part)
                ]
                batch = Batch(self.batch.vocabulary, self.batch.form[places])
                duck = Relatives(self.space, batch, chosen).duck(self.scorer.levels)
            self._last_duck = places, duck
        return self._last_duck[1]
