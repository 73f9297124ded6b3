"""The contexts in which DUCK looks for witnesses, narrowest first."""

from collections.abc import Iterable

from duckseg.errors import UserError
from duckseg.messages import Message

LEVELS = ("sentence", "paragraph", "document", "category", "period", "corpus", "language")
NEARBY = LEVELS[:3]
"""The levels whose contexts are unbroken stretches of one document."""

REFERENCE_SIZE = {
    "sentence": 100,
    "paragraph": 500,
    "document": 2_000,
    "category": 50_000,
    "period": 50_000,
    "corpus": 50_000,
}
"""A larger context's counts are scaled towards this many tokens, the size that weights were fitted at."""

Levels = tuple[str, ...]


def checked_levels(names: Iterable[str]) -> Levels:
    """The named levels, narrowest first. Raises a UserError for an unknown name, or for none."""
    chosen = {name.strip().lower() for name in names} - {""}
    if unknown := sorted(chosen - set(LEVELS)):
        raise UserError(
            Message(
                "There is no level '{unknown}'. The levels are {names}.",
                unknown=unknown[0],
                names=", ".join(LEVELS),
            )
        )
    if not chosen:
        raise UserError(Message("Choose at least one level of {names}.", names=", ".join(LEVELS)))
    return tuple(level for level in LEVELS if level in chosen)
