r"""Pieces joined by `|`. A literal bar is `\|`, and backslashes just before any bar are doubled."""

import re

_BAR = re.compile(r"(?<!\\)(\\*+)\|")


def joined(pieces: list[str]) -> str:
    plain = "|".join(pieces)
    if "\\" not in plain and plain.count("|") == len(pieces) - 1:
        return plain
    # The last piece has no bar after it, so the backslashes that end it stay single.
    escaped = [_BAR.sub(r"\1\1\\|", piece) for piece in pieces]
    doubled = [piece + piece[len(piece.rstrip("\\")) :] for piece in escaped[:-1]]
    return "|".join([*doubled, escaped[-1]])


def split(text: str) -> list[str]:
    """The inverse of `joined`."""
    if "\\" not in text:
        return text.split("|")
    first, *rest = _BAR.split(text)
    pieces = [first]
    for backslashes, following in zip(rest[::2], rest[1::2], strict=True):
        pairs, is_literal = divmod(len(backslashes), 2)
        pieces[-1] += "\\" * pairs
        if is_literal:
            pieces[-1] += "|" + following
        else:
            pieces.append(following)
    return pieces
