"""The kinds of frequency list, and which analyses an entry of one counts."""

from collections.abc import Callable, Iterable

import numpy as np

from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.util.arrays import Mask
from webapp.corpus.search.dictionary import Dictionary, Sides, stem_keys
from webapp.corpus.storage.packing import form_keys

KINDS = {
    "forms": Message("Forms"),
    "stems": Message("Stems"),
    "prefixes": Message("Prefixes"),
    "chains": Message("Prefix chains"),
    "suffixes": Message("Suffixes"),
}
AFFIXES_OF: dict[str, Callable[[Sides], Iterable[str]]] = {
    "prefixes": lambda sides: set(sides.prefixes),
    "chains": lambda sides: ["|".join(sides.prefixes)],
    "suffixes": lambda sides: [sides.suffix],
}


def parse_entry(entry: str) -> tuple[str, str]:
    """The kind and the text of an entry that is named as in `stems:בית`."""
    kind, _, text = entry.partition(":")
    if kind not in KINDS or not text:
        raise UserError(
            Message(
                "`entry` is one of {names}, then a colon and a line of that list.", names=", ".join(KINDS)
            )
        )
    return kind, text


def counted_under(known: Dictionary, entry: str) -> Mask:
    """Which analyses the entry counts."""
    (kind, text), columns = parse_entry(entry), known.columns
    counted: Mask
    if kind == "forms":
        counted = (columns.keys == form_keys([text]))[known.form]
    elif kind == "stems":
        counted = columns.stems == stem_keys([text])
    else:
        counted = np.array([text in AFFIXES_OF[kind](sides) for sides in known.sides])[columns.sides]
    return counted & columns.is_word[known.form]
