"""The paper's output: for each word type in each document, a probability for each segmentation."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from duckseg.candidates.segmented import Segmented
from duckseg.text.document import Cuts, pieces_of
from duckseg.text.forms import form_cuts, form_of


class TypeRow(NamedTuple):
    form: str
    occurrences: int
    pieces: list[str]
    probability: float
    """The mean over the form's occurrences."""


def type_table(segmented: Segmented) -> Iterator[TypeRow]:
    """The document's ambiguous forms, commonest first, each with its segmentations, best first."""
    occurrences = Counter[str]()
    totals: dict[str, dict[Cuts, float]] = defaultdict(lambda: defaultdict(float))
    for token, word in enumerate(segmented.words):
        if len(segmented.options[token]) > 1:
            form = form_of(word)
            occurrences[form] += 1
            for cuts, probability in segmented.ranked(token):
                totals[form][form_cuts(word, cuts)] += probability
    for form, count in occurrences.most_common():
        for cuts, total in sorted(totals[form].items(), key=lambda pair: -pair[1]):
            yield TypeRow(form, count, pieces_of(form, cuts), total / count)
