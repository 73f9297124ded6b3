"""Finds the lines that a user's regular expression matches, in bounded time and memory.

Rust's engine runs in linear time and, unlike RE2, knows Hebrew in `\\w` and `\\b`. It has no look-around or
back-references, so such patterns go to the backtracking `regex`, under limits of size and time.
"""

import logging
import re
import threading
import time
from collections.abc import Callable, Iterator
from functools import lru_cache

import regex
from cachetools import LRUCache, cached
from pydantic_core import SchemaError, SchemaValidator, core_schema

from duckseg.errors import UserError
from duckseg.messages import Message, message_of
from duckseg.text.document import Span

_logger = logging.getLogger(__name__)
_LINE = re.compile("[^\n\r]+")
_PARAGRAPH = re.compile(r"[^\n]+(?:\n(?=[^\S\n]*\S)[^\n]+)*")
_TRIAL = "שורה ארוכה ורגילה " * 100 + ", כך: כן.\n" + "מילים, word 12. " * 100 + ": א"
_READ_OTHERWISE = re.compile(r"\[[^\]]*(?:\[|&&|--|~~)|\\[<>]|[*+?}]\+")
"""Sets within sets, escaped angle brackets and possessive repeats, which mean something else to Rust."""
_REPEAT = re.compile(r"(\)\s*)?(?:\{(\s*\d[\d\s]*)|\+)")
"""Whether it repeats a group, and its least count."""
_LONGEST = 20_000
_LARGEST_UNROLLED = 300_000
"""`regex` writes a pattern out once for each repeat that it requires."""
_SECONDS, _SECONDS_A_CHARACTER = 0.5, 5e-6


def checked_pattern(pattern: str) -> str:
    """The pattern, or a `UserError` if it is invalid, too slow or matches every line."""
    matching_lines(_TRIAL, False, pattern)
    search = _searcher(pattern, _SECONDS)
    if search("") and search("שורה רגילה"):
        raise UserError(Message("The pattern {pattern} matches every line.", pattern=pattern))
    return pattern


def matching_lines(text: str, wrapped: bool, pattern: str) -> list[Span]:
    """The spans of the lines that the pattern matches.

    In a wrapped text a line is a whole paragraph, or the tail of a sentence could pass for a label.
    """
    search = _searcher(pattern, _SECONDS + _SECONDS_A_CHARACTER * len(text))
    lines = (_PARAGRAPH if wrapped else _LINE).finditer(text)
    return [line.span() for line in lines if search(line[0].replace("\n", " "))]


def excluded_lines(text: str, wrapped: bool, pattern: str) -> list[Span]:
    """Like `matching_lines`, but a pattern that fails on the text matches nothing and raises no error."""
    return _outcome(text, wrapped, pattern)[0]


def can_fail(pattern: str) -> bool:
    """Whether the pattern needs backtracking, and so may run out of time."""
    return _linear(pattern) is None


def failures(text: str, wrapped: bool, patterns: list[str]) -> Iterator[str]:
    """Why each of these patterns that fails on the text does so."""
    return filter(None, (_outcome(text, wrapped, pattern)[1] for pattern in filter(can_fail, patterns)))


@cached(
    LRUCache(200_000, getsizeof=lambda outcome: len(outcome[0]) + 20),
    key=lambda text, wrapped, pattern: (hash(text), len(text), wrapped, pattern),
    lock=threading.Lock(),
)
def _outcome(text: str, wrapped: bool, pattern: str) -> tuple[list[Span], str]:
    """Remembered, or each edit of a document would wait for a slow pattern again."""
    try:
        return matching_lines(text, wrapped, pattern), ""
    except UserError as error:
        _logger.warning("%s It excludes nothing in the text that starts %.40r.", error, text)
        return [], message_of(error)


def _searcher(pattern: str, seconds: float) -> Callable[[str], bool]:
    """Says whether a line has a match. The seconds are for all its calls together."""
    if linear := _linear(pattern):
        return linear.isinstance_python
    compiled, deadline = _backtracking(pattern), time.thread_time() + seconds

    def search(line: str) -> bool:
        try:
            return bool(compiled.search(line, timeout=max(deadline - time.thread_time(), 0)))
        except (TimeoutError, MemoryError):
            raise UserError(
                Message(
                    "The pattern {pattern:.200} takes too long on some lines. Simplify it.", pattern=pattern
                )
            ) from None

    return search


@lru_cache(32)
def _linear(pattern: str) -> SchemaValidator | None:
    """None if Rust's engine cannot run the pattern. pydantic-core is its best-kept build for Python."""
    if len(pattern) > _LONGEST or _READ_OTHERWISE.search(pattern):
        return None
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))
    except SchemaError:
        return None


@lru_cache(8)
def _backtracking(pattern: str) -> regex.Pattern[str]:
    if len(pattern) > _LONGEST or "\n" in pattern or _unrolled_size(pattern) > _LARGEST_UNROLLED:
        raise UserError(
            Message(
                "The pattern {pattern:.200} is too large. Keep it to a line, with fewer repeats.",
                pattern=pattern,
            )
        )
    try:
        return regex.compile(pattern, cache_pattern=False)
    except (regex.error, RecursionError, ValueError) as error:
        raise UserError(
            Message(
                "The pattern {pattern:.200} is not a regular expression: {error}.",
                pattern=pattern,
                error=error,
            )
        ) from None


def _unrolled_size(pattern: str) -> int:
    """At most: as if each repeated group held all the others, and the longest plain repeat."""
    groups, plain = 1, 1
    for is_group, digits in _REPEAT.findall(pattern):
        copies = int("".join(digits.split()).lstrip("0")[:9] or 1) + 1
        groups, plain = (groups * copies, plain) if is_group else (groups, max(plain, copies))
    return len(pattern) * groups * plain
