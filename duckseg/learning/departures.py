"""Sums up where gold departs from a model: the affixes and words that people keep cutting otherwise."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from duckseg.candidates.affixes import SUFFIX_MARK, Affixes
from duckseg.text.document import Cuts, pieces_of

_FEWEST_WORDS = 3
_FEWEST_DOCUMENTS = 2
_ONE_SIDED = 3
"""A departure is a habit once it is this many times as common as its opposite."""
_MOST_SHOWN = 12


class Judgement(NamedTuple):
    """A gold token, with cuts counted in its form's letters."""

    document: int
    form: str
    gold: Cuts
    proposed: Cuts


class AffixDeparture(NamedTuple):
    """An affix that the gold and the model treat differently, and in how many words."""

    affix: str
    """As in `Affixes.slots`."""
    is_cut: bool
    """Whether people cut it where the model does not, or the reverse."""
    words: int
    examples: list[str]


class WordDeparture(NamedTuple):
    """A word as the gold cuts it and as the model does, each with `|` at its cuts."""

    gold: str
    proposed: str
    documents: int


def affix_departures(affixes: Affixes, judgements: Iterable[Judgement]) -> list[AffixDeparture]:
    """Affixes that the gold keeps cutting where the model does not, or the reverse."""
    seen: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for (form, gold, proposed), _ in Counter(each[1:] for each in judgements).most_common():
        if gold != proposed:
            for is_cut, cuts, others in ((True, gold, proposed), (False, proposed, gold)):
                for affix in _affixes_beyond(affixes, form, cuts, others):
                    seen[affix, is_cut].append(_barred(form, gold))
    found = [
        AffixDeparture(affix, is_cut, len(words), words[:4])
        for (affix, is_cut), words in seen.items()
        if len(words) >= max(_FEWEST_WORDS, _ONE_SIDED * len(seen.get((affix, not is_cut), ())))
    ]
    return sorted(found, key=lambda each: -each.words)[:_MOST_SHOWN]


def word_departures(judgements: Iterable[Judgement]) -> list[WordDeparture]:
    """Words that the gold always cuts one way, and the model otherwise in several documents."""
    distinct = sorted(set(judgements))
    readings = Counter(form for form, _ in {(each.form, each.gold) for each in distinct})
    documents = Counter(
        each[1:] for each in distinct if each.gold != each.proposed and readings[each.form] == 1
    )
    return [
        WordDeparture(_barred(form, gold), _barred(form, proposed), count)
        for (form, gold, proposed), count in documents.most_common(_MOST_SHOWN)
        if count >= _FEWEST_DOCUMENTS
    ]


def _affixes_beyond(affixes: Affixes, form: str, cuts: Cuts, others: Cuts) -> Iterator[str]:
    reading = affixes.analyse(form, cuts)
    yield from (prefix for prefix, cut in zip(reading.prefixes, cuts, strict=False) if cut not in others)
    if reading.suffix and len(form) - len(reading.suffix) not in others:
        yield SUFFIX_MARK + reading.suffix


def _barred(form: str, cuts: Cuts) -> str:
    return "|".join(pieces_of(form, cuts))
