"""A workbook with a document in each row, read as CSV is."""

from itertools import count, islice

from duckseg.errors import UserError
from duckseg.formats.common.records import field_of
from duckseg.formats.common.rows import Header, Row
from duckseg.formats.common.source import Results, Source
from duckseg.formats.common.workbook import Sheet, sheets
from duckseg.formats.filetypes.csv import MOST_LINES_ABOVE_HEADER, NO_TEXT_COLUMN, read_rows
from duckseg.messages import Message, joined
from duckseg.text.document import Document


def read(source: Source) -> Results:
    tables, skipped = [], []
    for sheet in sheets(source.data()):
        header, has_title = _header(sheet)
        if header and not sheet.is_hidden:
            tables.append((sheet, header, has_title))
        elif header or has_title:
            skipped.append(f"{sheet.name!r:.40}")
    if not tables:
        raise UserError(NO_TEXT_COLUMN)
    notes = [
        Message(
            "Sheets left out, as hidden or without a column named text: {names:.500}.",
            names=", ".join(skipped),
        )
    ]
    notes, numbers = notes if skipped else [], count(1)
    for sheet, header, has_title in tables:
        where = Message("sheet {name!r:.40}, ", name=sheet.name) if len(tables) > 1 else ""
        try:
            for result in read_rows(source, header, map(Row, sheet.rows), has_title, numbers):
                if isinstance(result, Document):
                    result.notes, notes = result.notes + notes, []
                yield (
                    result
                    if isinstance(result, Document)
                    else source.problem(joined("", (where, result.cause)))
                )
        except UserError as error:
            yield source.problem(joined("", (where, error)))


def _header(sheet: Sheet) -> tuple[Header | None, bool]:
    """The first row with a column named text, and whether anything stands above it."""
    has_title = False
    for number, cells in enumerate(islice(sheet.rows, MOST_LINES_ABOVE_HEADER), 1):
        fields = list(map(field_of, cells))
        if "text" in fields:
            return Header(number, "", cells, fields.index("text"), False), has_title
        has_title |= any(map(str.strip, cells))
    return None, has_title
