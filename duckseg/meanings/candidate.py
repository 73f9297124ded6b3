"""What one candidate would mean, and its precedent in the treebanks."""

from typing import NamedTuple

from duckseg.candidates.affixes import Affixes, Candidate
from duckseg.meanings.table import FINITE_VERB, TREEBANKS, Sense, Table
from duckseg.text.document import Cuts, pieces_of
from duckseg.util.final_letters import with_final

_TAKE_A_SUFFIX = ("noun", "preposition")
_TAKE_NO_FINITE_VERB = frozenset("בכלמה")


class Precedent(NamedTuple):
    """Of the times that a treebank has the form, how many it cuts this way."""

    treebank: str
    times: int
    total: int


class Meaning(NamedTuple):
    """Every pointing here stands so in a source. None is put together from a prefix's and a stem's."""

    parts: Candidate
    senses: tuple[Sense, ...]
    """Of the stem with its suffix or, failing that, of the stem as a word of its own."""
    in_bible: tuple[str, ...]
    """The Bible's pointings of the whole token under these cuts, if it has prefixes."""
    precedents: list[Precedent]
    """From each treebank that has the form, under whatever cuts."""


def meaning_of(form: str, cuts: Cuts, affixes: Affixes, table: Table) -> Meaning:
    parts, entries = affixes.analyse(form, cuts), table.entries(form)
    own = table.entry(pieces_of(form, cuts))
    totals = map(sum, zip(*(entry.counts for entry in entries.values()), strict=True))
    precedents = [Precedent(*row) for row in zip(TREEBANKS, own.counts, totals, strict=False) if row[2]]
    return Meaning(parts, _senses(parts, table), own.in_bible if parts.prefixes else (), precedents)


def _senses(parts: Candidate, table: Table) -> tuple[Sense, ...]:
    if len(parts.stem) == 1:
        return ()
    host = table.entry(filter(None, (parts.stem, parts.suffix)))
    if any(sense.pointed for sense in host.senses):
        return _possible_after(parts.prefixes, host.senses)
    senses = (*(Sense(pointed, "") for pointed in host.in_bible), *host.senses)
    if senses or not parts.suffix:
        return senses
    alone = table.entry([with_final(parts.stem)]).senses
    return tuple(sense for sense in alone if sense.part_of_speech in _TAKE_A_SUFFIX)


def _possible_after(prefixes: tuple[str, ...], senses: tuple[Sense, ...]) -> tuple[Sense, ...]:
    """זָרְקָה must not seem to speak for ה|זרקה. A participle or an infinitive may follow any prefix."""
    allows_finite = not prefixes or prefixes[-1] not in _TAKE_NO_FINITE_VERB
    return tuple(
        Sense(sense.pointed, "verb") if sense.part_of_speech == FINITE_VERB else sense
        for sense in senses
        if allows_finite or sense.part_of_speech != FINITE_VERB
    )
