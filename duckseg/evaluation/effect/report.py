"""All the figures for one body of gold, and the shipped ones for the IAHLT treebanks and older Hebrew."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain

import msgspec

from duckseg.candidates.affixes import Affixes, affixes_for
from duckseg.evaluation.effect.accuracy import Accuracy
from duckseg.evaluation.effect.recurrence import KINDS_OF_TYPE, GoldByForm, Inconsistency, Rates, Recurrence
from duckseg.languages import HEBREW
from duckseg.messages import Message
from duckseg.text.document import Document

CREDIT = Message(
    "Counted on the Universal Dependencies treebanks Hebrew-IAHLTwiki and Hebrew-IAHLTknesset, labelled "
    "by the people of IAHLT (CC BY-SA 4.0; Zeldes, Howell, Ordan and Ben Moshe, 2022)."
)
OLDER_CREDIT = Message(
    "The Bible: original work of the Open Scriptures Hebrew Bible, available at "
    "https://github.com/openscriptures/morphhb (CC BY 4.0). Mishnaic Hebrew: labelled by the ETCBC, "
    "VU Amsterdam (MIT). A script brought both closer to the IAHLT scheme."
)
OLDER = {"bible": Message("The Bible"), "mishnaic": Message("Mishnaic Hebrew")}
KINDS_OF_LABEL = {"independent": Message("Single and imported labels"), "swept": Message("Swept labels")}
_TREEBANKS = {"wiki": Message("Wiki"), "knesset": Message("Knesset")}
SHIPPED = HEBREW / "effect.json"


@dataclass(frozen=True)
class Counts:
    """The figures of one segmentation per document, for each kind of label."""

    labels: dict[str, int]
    """Gold tokens by how they were decided, also those that no figure counts."""
    recurrence: dict[str, Recurrence]
    """By the keys of `KINDS_OF_LABEL`. A kind among which no type recurs is left out."""
    exceptions: dict[str, list[Inconsistency]] = field(default_factory=dict)
    """By the same keys."""
    treebanks: dict[str, Rates] = field(default_factory=dict)
    """In the shipped counts, all types in each treebank alone, where no shuffle mixes two conventions."""

    def rows(self, kind: str) -> dict[str, Rates]:
        """The table for one kind of label, by each row's title."""
        types = self.recurrence[kind].types.items()
        return {KINDS_OF_TYPE[name]: rates for name, rates in types if rates.observed.total} | {
            Message("All types, {name} treebank", name=_TREEBANKS.get(name, name.capitalize())): rates
            for name, rates in self.treebanks.items()
        }


@dataclass(frozen=True)
class Figures:
    counts: Counts
    accuracy: Accuracy


@dataclass(frozen=True)
class Shipped(Figures):
    """The figures for the IAHLT treebanks, which come with the package."""

    older: dict[str, Figures]
    """By the keys of `OLDER`. DUCK's weights have seen neither."""


def count(labels: dict[str, int], gold: Mapping[str, Sequence[Document]], affixes: Affixes) -> Counts:
    """Counts recurring types and their exceptions.

    `gold` has, for each kind of label, the documents with the labels of that kind alone.
    """
    counts = Counts(labels, {})
    for kind, documents in gold.items():
        groups = GoldByForm(documents)
        if (recurrence := groups.recurrence(affixes)).recurring:
            counts.recurrence[kind], counts.exceptions[kind] = recurrence, groups.inconsistencies()
    return counts


def count_files(documents: Sequence[Document]) -> Counts:
    """`count` for gold read from files, all of which is taken as independent."""
    labels = {"imported": sum(len(each.gold) for each in documents)}
    return count(labels, {"independent": documents}, affixes_for())


@cache
def shipped() -> Shipped:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=Shipped)


def to_ship(
    treebanks: Mapping[str, Sequence[Document]], accuracy: Accuracy, older: Mapping[str, Figures]
) -> bytes:
    """The figures to store in the package. Numbers only: the treebanks' words stay out."""
    counts = replace(
        count_files(list(chain(*treebanks.values()))),
        exceptions={},
        treebanks={
            name: GoldByForm(each).recurrence(affixes_for()).types["all"] for name, each in treebanks.items()
        },
    )
    numbers = {
        name: replace(each, counts=replace(each.counts, exceptions={})) for name, each in older.items()
    }
    return msgspec.json.format(msgspec.json.encode(Shipped(counts, accuracy, numbers)), indent=1) + b"\n"
