"""One token's probabilities and witnesses, from its sentence out to the language."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.context.witnesses import Witnesses, size_scale
from duckseg.evaluation.effect import ablation
from duckseg.methods.duck.duck import Duck
from duckseg.methods.duck.published import Formula, Term, formulas
from duckseg.text.document import pieces_of

_REAL_CHANCE = 0.02


@dataclass(frozen=True)
class AblationStep:
    level: str
    tokens: int | None
    """The size of this context. None for no context and for the language."""
    probabilities: list[float]
    """DUCK's, for each candidate, from this level and the narrower ones."""
    formula: Formula | None
    """The paper's, from this level alone."""

    @property
    def best(self) -> int:
        return int(np.argmax(self.probabilities))

    @property
    def terms(self) -> dict[int, Term]:
        """By candidate. One with a suffix has none."""
        return {term.candidate: term for term in self.formula.terms} if self.formula else {}


@dataclass(frozen=True)
class Ladder:
    candidates: list[list[str]]
    """Each as its pieces."""
    steps: list[AblationStep]

    @property
    def contenders(self) -> list[int]:
        """The candidates worth showing: all in the paper's formula, and others that get a real chance."""
        in_formula = {index for step in self.steps for index in step.terms}
        peaks = np.max([step.probabilities for step in self.steps], axis=0)
        return [index for index, peak in enumerate(peaks) if index in in_formula or peak >= _REAL_CHANCE]


def ladder(word: str, batch: Batch, witnesses: Mapping[str, Witnesses], sizes: Mapping[str, int]) -> Ladder:
    """For a batch of one token. `sizes` are those of its contexts, by which the witnesses were scaled."""
    duck = Duck(batch, witnesses)
    climbed = ablation.climb(duck)
    # The paper's formula takes plain counts. Only this token's are unscaled: the language has millions.
    for level, evidence in duck.evidence.items():
        evidence.counts = np.rint(evidence.counts / _scale(level, sizes))
    filled = {formula.level: formula for formula in formulas(duck, 0)}
    return Ladder(
        [pieces_of(word, cuts) for cuts in batch.vocabulary.affixes.options(word)],
        [
            AblationStep(level, sizes.get(level), probabilities.tolist(), filled.get(level))
            for level, probabilities in climbed.items()
        ],
    )


def _scale(level: str, sizes: Mapping[str, int]) -> float:
    return float(size_scale(level, np.array([sizes[level]]))[0]) if level in sizes else 1.0
