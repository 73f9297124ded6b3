"""The rows of a delimited table. A stray quote costs no row but its own, and seldom that."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from io import StringIO
from itertools import islice
from typing import NamedTuple

from duckseg.formats.limits import MAX_UPLOAD_BYTES
from duckseg.messages import Message
from duckseg.text.forms import LETTERS, has_hebrew

csv.field_size_limit(MAX_UPLOAD_BYTES)  # The default refuses a text of 131,072 characters.

_reader = partial(csv.reader, skipinitialspace=True, strict=True)
_STRAY_QUOTE = Message('its quotes do not pair up, so they were kept as text; inside quotes, write " as ""')
_MAYBE_ROWS = Message("one of its cells has lines that look like rows; check that its opening quote is meant")
_BARE_QUOTE = re.compile(r'[^\t\n"]"[^\t\n"]')
_CELL_THAT_NEEDS_QUOTES = re.compile(r'"(?<![^\t\n]")[^",;\t\n]*+[,;\t\n]')
_is_number = re.compile(r"\d[\d./-]*").fullmatch


class Header(NamedTuple):
    number: int
    """Of its row, from 1."""
    delimiter: str
    cells: list[str]
    text_column: int
    is_quoted: bool


class Row(NamedTuple):
    cells: list[str]
    doubt: str = ""
    """What the user should check about the row's quotes."""


def rows_of(lines: StringIO, header: Header) -> Iterator[Row]:
    """The rows from the current line on."""
    if _has_no_quoting(lines.getvalue(), header):
        yield from (Row(line.rstrip("\n").split("\t")) for line in lines)
        return
    while True:
        start, reader = lines.tell(), _reader(lines, delimiter=header.delimiter)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # The last line may only have been caught by the quote above it, so it gets another try.
            lines.seek(start)
            yield from (_alone(line, header) for line in islice(lines, max(1, reader.line_num - 1)))
            continue
        if reader.line_num == 1:
            yield Row(cells)
        else:
            lines.seek(start)
            yield from _one_row_or_many(cells, list(islice(lines, reader.line_num)), header)


def _has_no_quoting(text: str, header: Header) -> bool:
    """Plain TSV has none, while spreadsheets quote a cell that needs it, and double the quotes inside."""
    if header.delimiter != "\t" or header.is_quoted or '""' in text:
        return False
    return bool(_BARE_QUOTE.search(text)) or not _CELL_THAT_NEEDS_QUOTES.search(text)


def _alone(line: str, header: Header) -> Row:
    """One line as a row. A cell is quoted if it has no undoubled quote inside but an acronym's."""
    try:
        return Row(next(_reader([line], delimiter=header.delimiter)))
    except csv.Error:
        end = re.escape(header.delimiter)
        inside = f'(?>(?:[^"]++|""|(?<=[{LETTERS}])"(?=[{LETTERS}]))*)'
        unquoted = f'(?:"[^"\t]*+"(?!\\w))?[^{end}\n]*+'
        found = re.findall(f'{end} *+(?:"({inside})"(?={end}|$)|({unquoted}))', header.delimiter + line)
        cells = [quoted.replace('""', '"') or plain for quoted, plain in found]
        return Row(cells, _STRAY_QUOTE if any(plain.startswith('"') for _, plain in found) else "")


def _one_row_or_many(cells: list[str], lines: list[str], header: Header) -> list[Row]:
    """A stray quote at the start of one row and another at the end of a later one make a sound cell."""
    split = [line.rstrip("\n").split(header.delimiter) for line in lines if line.strip()]
    if not all(_looks_like_row(each, header) for each in split):
        return [Row(cells)]
    # Text has commas, but seldom tabs, and hardly ever a column of numbers.
    if header.delimiter == "\t" or any(all(map(_is_number, column)) for column in zip(*split, strict=False)):
        return [_alone(line, header) for line in lines]
    return [Row(cells, _MAYBE_ROWS)]


def _looks_like_row(cells: list[str], header: Header) -> bool:
    """In text, a space follows a comma."""
    return (
        max(1, header.text_column) < len(cells) <= len(header.cells)
        and bool(cells[0] and has_hebrew(cells[header.text_column]))
        and (header.delimiter == "\t" or (all(cell[:1] != " " for cell in cells) and all(cells[:2])))
    )
