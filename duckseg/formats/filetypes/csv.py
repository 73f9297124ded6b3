"""A table with a document in each row, as spreadsheets save it: by commas, semicolons or tabs."""

import csv
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import count, islice, zip_longest

from duckseg.errors import UserError
from duckseg.formats.common.records import document_of, field_of
from duckseg.formats.common.rows import Header, Row, rows_of
from duckseg.formats.common.source import Results, Source
from duckseg.messages import Message, joined
from duckseg.text.document import Document

MOST_LINES_ABOVE_HEADER = 20
_MOST_NAMED = 12
NO_TEXT_COLUMN = Message(
    "no column is named text; name it so in the first row (title, category and date are optional)"
)
_DELIMITERS = ",;\t|"
_MOST_TITLES = 3
_SAMPLE = 100_000


def read(source: Source) -> Results:
    return read_table(source, source.lines())


def is_table(text: str, delimiters: str = _DELIMITERS) -> bool:
    """Whether a .txt or .tsv file holds documents under a header, and not prose or a token a line."""
    lines = text[:_SAMPLE].splitlines()
    header = _header(lines, delimiters)
    if header is None or len(header.cells) < 2:
        return False
    titles = sum(bool(line.strip()) for line in lines[: header.number - 1])
    fields = [field for cell in header.cells if (field := field_of(cell))]
    if len(set(fields) - {"id"}) > 1:
        return titles <= _MOST_TITLES
    # A list of tokens may also have a column named text, or the word itself.
    rows = [line.split(header.delimiter) for line in lines[header.number :] if header.delimiter in line]
    has_sentences = any(" " in "".join(row[header.text_column :][:1]).strip() for row in rows)
    return has_sentences and titles <= _MOST_TITLES * ("id" in fields) and fields.count("text") == 1


def read_table(source: Source, lines: StringIO) -> Results:
    if not lines.getvalue().strip():
        return
    header = _header(lines, _DELIMITERS)
    if header is None:
        raise UserError(NO_TEXT_COLUMN)
    lines.seek(0)
    above = list(islice(lines, header.number))[:-1]
    has_title = any(line.strip(',;|"\t\n ') and not line.startswith("sep=") for line in above)
    yield from read_rows(source, header, rows_of(lines, header), has_title, count(1))


def read_rows(
    source: Source, header: Header, rows: Iterable[Row], has_title: bool, numbers: Iterator[int]
) -> Results:
    """The rows under a header. `numbers` name the documents that have no id."""
    fields = [field for cell in header.cells if (field := field_of(cell))]
    if len(set(fields)) < len(fields):
        raise UserError(
            Message("row {number}: two columns have the same name; rename one", number=header.number)
        )
    is_empty, notes = True, _left_out(header, has_title)
    for number, row in enumerate(rows, header.number + 1):
        if "".join(row.cells).strip() and row.cells != header.cells:
            is_empty = False
            try:
                document = _document(source, next(numbers), header, row)
            except UserError as error:
                cause = Message("{error} ({doubt})", error=error, doubt=row.doubt) if row.doubt else error
                yield source.problem(Message("row {number}: {error}", number=number, error=cause))
            else:
                document.notes += (
                    [Message("Row {number}: {doubt}.", number=number, doubt=row.doubt), *notes]
                    if row.doubt
                    else notes
                )
                notes = []
                yield document
    if is_empty:
        raise UserError(Message("the table has no rows under its header"))


def _document(source: Source, number: int, header: Header, row: Row) -> Document:
    width = len(header.cells)
    if "".join(row.cells[width:]).strip():
        advice = (
            Message("put quotes around a text with {delimiter!r}", delimiter=header.delimiter)
            if header.delimiter
            else Message("name each column")
        )
        raise UserError(Message("it has more cells than the header; {advice}", advice=advice))
    return document_of(source, number, dict(zip_longest(header.cells, row.cells[:width], fillvalue="")))


def _left_out(header: Header, has_title: bool) -> list[str]:
    """A note on what the table has besides its documents."""
    parts = [Message("the lines above the header")] * has_title
    parts += [
        Message("the column {name!r:.40}", name=cell.strip())
        for cell in header.cells
        if cell.strip() and not field_of(cell)
    ]
    if len(parts) > _MOST_NAMED:
        parts[_MOST_NAMED:] = [Message("…")]
    return [Message("Left out of the table: {names}.", names=joined(", ", parts))] if parts else []


def _header(lines: Iterable[str], delimiters: str) -> Header | None:
    """The first row with a column named text. A title may stand above it."""
    for number, line in enumerate(islice(lines, MOST_LINES_ABOVE_HEADER), 1):
        for delimiter in delimiters:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            fields = list(map(field_of, cells))
            if "text" in fields:
                return Header(number, delimiter, cells, fields.index("text"), '"' in line)
    return None
