"""The affixes of an older variety, on top of the lists that a project or a model has."""

from functools import lru_cache

from duckseg.candidates.affixes import Affixes, AffixLists, affixes_for


@lru_cache(16)
def widened(listed: Affixes, modern: Affixes, older: Affixes) -> Affixes:
    """The listed affixes, and what `older` has beyond `modern`.

    The lists still rule: a prefix that they leave out comes back in no chain, and if they have no suffix
    they get none.
    """
    left_out = _pieces(modern) - _pieces(listed)
    chains = {chain for chain in older.sequences - modern.sequences if left_out.isdisjoint(chain)}
    suffixes, stems = listed.lists["suffixes"], listed.lists["pronoun_stems"]
    if suffixes:
        suffixes = sorted({*suffixes, *(set(older.lists["suffixes"]) - set(modern.lists["suffixes"]))})
    stems = sorted({*stems, *(set(older.lists["pronoun_stems"]) - set(modern.lists["pronoun_stems"]))})
    # Every chain in one position, since the two sets of lists need not have the same positions.
    prefixes = sorted("|".join(chain) for chain in listed.sequences | chains if chain)
    return affixes_for(AffixLists(prefixes=[prefixes], suffixes=suffixes, pronoun_stems=stems))


def _pieces(affixes: Affixes) -> set[str]:
    return {piece for chain in affixes.sequences for piece in chain}
