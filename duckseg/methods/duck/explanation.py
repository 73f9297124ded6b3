"""The words behind DUCK's scores.

Scoring counts by affix slot, and a slot does not spell a word: מהבצל and ומהבצל share one. So the witnesses
are found among the context's own forms, and each gets its share of its slot's term.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from duckseg.candidates.vocabulary import SLOT_MASK, Vocabulary
from duckseg.methods.duck.duck import ROWS, Duck
from duckseg.util.arrays import Floats, sums


@dataclass(frozen=True)
class Witness:
    """A word of the context that has a candidate's host or stem under another affix."""

    form: str
    count: int
    shares_host: bool
    """Whether it differs from the token in its prefix. If not, it differs in its suffix."""
    term: float
    """What it adds to the candidate's score. Below zero it counts against the candidate."""


def find_witnesses(
    duck: Duck, token: int, level: str, counts: Mapping[str, int], weights: Floats
) -> list[list[Witness]]:
    """For each candidate of one token of the batch, its witnesses at one level, commonest first.

    `counts` are those of the forms in the token's context. Forms that are no witness may be left out.
    """
    batch, vocabulary = duck.batch, duck.batch.vocabulary
    context = Vocabulary(list(counts), vocabulary.affixes)
    amounts = np.fromiter(counts.values(), np.float64)[context.reading_form]
    itself = vocabulary.cells[vocabulary.reading_first[batch.form[token]]]
    is_other = (context.cells[context.reading_first[:-1]] != itself)[context.reading_form]
    by_candidate = []
    for position in range(batch.first[token], batch.first[token + 1]):
        candidate, slot_terms = batch.candidate[position], _slot_terms(duck, position, level, weights)
        in_host, in_stem = (
            is_other & ((context.cells ^ vocabulary.cells[readings[candidate]]) <= SLOT_MASK)
            for readings in (vocabulary.host_reading, vocabulary.stem_reading)
        )
        rows = np.flatnonzero(in_host | in_stem)
        slots, forms = context.reading_slot[rows], context.reading_form[rows]
        terms = sums(forms, slot_terms[slots] * amounts[rows] / sums(slots, amounts[rows])[slots])
        with_host = set(context.reading_form[in_host].tolist())
        found = (
            Witness(context.forms[form], counts[context.forms[form]], form in with_host, float(terms[form]))
            for form in set(forms.tolist())
        )
        by_candidate.append(sorted(found, key=lambda witness: (-witness.count, witness.form)))
    return by_candidate


def _slot_terms(duck: Duck, position: int, level: str, weights: Floats) -> Floats:
    """What each affix slot adds to a score. The candidate's own slots add nothing, nor do unused levels."""
    terms = np.zeros(weights.shape[1])
    if evidence := duck.evidence.get(level):
        for reading in (evidence.host[position], evidence.stem[position]):
            rows = evidence.rows(reading)
            slots = evidence.slots[rows]
            terms[slots] = weights[ROWS.index(level), slots] * evidence.strengths[rows]
    return terms
