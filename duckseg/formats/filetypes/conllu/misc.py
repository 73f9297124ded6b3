"""The MISC column: the entries that we write, and UD's escapes for their values."""

import re
import unicodedata
from collections.abc import Mapping

STATUS = "Segmentation"
REFERENCE = "Ref"
UNPROJECTED = "unprojected"
"""The status of a treebank's words that could not be turned into cuts, and are written back as they came."""
OURS = frozenset({STATUS, "TokenRange", "Provenance", "Review", "SpaceAfter", "SpacesAfter", "SpacesBefore"})
"""Written anew by every export, so that an imported value never outlives its truth."""
CREDITS = frozenset({"Annotator", "ImportedBy"})
"""Written by a release. They are ours on a token that has our status, and else the treebank's own."""

_ESCAPES = {" ": "s", "\t": "t", "\r": "r", "\n": "n", "|": "p", "\\": "\\"}
_UNESCAPES = {letter: character for character, letter in _ESCAPES.items()}
_SPECIAL = re.compile(r"[\s|\\\x00-\x1f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|([strnp\\]))")


def entries(values: Mapping[str, str]) -> list[str]:
    """`name=value` for each value that is not empty."""
    return [f"{name}={escaped(value)}" for name, value in values.items() if value]


def escaped(value: str) -> str:
    value = _SPECIAL.sub(lambda match: "\\" + _ESCAPES.get(match[0], f"u{ord(match[0]):04X}"), value)
    return unicodedata.normalize("NFC", value)


def unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else _UNESCAPES[match[2]], value)


def has(column: str, entry: str) -> bool:
    """Whether the column has this entry, or one of this name."""
    return f"|{entry}|" in f"|{column}|" or f"|{entry}=" in f"|{column}"


def without(column: str, names: frozenset[str]) -> list[str]:
    """The entries of a MISC column, less those with these names."""
    return [entry for entry in column.split("|") if entry != "_" and entry.partition("=")[0] not in names]
