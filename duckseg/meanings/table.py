"""The table of meanings: for a form with `|` at its cuts, its senses and how often each treebank has it."""

import gzip
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from duckseg.languages import HEBREW

SHIPPED = HEBREW / "meanings.tsv.gz"
TREEBANKS = ("wiki", "knesset", "bible", "mishnaic")
FINITE_VERB = "finite"
"""A part of speech in the table alone. It is shown as a verb."""


class Sense(NamedTuple):
    """One word that is spelt so. What its source does not give is empty."""

    pointed: str
    part_of_speech: str


class Entry(NamedTuple):
    """What is known of one form under one set of cuts."""

    senses: tuple[Sense, ...] = ()
    in_bible: tuple[str, ...] = ()
    """Its commonest pointings there, with `|` at the cuts."""
    counts: tuple[int, ...] = (0,) * len(TREEBANKS)


class Table:
    """Sorted lines that are parsed only when looked up, so that loading holds up no request."""

    def __init__(self, lines: list[bytes]) -> None:
        self._lines = lines

    @classmethod
    def of(cls, entries: Mapping[str, Entry]) -> "Table":
        return cls(sorted(_line(cut, entry).encode() for cut, entry in entries.items()))

    def to_bytes(self) -> bytes:
        return gzip.compress(b"\n".join(self._lines), mtime=0)

    def entries(self, form: str) -> dict[str, Entry]:
        """All that is known of a form, by its letters with `|` at the cuts."""
        return dict(map(_parse, self._starting(f"{form}\t".encode())))

    def entry(self, pieces: Iterable[str]) -> Entry:
        cut = "|".join(pieces)
        return self.entries(cut.replace("|", "")).get(cut, Entry())

    def _starting(self, start: bytes) -> Iterator[str]:
        for index in range(bisect_left(self._lines, start), len(self._lines)):
            if not self._lines[index].startswith(start):
                return
            yield self._lines[index].decode()


@cache
def shipped_table() -> Table:
    return Table(gzip.decompress(SHIPPED.read_bytes()).split(b"\n"))


def _line(cut: str, entry: Entry) -> str:
    fields = (map(":".join, entry.senses), entry.in_bible, map(str, entry.counts))
    return "\t".join((cut.replace("|", ""), cut, *map(",".join, fields)))


def _parse(line: str) -> tuple[str, Entry]:
    _, cut, *fields = line.split("\t")
    senses, in_bible, counts = (field.split(",") if field else [] for field in fields)
    return cut, Entry(
        tuple(Sense(*sense.split(":")) for sense in senses), tuple(in_bible), tuple(map(int, counts))
    )
