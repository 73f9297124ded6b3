"""What every document must satisfy, whether it was read from a file or pasted."""

import re

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.dates import AmbiguousDate, checked_date
from duckseg.formats.limits import MAX_CHARACTERS, MAX_TOKEN_LENGTH, MAX_TOKENS
from duckseg.messages import Message
from duckseg.text.document import Document, Tokens
from duckseg.text.forms import has_hebrew
from duckseg.text.tokenizer import tokenize

_SPACE = re.compile(r"\s")
_COUNTING_STEP = 200_000


def checked(document: Document) -> Document:
    """The document with its date in standard form, or a UserError that says why it cannot be used."""
    text = document.text
    if not text or text.isspace():
        raise UserError(Message("the text is empty"))
    check_length(len(text))
    labels = "".join(label for _, label in document.references)
    for part in (text, document.id, document.title, document.category, labels):
        _check_characters(part)
    if not has_hebrew(text):
        raise UserError(Message("the text has no Hebrew"))
    if document.tokens is None:
        _check_untokenized(text)
    else:
        _check_tokens(document.tokens)
    _settle_date(document)
    return document


def _settle_date(document: Document) -> None:
    """A date that cannot be read costs the document its date, and not its text."""
    try:
        document.date = checked_date(document.date)
    except AmbiguousDate as error:
        # Spreadsheets write dates so by themselves, and the year is all that the model uses.
        document.date = error.year
        document.notes.append(Message("Only the year was kept: {error}.", error=error))
    except UserError as error:
        document.date = ""
        document.notes.append(Message("The date was left out: {error}.", error=error))


def check_length(characters: int) -> None:
    """Raises TooLarge beyond a document's limit of characters."""
    if characters > MAX_CHARACTERS:
        raise TooLarge(Message("the text has more than {most:,} characters; split it", most=MAX_CHARACTERS))


def check_count(tokens: int) -> None:
    """Raises TooLarge beyond a document's limit of tokens."""
    if tokens > MAX_TOKENS:
        raise TooLarge(Message("the text has more than {most:,} tokens; split it", most=MAX_TOKENS))


def _check_characters(text: str) -> None:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(
            Message(
                "the text has a NUL character in its line {line}, so it is damaged, or binary data", line=line
            )
        )
    try:
        text.encode("utf-16")
    except UnicodeEncodeError:
        raise UserError(
            Message("the text has broken characters (lone surrogates); save it as UTF-8")
        ) from None


def _check_tokens(tokens: Tokens) -> None:
    check_count(len(tokens))
    if (tokens.ends - tokens.starts > MAX_TOKEN_LENGTH).any():
        raise TooLarge(
            Message(
                "a token has more than {most:,} characters; are the spaces missing?", most=MAX_TOKEN_LENGTH
            )
        )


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
