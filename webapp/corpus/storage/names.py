"""The one rule for the names of people and projects."""

import unicodedata

import regex

from duckseg.errors import UserError
from duckseg.messages import Message

# No slash, comma, bar or equals sign, which part things in URLs, file names and CoNLL-U's MISC.
# The first character is a letter or a digit, so no spreadsheet takes a name for a formula.
_is_name = regex.compile(r"""[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ .@'"׳״’־-]{0,59}""").fullmatch


def normalized(name: str) -> str:
    """The name trimmed and in NFC, so that the order in which vowel points were typed does not matter."""
    return unicodedata.normalize("NFC", name.strip())


def checked(name: str) -> str:
    """The normalized name, or a `UserError` if it is not allowed."""
    name = normalized(name)
    if not _is_name(name):
        raise UserError(
            Message(
                "A name starts with a letter or a digit, and has up to 60 letters, vowel points,"
                " digits, spaces, dots, hyphens, @ signs and quotation marks."
            )
        )
    return name
