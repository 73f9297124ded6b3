"""Checks affix lists that a user has edited."""

import re
from collections.abc import Iterable
from math import prod

from duckseg.candidates.affixes import Affixes, AffixLists
from duckseg.candidates.vocabulary import SLOT_MASK
from duckseg.errors import UserError
from duckseg.messages import Message

_MOST_POSITIONS = 8
_MOST_CHAINS = 5_000
_MOST_SUFFIXES = 100
_LONGEST_ENTRY = 6
_SHAPES = {
    "prefix": (re.compile(r"[א-ת]+(\|[א-ת]+)*"), Message("Hebrew letters, with | between its pieces")),
    "suffix": (re.compile("[א-ת]+"), Message("Hebrew letters")),
    "pronoun stem": (re.compile("[א-ת]"), Message("one Hebrew letter")),
}


def checked_lists(lists: AffixLists) -> AffixLists:
    """The lists without blanks, repeats or empty positions."""
    prefixes = [
        entries for position in lists["prefixes"] if (entries := _entries(position, Message("prefix")))
    ]
    suffixes = _entries(lists["suffixes"], Message("suffix"))
    stems = _entries(lists["pronoun_stems"], Message("pronoun stem"))
    if not prefixes:
        raise UserError(Message("List at least one prefix."))
    _at_most(len(prefixes), _MOST_POSITIONS, Message("prefix positions"))
    _at_most(prod(len(position) + 1 for position in prefixes), _MOST_CHAINS, Message("chains of prefixes"))
    _at_most(len(suffixes), _MOST_SUFFIXES, Message("suffixes"))
    checked = AffixLists(prefixes=prefixes, suffixes=suffixes, pronoun_stems=stems)
    _at_most(len(Affixes(checked).slots), int(SLOT_MASK), Message("affixes and pairs of prefixes"))
    return checked


def _entries(entries: Iterable[str], kind: str) -> list[str]:
    shape, rule = _SHAPES[kind]
    distinct = list(dict.fromkeys(filter(None, map(str.strip, entries))))
    for entry in distinct:
        if not shape.fullmatch(entry):
            raise UserError(
                Message(
                    "The {kind} '{entry}' must be {rule}, without vowel points.",
                    kind=kind,
                    entry=entry[:20],
                    rule=rule,
                )
            )
        if len(entry.replace("|", "")) > _LONGEST_ENTRY:
            raise UserError(
                Message(
                    "The {kind} '{entry}' is longer than {most} letters.",
                    kind=kind,
                    entry=entry[:20],
                    most=_LONGEST_ENTRY,
                )
            )
    return distinct


def _at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UserError(
            Message(
                "These lists make {count:,} {what}, and the limit is {limit:,}. Remove some.",
                count=count,
                what=what,
                limit=limit,
            )
        )
