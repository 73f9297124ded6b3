"""Tables that open correctly in a spreadsheet."""

import csv
import re
from collections.abc import Iterable
from io import StringIO

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def csv_bytes(header: Iterable[object], rows: Iterable[Iterable[object]]) -> bytes:
    """CSV in which no text can pass for a formula."""
    output = StringIO()
    # Text is always quoted: where the list separator is a semicolon, a bare `a;=b` would make a cell of `=b`.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return output.getvalue().encode("utf-8-sig")  # Without the mark, Excel assumes a legacy encoding.


def tab_separated(rows: Iterable[Iterable[object]]) -> str:
    """Lines of TSV in which no text can pass for a formula."""
    output = StringIO()
    csv.writer(output, "excel-tab", lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return output.getvalue()


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
