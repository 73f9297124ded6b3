"""The .xlsx of a token a row, right to left. Every cell is text, so none becomes a date or a formula."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from openpyxl import Workbook
from openpyxl.cell.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter

from duckseg.candidates.segmented import Segmented
from duckseg.formats.common import bars
from duckseg.formats.common.export import Export, all_cuts, one_line
from duckseg.formats.sheets.places import Place, statuses
from duckseg.formats.sheets.text_rows import with_rows
from duckseg.text.document import pieces_of
from duckseg.text.references import labels_at

COLUMNS = {
    "document": (18, "plain"),
    "reference": (12, "plain"),
    "before": (42, "before"),
    "token": (16, "word"),
    "pieces": (18, "editable"),
    "after": (42, "plain"),
    "status": (11, "editable"),
    "place": (36, "place"),
}
"""Each with its width and style."""
_CONTEXT_TOKENS, _CONTEXT_CHARACTERS = 7, 200


def workbook(documents: Iterable[tuple[str, Segmented]], export: Export) -> bytes:
    """Each document comes with the name of its version, for `Place`."""
    book = Workbook(write_only=True)
    for style in _styles():
        book.add_named_style(style)
    sheet: Any = book.create_sheet("tokens")
    sheet.sheet_view.rightToLeft, sheet.freeze_panes = True, "A2"
    for number, (width, _) in enumerate(COLUMNS.values(), 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    sheet.append([_cell(sheet, "heading", name) for name in COLUMNS])
    styles = [_cell(sheet, style, "").style_id for _, style in COLUMNS.values()]
    rows = [row for version, segmented in documents for row in _rows(version, segmented, export)]
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(COLUMNS))}{len(rows) + 1}"
    file = BytesIO()
    book.save(file)
    return with_rows(file, sheet.path.removeprefix("/"), rows, styles)


def _styles() -> Iterator[NamedStyle]:
    def style(name: str, font: Font, side: str = "right", **more: Any) -> NamedStyle:
        alignment = Alignment(horizontal=side, readingOrder=2)  # 2 is right to left.
        return NamedStyle(name, font=font, alignment=alignment, number_format="@", **more)

    yield style("heading", Font("Arial", 11, bold=True), "center")
    yield style("plain", Font("Arial", 11))
    yield style("before", Font("Arial", 11), "left")
    yield style("word", Font("Arial", 13, bold=True), "center")
    yield style("editable", Font("Arial", 13, color="000000"), "center", fill=PatternFill("solid", "FFF8DC"))
    yield style("place", Font("Arial", 9, color="767676"))


def _cell(sheet: Any, style: str, text: str) -> Any:
    cell = WriteOnlyCell(sheet, text)
    cell.style = style
    return cell


def _rows(version: str, segmented: Segmented, export: Export) -> Iterator[tuple[str, ...]]:
    document, spans = segmented.document, segmented.tokens.spans()
    cuts, shown = all_cuts(segmented), statuses(segmented)
    references = labels_at(document.references, (start for start, _ in spans))
    for _, tokens in export.sentences(segmented):
        for token in tokens:
            (start, end), word = spans[token], segmented.words[token]
            first = max(spans[max(0, token - _CONTEXT_TOKENS)][0], start - _CONTEXT_CHARACTERS)
            last = min(spans[min(len(spans) - 1, token + _CONTEXT_TOKENS)][1], end + _CONTEXT_CHARACTERS)
            yield (
                *(document.title or document.id, references[token], one_line(document.text[first:start])),
                *(word, bars.joined(pieces_of(word, cuts[token])), one_line(document.text[end:last])),
                *(shown[token], str(Place(version, spans[token], shown[token], cuts[token]))),
            )
