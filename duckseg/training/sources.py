"""What each variety's ranker learns from, as paths in the data folder."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from duckseg.candidates.affixes import Affixes, affixes_for
from duckseg.languages import HEBREW
from duckseg.text.document import Document

Read = Callable[[str], list[Document]]
"""Gives the documents at a path in the data folder, with their gold if the path has any."""
LABELS = HEBREW / "training"


@dataclass(frozen=True)
class Sources:
    treebanks: tuple[tuple[str, str], ...]
    """A training file and a dev file for each. Either may be empty."""
    raw: tuple[str, ...]
    genre: tuple[str, ...]
    """Those of `raw` that make up the marked genre. The network is told how far a document leans to it."""
    rounds: tuple[tuple[int, int], ...]
    """For each round of self-training, how many raw tokens the student reads, and how many times."""
    borrowed: tuple[str, ...] = ()
    """Gold of other varieties, for the first teacher and for the counts of labels."""
    raw_weight: float = 40.0
    wordfreq_weight: float = 0.15
    """Policies: see `frequency_table`."""
    trains_on_dev: bool = False
    """Whether a last fine-tuning may see the dev gold."""

    @property
    def paths(self) -> list[str]:
        return [path for group in (*self.treebanks, self.raw, self.borrowed) for path in group if path]


BIBLE = "older/gold/bible-train.tsv", "older/gold/bible-dev.tsv"
_MODERN = "raw/[!.]*"
_LITERATURE = "older/raw/literature", "older/raw/pointed_literature"
_TALMUD = "older/raw/mishnah", "older/raw/bavli"
_CODES = "older/raw/mishneh_torah", "older/raw/shulchan_arukh"
CLASSIFIED = {
    "modern": (_MODERN, "gold/*-train.tsv"),
    "rabbinic": (*_TALMUD, *_CODES, "older/gold/mishnaic-train.tsv"),
    "biblical": BIBLE[:1],
    "literary": _LITERATURE[:1],
}
"""What the classifier of varieties counts."""
_OLDER = {
    "rabbinic": Sources(
        # The licence of the medieval gold allows tuning on it, and no training.
        treebanks=(("older/gold/mishnaic-train.tsv", ""), ("", "older/gold/medieval-dev.tsv")),
        raw=(*_TALMUD, *_CODES, *_LITERATURE),
        genre=_TALMUD,
        rounds=((700_000, 1), (1_000_000, 2)),
        borrowed=("gold/knesset-train.tsv", "gold/wiki-train.tsv", BIBLE[0]),
    ),
    "biblical": Sources(
        treebanks=(BIBLE,),
        raw=(BIBLE[0], _TALMUD[0], *_LITERATURE),
        genre=(BIBLE[0],),
        rounds=((700_000, 3),),
    ),
}


def paths_in(data: Path, pattern: str) -> tuple[str, ...]:
    return tuple(path.relative_to(data).as_posix() for path in sorted(data.glob(pattern)))


def sources_in(data: Path) -> dict[str, Sources]:
    """By variety. A folder with no `older/` has the modern ones only."""
    has_older = (data / "older").is_dir()
    modern = Sources(
        treebanks=tuple(
            (path, path.replace("-train.tsv", "-dev.conllu")) for path in paths_in(data, "gold/*-train.tsv")
        ),
        raw=(*(paths_in(data, _MODERN) or ("raw",)), *_LITERATURE * has_older),
        genre=paths_in(data, "raw/knesset*"),
        rounds=((1_000_000, 1), (2_000_000, 2), (2_400_000, 3)),
        raw_weight=4.0,
        wordfreq_weight=1.0,
        trains_on_dev=True,
    )
    return {"modern": modern, **(_OLDER if has_older else {})}


def affixes_of(variety: str) -> Affixes:
    """The lists that its ranker is trained with."""
    return affixes_for(json.loads((LABELS / "affixes.json").read_text("utf-8")).get(variety))


def model_labelled(kind: str, variety: str) -> list[str]:
    """The lines of the variety's `readings` or `homographs`. Not every variety has them."""
    path = LABELS / f"{kind}-{variety}.txt"
    return path.read_text("utf-8").splitlines() if path.exists() else []
