"""The sheets of an .xlsx file, as rows of text, read within the limits."""

import datetime
import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import Any, NamedTuple

from openpyxl import load_workbook

from duckseg.errors import TooLarge, UserError
from duckseg.formats import limits
from duckseg.formats.common.archive import open_zip, unpacked
from duckseg.messages import Message

_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-Fa-f])_")


class Sheet(NamedTuple):
    """One sheet. Its rows can be gone through once, and include the empty ones."""

    name: str
    is_hidden: bool
    rows: Iterator[list[str]]


def sheets(data: bytes) -> Iterator[Sheet]:
    """Each cell is what a formula last gave, or else its value. A date is YYYY-MM-DD."""
    if data.startswith(_OLD_OFFICE_SIGNATURE):
        raise UserError(Message("this is an old .xls or has a password; save it as an .xlsx without one"))
    _check_parts(data)
    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
        workbook = load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)
    cells = characters = 0

    def rows(sheet: Any) -> Iterator[list[str]]:
        nonlocal cells, characters
        sheet.reset_dimensions()  # Some programs declare too few rows, and others a million empty ones.
        for row in sheet.iter_rows(values_only=True):
            cells += len(row) or 1
            if cells > limits.MAX_CELLS:
                raise TooLarge(
                    Message(
                        "the workbook has more than {max_cells:,} cells; split it", max_cells=limits.MAX_CELLS
                    )
                )
            # Any number of cells may share one long string.
            characters += sum(len(value) for value in row if isinstance(value, str))
            if characters > limits.MAX_WORKBOOK_BYTES:
                raise _too_large()
            yield list(map(_text, row))

    for sheet in workbook.worksheets:
        yield Sheet(sheet.title, sheet.sheet_state != "visible", rows(sheet))


def _check_parts(data: bytes) -> None:
    """openpyxl sets no limits of its own."""
    archive = open_zip(data)
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > limits.MAX_WORKBOOK_BYTES:
        raise _too_large()
    tags = 0
    for entry in entries:
        part = unpacked(archive, entry, limits.MAX_WORKBOOK_BYTES)
        if b"<!ENTITY" in part.replace(b"\0", b""):
            raise UserError(Message("the workbook defines XML entities, which no spreadsheet writes"))
        tags += part.count(b"<")
        if tags > limits.MAX_WORKBOOK_TAGS:
            raise TooLarge(
                Message(
                    "the workbook has more than {max_workbook_tags:,} tags; split it",
                    max_workbook_tags=limits.MAX_WORKBOOK_TAGS,
                )
            )


def _too_large() -> TooLarge:
    size = limits.megabytes(limits.MAX_WORKBOOK_BYTES)
    return TooLarge(Message("the workbook unpacks to more than {size}; split it", size=size))


def _text(value: object) -> str:
    if isinstance(value, str):
        # Excel writes a carriage return as _x000D_, and openpyxl leaves it so.
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
