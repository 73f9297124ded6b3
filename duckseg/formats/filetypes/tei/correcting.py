"""Carries a correction of the reading text into the TEI file, so that an export is still that file."""

from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from duckseg.formats.common.export import escaped
from duckseg.formats.common.markup import Markup
from duckseg.formats.filetypes.tei.annotating import Edit, edited
from duckseg.formats.filetypes.tei.text import ReadingText
from duckseg.formats.filetypes.tei.wrapping import Piece, Wrapping

_MOST_STEPS = 4
"""A policy: each step parses the file again, and a correction with more is a rewriting."""


def corrected(file: bytes, text: str) -> bytes | None:
    """The file with the fewest characters changed for it to read as `text`. None if that cannot be done."""
    markup = Markup(file)
    old = ReadingText(markup, markup.root).text
    start, rest = _common_ends(old, text)
    before, after = old[start : len(old) - rest], text[start : len(text) - rest]
    changes = [each for each in Levenshtein.opcodes(before, after) if each.tag != "equal"]
    if 1 < len(changes) <= _MOST_STEPS:
        # One change at a time, so that the letters between them stay in their own elements.
        result: bytes | None = file
        for each in changes:
            result = result and _replaced(result, text[: start + each.dest_end] + old[start + each.src_end :])
        if result:
            return result
    return _replaced(file, text)


def _common_ends(old: str, new: str) -> tuple[int, int]:
    start = Prefix.similarity(old, new)
    return start, Postfix.similarity(old[start:], new[start:])


def _replaced(file: bytes, text: str) -> bytes | None:
    """Replaces all that lies between the first and the last difference."""
    markup = Markup(file)
    reading = ReadingText(markup, markup.root)
    for edits in _ways(markup, reading, text):
        result = Markup(edited(file, edits).encode())
        if ReadingText(result, result.root).text == text:
            return result.data
    return None


def _ways(markup: Markup, reading: ReadingText, text: str) -> Iterator[list[Edit]]:
    old = reading.text
    start, rest = _common_ends(old, text)
    wrapping = Wrapping(markup, reading, ())
    if len(text) == start + rest and " " in old[start : (end := len(old) - rest)]:
        letters = [Edit(each.start, each.end, "") for each in wrapping.pieces((start, end))]
        yield letters + _without_spaces(markup, reading, wrapping.pieces((start - 1, end + 1)))
    # Added letters and lost spaces have no characters of their own to replace, so a neighbour is taken in.
    for before, after in ((0, 0), (1, 0), (0, 1), (1, 1)):
        first, kept = max(start - before, 0), max(rest - after, 0)
        if not (pieces := wrapping.pieces((first, len(old) - kept))) or pieces[0].start == pieces[-1].end:
            continue
        new = escaped(text[first : len(text) - kept], quotes=False)
        if pieces[0].event == pieces[-1].event:
            yield [Edit(pieces[0].start, pieces[-1].end, new)]
        else:
            edits = [Edit(each.start, each.end, new if each is pieces[0] else "") for each in pieces]
            yield edits
            yield edits + _without_spaces(markup, reading, pieces)


def _without_spaces(markup: Markup, reading: ReadingText, pieces: list[Piece]) -> list[Edit]:
    """Deletes the white space between the pieces, which an indented file has between its tags."""
    starts = markup.starts
    return [
        Edit(max(starts[event], left.end), min(starts[event + 1], right.start), "")
        for left, right in pairwise(pieces)
        for event in range(left.event, right.event + 1)
        if event in reading.audible and isinstance(markup.events[event], str)
    ]
