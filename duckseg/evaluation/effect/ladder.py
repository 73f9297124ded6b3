"""One token's probabilities and witnesses, from its sentence out to the language."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from duckseg.evaluation.effect import ablation
from duckseg.methods.duck.duck import Duck
from duckseg.methods.duck.explanation import Witness, find_witnesses
from duckseg.methods.duck.published import Formula, Term, formulas
from duckseg.text.document import pieces_of
from duckseg.text.forms import form_of

_LEAST_PROBABILITY_SHOWN = 0.02


@dataclass(frozen=True)
class AblationStep:
    """One token's probabilities once a level is added to the narrower ones."""

    level: str
    tokens: int | None
    """The size of this context. None for no context and for the language."""
    probabilities: list[float]
    """DUCK's, for each candidate, from this level and the narrower ones."""
    witnesses: list[list[Witness]]
    """For each candidate, those of this level alone."""
    formula: Formula | None
    """The paper's, from this level alone."""

    @property
    def best(self) -> int:
        """The index of the likeliest candidate."""
        return int(np.argmax(self.probabilities))

    @property
    def terms(self) -> dict[int, Term]:
        """By candidate. One with a suffix has none."""
        return {term.candidate: term for term in self.formula.terms} if self.formula else {}


@dataclass(frozen=True)
class Ladder:
    """An ablation for one token: a step for each level, narrowest first."""

    candidates: list[list[str]]
    """Each as its pieces."""
    steps: list[AblationStep]

    @property
    def contenders(self) -> list[int]:
        """The candidates worth showing: all in the paper's formula, and others that get a real chance."""
        in_formula = {index for step in self.steps for index in step.terms}
        peaks = np.max([step.probabilities for step in self.steps], axis=0)
        return [
            index
            for index, peak in enumerate(peaks)
            if index in in_formula or peak >= _LEAST_PROBABILITY_SHOWN
        ]


def ladder(
    word: str, duck: Duck, counts: Mapping[str, Mapping[str, int]], sizes: Mapping[str, int]
) -> Ladder:
    """The ablation of one token's context.

    For a batch of one token. By level, `counts` has its context's forms and `sizes` its length.
    """
    affixes, weights = duck.batch.vocabulary.affixes, ablation.weights_by_step(duck)
    candidates = [pieces_of(word, cuts) for cuts in affixes.options(word)]
    witnesses = {
        level: find_witnesses(duck, 0, level, counts[level], weights[level]) for level in duck.evidence
    }
    filled = {formula.level: formula for formula in formulas(affixes.candidates(form_of(word)), witnesses)}
    steps = [
        AblationStep(
            level,
            sizes.get(level),
            duck.probabilities(each).tolist(),
            witnesses.get(level, [[] for _ in candidates]),
            filled.get(level),
        )
        for level, each in weights.items()
    ]
    return Ladder(candidates, steps)
