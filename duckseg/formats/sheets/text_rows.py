"""Adds rows of plain text to a saved workbook. openpyxl takes twenty times as long over each cell."""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from more_itertools import chunked
from openpyxl.utils import get_column_letter

from duckseg.formats.common.export import escaped

_END_OF_ROWS = b"</sheetData>"
_ROWS_A_WRITE = 1000


def with_rows(workbook: BytesIO, sheet: str, rows: Iterable[Sequence[str]], styles: Sequence[int]) -> bytes:
    """`sheet` is the path of a sheet that has only its header, and `styles` has each column's style id."""
    file = BytesIO()
    with ZipFile(workbook) as old, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=4) as new:
        for name in old.namelist():
            if name != sheet:
                new.writestr(name, old.read(name))
                continue
            head, tail = old.read(name).split(_END_OF_ROWS)
            with new.open(name, "w") as part:
                part.write(head)
                for some in chunked(_as_xml(rows, styles), _ROWS_A_WRITE):
                    part.write("".join(some).encode())
                part.write(_END_OF_ROWS + tail)
    return file.getvalue()


def _as_xml(rows: Iterable[Sequence[str]], styles: Sequence[int]) -> Iterator[str]:
    """An inline string is never taken for a number, a date or a formula."""
    columns = [(get_column_letter(number), style) for number, style in enumerate(styles, 1)]
    for number, row in enumerate(rows, 2):
        cells = [
            f'<c r="{letter}{number}" s="{style}" t="inlineStr">'
            f'<is><t xml:space="preserve">{escaped(text, quotes=False)}</t></is></c>'
            if text
            else f'<c r="{letter}{number}" s="{style}"/>'
            for (letter, style), text in zip(columns, row, strict=True)
        ]
        yield f'<row r="{number}">{"".join(cells)}</row>'
