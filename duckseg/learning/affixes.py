"""Finds the affixes that people's own cuts show and the affix lists lack."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from duckseg.candidates.affixes import SUFFIX_MARK, Affixes, Candidate
from duckseg.methods.best.reranker import Reranker
from duckseg.text.document import Cuts, pieces_of

# Policies. One word may be a slip or a lost space, and a longer piece is a word.
_FEWEST_STEMS = 2
MOST_AFFIXES = 16
is_learnable_prefix = re.compile(r"[א-ת]{1,2}(\|[א-ת]{1,2}){0,2}").fullmatch
is_learnable_suffix = re.compile("[א-ת]{1,4}").fullmatch


class LearntAffix(NamedTuple):
    name: str
    """As in `Affixes.slots`, but with `|` between the pieces of a chain."""
    examples: list[str]
    """The words that showed it, with `|` at their cuts."""


def learnt_affixes(
    affixes: Affixes, free_cuts: Iterable[tuple[str, Cuts]], start: Reranker
) -> list[LearntAffix]:
    """The unlisted affixes that people have cut off several stems.

    Given forms with cuts that the lists do not allow. The best attested come first.

    Those that `start` has learnt already stay, with or without examples.
    """
    inherited = [*start.prefixes, *(SUFFIX_MARK + suffix for suffix in start.suffixes)]
    seen: dict[str, dict[str, str]] = defaultdict(dict, {name: {} for name in inherited})
    listed = affixes.lists["suffixes"]
    for form, cuts in sorted(free_cuts):
        reading, example = affixes.analyse(form, cuts), "|".join(pieces_of(form, cuts))
        prefix, suffix = _unlisted_prefix(affixes, reading), reading.suffix
        if is_learnable_prefix(prefix):
            seen[prefix].setdefault(reading.stem, example)
        is_one_piece = len(cuts) == len(reading.prefixes) + 1
        # With no suffix listed, the project has chosen not to cut any.
        if is_one_piece and listed and suffix not in listed and is_learnable_suffix(suffix):
            seen[SUFFIX_MARK + suffix].setdefault(reading.stem, example)
    found = [
        LearntAffix(name, list(by.values()))
        for name, by in seen.items()
        if len(by) >= _FEWEST_STEMS or name in inherited
    ]
    return sorted(found, key=lambda affix: -len(affix.examples))[:MOST_AFFIXES]


def _unlisted_prefix(affixes: Affixes, reading: Candidate) -> str:
    """What is left of a chain without the listed prefixes at its ends: ד of ו|ד|ב."""
    chain, leading = reading.prefixes, affixes.lists["prefixes"][0]
    if chain in affixes.sequences:
        return ""
    chain = chain[1:] if chain[0] in leading else chain
    tails = (
        end for end in range(1, len(chain)) if chain[end:] in affixes.sequences and chain[end] not in leading
    )
    return "|".join(chain[: next(tails, len(chain))])
