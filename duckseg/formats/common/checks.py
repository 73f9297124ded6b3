"""What every document must satisfy, whether it was read from a file or pasted."""

import datetime
import re

from duckseg.errors import TooLarge, UserError
from duckseg.formats.limits import MAX_CHARACTERS, MAX_TOKEN_LENGTH, MAX_TOKENS
from duckseg.text.document import Document, Tokens
from duckseg.text.forms import has_hebrew
from duckseg.text.tokenizer import tokenize

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ]\d\d?:\d\d.*)?)?)?", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?: \d\d?:\d\d.*)?", re.ASCII)
_SPACE = re.compile(r"\s")
_COUNTING_STEP = 200_000


class AmbiguousDate(UserError):
    def __init__(self, date: str, year: str) -> None:
        super().__init__(f"the date {date} reads both day first and month first; write it as YYYY-MM-DD")
        self.year = year


def checked(document: Document) -> Document:
    """The document with its date in standard form, or a UserError that says why it cannot be used."""
    text = document.text
    if not text or text.isspace():
        raise UserError("the text is empty")
    check_length(len(text))
    for part in (text, document.id, document.title, document.category):
        _check_characters(part)
    if not has_hebrew(text):
        raise UserError("the text has no Hebrew")
    if document.tokens is None:
        _check_untokenized(text)
    else:
        _check_tokens(document.tokens)
    document.date = checked_date(document.date)
    return document


def checked_date(text: str) -> str:
    """YYYY, YYYY-MM or YYYY-MM-DD; empty for no date. A date that reads two ways is refused."""
    text = text.strip()
    if not text:
        return ""
    parts: list[int] = []
    if match := _YEAR_FIRST.fullmatch(text):
        parts = [int(part) for part in match.groups() if part]
    elif match := _YEAR_LAST.fullmatch(text):
        month, day = sorted((int(match[1]), int(match[2])))
        if 0 < month < day <= 12:
            raise AmbiguousDate(text[:40], match[3])
        parts = [int(match[3]), month, day]
    try:
        date = datetime.date(*[*(parts or [0]), 1, 1][:3])
    except ValueError:
        raise UserError(f"{text[:40]!r} is not a date; write YYYY, YYYY-MM or YYYY-MM-DD") from None
    return "-".join(date.isoformat().split("-")[: len(parts)])


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise TooLarge(f"the text has more than {MAX_CHARACTERS:,} characters; split it")


def check_count(tokens: int) -> None:
    if tokens > MAX_TOKENS:
        raise TooLarge(f"the text has more than {MAX_TOKENS:,} tokens; split it")


def _check_characters(text: str) -> None:
    if "\0" in text:
        raise UserError("this is binary data, not text (it has NUL characters)")
    try:
        text.encode("utf-16")
    except UnicodeEncodeError:
        raise UserError("the text has broken characters (lone surrogates); save it as UTF-8") from None


def _check_tokens(tokens: Tokens) -> None:
    check_count(len(tokens))
    if (tokens.ends - tokens.starts > MAX_TOKEN_LENGTH).any():
        raise TooLarge(f"a token has more than {MAX_TOKEN_LENGTH:,} characters; are the spaces missing?")


def _check_untokenized(text: str) -> None:
    """Tokenizes only the stretches that could break a limit, so that ordinary text costs nothing."""
    start = count = 0
    while len(text) > MAX_TOKENS and count + len(text) - start > MAX_TOKENS:
        space = _SPACE.search(text, start + _COUNTING_STEP, start + 2 * _COUNTING_STEP)
        end = space.start() if space else start + 2 * _COUNTING_STEP
        count += len(tokenize(text[start:end]))
        check_count(count)
        start = end
    half = MAX_TOKEN_LENGTH // 2
    for start in range(0, len(text) - half, half):
        if not _SPACE.search(text, start, start + half):
            _check_tokens(tokenize(text[max(0, start - half) : start + MAX_TOKEN_LENGTH + 1]))
