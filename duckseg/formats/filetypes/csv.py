"""A table with a document in each row, as spreadsheets save it: by commas, semicolons or tabs."""

import csv
from io import StringIO
from itertools import islice, zip_longest

from duckseg.errors import UserError
from duckseg.formats.common.records import document_of, field_of
from duckseg.formats.common.source import Results, Source
from duckseg.formats.limits import MAX_UPLOAD_BYTES

_MOST_LINES_ABOVE_HEADER = 20
csv.field_size_limit(MAX_UPLOAD_BYTES)  # The default refuses a text of 131,072 characters.


def read(source: Source) -> Results:
    return read_table(source, source.lines())


def read_table(source: Source, lines: StringIO) -> Results:
    if not lines.getvalue().strip():
        return
    number, delimiter, header = _header(lines)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    count = 0
    while True:
        number += 1
        try:
            row = next(rows, None)
            if row is None:
                break
            if "".join(row).strip() and row != header:
                count += 1
                if "".join(row[len(header) :]).strip():
                    raise UserError(
                        f"it has more cells than the header; put quotes around a text with {delimiter!r}"
                    )
                yield document_of(source, count, dict(zip_longest(header, row[: len(header)], fillvalue="")))
        except csv.Error:
            count += 1
            yield source.problem(f'row {number}: a quote is not closed; inside quotes, write " as ""')
        except UserError as error:
            yield source.problem(f"row {number}: {error}")
    if not count:
        raise UserError("the table has no rows under its header")


def _header(lines: StringIO) -> tuple[int, str, list[str]]:
    """The header's row number, its delimiter and its cells. A title may stand above it."""
    for number, line in enumerate(islice(lines, _MOST_LINES_ABOVE_HEADER), 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            fields = [field for cell in cells if (field := field_of(cell))]
            if "text" in fields:
                if len(set(fields)) < len(fields):
                    raise UserError(f"row {number}: two columns have the same name; rename one")
                return number, delimiter, cells
    raise UserError(
        "no column is named text; name it so in the first row (title, category and date are optional)"
    )
