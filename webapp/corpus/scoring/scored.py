"""Scores tokens as they are read, so that every decision shows at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from duckseg.learning.error_rates import OVERSTATED_ODDS, predictors
from duckseg.methods.best import scoring
from duckseg.methods.best.features import spelling_of
from duckseg.methods.ranker.vowels import has_points
from duckseg.pipeline import RANKED
from duckseg.text.document import Cuts
from duckseg.util.arrays import Floats, Ints, Mask, argmax
from webapp.corpus.learned import gold
from webapp.corpus.learned.gold import Verdict
from webapp.corpus.scoring import file_opinions, votes
from webapp.corpus.scoring.inputs import StoredInputs
from webapp.corpus.scoring.witnesses import Selection
from webapp.corpus.storage.packing import positions_in
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import second_opinions
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED

_PART = 60_000


class Suggestion(NamedTuple):
    """A token's likeliest cuts, with `Scored.doubt` and `Scored.export_risk`."""

    cuts: Cuts
    doubt: float
    risk: float


class Scored(StoredInputs):
    """Selected tokens with their probabilities and verdicts."""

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

    @cached_property
    def from_file(self) -> dict[int, Cuts]:
        """By place, the cuts of its document's own file, where an export writes those in place of ours."""
        found: dict[int, Cuts] = {}
        for (copy, tokens), first in zip(self.selections, self.first.tolist(), strict=False):
            own = second_opinions.exported(self.space.db, copy, tokens)
            found |= {first + i: own[token] for i, token in enumerate(tokens.tolist()) if token in own}
        return found

    def choices_for(self, cuts: dict[int, Cuts | None]) -> Ints:
        """For each place, which candidate has the cuts given for it, or -1."""
        choices = np.full(len(self), -1)
        for place, wanted in cuts.items():
            if wanted is not None and wanted in (options := self.options(place)):
                choices[place] = options.index(wanted)
        return choices

    @cached_property
    def gold_choices(self) -> Ints:
        return self.choices_for({place: verdict.cuts for place, verdict in self.verdicts.items()})

    @cached_property
    def probabilities(self) -> Floats:
        """The model's opinion. A token's own label casts no vote."""
        return self.probabilities_for(only_winners=False)

    def probabilities_for(self, only_winners: bool) -> Floats:
        """With `only_winners`, sure to be right only in which candidates come first."""
        if self.scorer.method not in RANKED:
            return self.duck.probabilities(self.scorer.weights)
        return scoring.probabilities(self.scorer.adaptation.reranker, self, self._votes(), only_winners)

    @cached_property
    def shown(self) -> Floats:
        """The probabilities that this person may see: even ones, where the suggestion is hidden."""
        return 1 / self.batch.sizes[self.batch.token] if self.scorer.hides_suggestion else self.probabilities

    @cached_property
    def best(self) -> Ints:
        return argmax(self.probabilities, self.batch.first)

    @cached_property
    def doubt(self) -> Floats:
        """What the model leaves for each token's other candidates."""
        doubt: Floats = 1 - self.probabilities[self.batch.first[:-1] + self.best]
        return doubt

    @cached_property
    def contested(self) -> Mask:
        """Where a file's cuts differ from the likeliest candidate."""
        return file_opinions.differ(self.files, self.batch, self.best)

    @cached_property
    def exports_other_cuts(self) -> Mask:
        """Where the document's own file does, so that an export has the file's cuts and not ours."""
        return file_opinions.differ([each for each in self.files if each.is_own], self.batch, self.best)

    def risk_predictors(self, doubt: Floats, contested: Mask) -> Floats:
        """What the error rates go by, for suggestions of these tokens that had this doubt."""
        tables = [(copy.table, tokens) for copy, tokens in self.selections]
        is_unknown = np.concatenate([table.unknown[table.type[tokens]] for table, tokens in tables])
        excess = np.array([OVERSTATED_ODDS.get(table.variety, 1.0) for table, _ in tables])[self.selection]
        return predictors(
            doubt / (doubt + excess * (1 - doubt)),
            is_unknown,
            np.array([table.unfamiliarity for table, _ in tables])[self.selection],
            contested,
        )

    @cached_property
    def risk(self) -> Floats:
        """The chance that each token's likeliest candidate is wrong, going by the project's experience."""
        return self.scorer.adaptation.error_rates.risk(self.risk_predictors(self.doubt, self.contested))

    @cached_property
    def export_risk(self) -> Floats:
        """The chance that an export has each undecided token wrong."""
        return export_risk(self.risk, self.exports_other_cuts)

    def suggestion(self, place: int) -> Suggestion:
        return Suggestion(
            self.options(place)[self.best[place]], float(self.doubt[place]), float(self.export_risk[place])
        )

    def _votes(self) -> Floats | None:
        if not any(self.form_votes):
            return None
        batch, found = self.batch, np.zeros(self.batch.first[-1])
        for (copy, tokens), first, by_form in zip(self.selections, self.first, self.form_votes, strict=False):
            if not by_form:
                continue
            keys = self.form_keys[batch.form[first : first + len(tokens)]]
            voted = np.flatnonzero(positions_in(np.sort(list(by_form)), keys) >= 0)
            words, counts = copy.words(tokens[voted]), [by_form[key] for key in keys[voted].tolist()]
            if any(map(has_points, words)):
                by_spelling = votes.by_spelling(self.space.db, copy, keys[voted].tolist())
                counts = [by_spelling[spelling_of(word)] for word in words]
            for place, count in zip((first + voted).tolist(), counts, strict=True):
                options = batch.vocabulary.patterns[batch.form[place]].cuts
                found[batch.first[place] : batch.first[place + 1]] = [count[cuts] for cuts in options]
        found[(batch.first[:-1] + self.gold_choices)[self.gold_choices >= 0]] -= 1
        return found


def export_risk(risk: Floats, exports_other_cuts: Mask) -> Floats:
    """A file's cuts that differ from the suggestion are wrong whenever that is right, and no likelier."""
    return np.where(exports_other_cuts, np.maximum(risk, 1 - risk), risk)


def score(space: Workspace, copy: Copy, tokens: Ints | Sequence[int]) -> Scored:
    return Scored(space, [(copy, np.asarray(tokens, np.int64))])


def score_all(space: Workspace, selections: Sequence[Selection]) -> Iterator[Scored]:
    """Scores the selections in as few batches as their models allow. Empty ones are left out."""
    by_model = defaultdict(list)
    for copy, tokens in selections:
        if len(tokens):
            by_model[None if copy.annotator == SHARED else (copy.id, copy.annotator)].append((copy, tokens))
    return (Scored(space, together) for together in by_model.values())


def score_in_parts(space: Workspace, selections: Sequence[Selection]) -> Iterator[Scored]:
    """`score_all` with a long document taken a part at a time, in order, which bounds the memory."""
    for offset in range(0, max((len(tokens) for _, tokens in selections), default=0), _PART):
        yield from score_all(space, [(copy, tokens[offset : offset + _PART]) for copy, tokens in selections])
