"""The rows of an edited .xlsx export, search download or TSV export, each with its place in the text."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import chain, islice
from typing import NamedTuple

from duckseg.errors import UserError
from duckseg.formats.common import workbook
from duckseg.formats.common.builder import NewDocument, comment_parts
from duckseg.formats.common.source import Source, lines_of
from duckseg.formats.filetypes import tsv
from duckseg.formats.sheets import places
from duckseg.formats.sheets.places import Place
from duckseg.messages import Message, joined
from duckseg.text.changes import unchanged

_NEEDED = ("place", "pieces")
_READ = ("token", "status", *_NEEDED)
_WRITTEN = {
    *(*_READ, "document", "category", "reference", "start", "end", "before", "after"),
    *("prefixes", "stem", "suffix", "machine's probability"),
}
_MOST_ROWS_ABOVE_HEADER = 20
_STATUS_CELL = re.compile(r'^(?!"?#).*?([,;\t]"?)(?:machine|gold|settled|file|excluded)\b', re.MULTILINE)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NO_SHEET = Message(
    "this is no sheet from DUCK. Upload an .xlsx export or a search's download with its columns place and"
    " pieces, or a project's TSV export with its lines “# exported = …”"
)

TextOf = Callable[[str], str | None]
"""The text that a `Place.version` names, if it is known."""


class Row(NamedTuple):
    """A row's cells as they are now. `token` and `status` are None if their column was removed."""

    label: str
    """Its number, and its sheet's name if there are several."""
    place: Place | None
    token: str | None
    pieces: str
    status: str | None


def read(name: str, data: bytes, text_of: TextOf, notes: list[str]) -> Iterator[Row]:
    """Adds to `notes` what it skips. An error names the file."""
    try:
        rows = _rows(name, data, text_of, notes)
        if (first := next(rows, None)) is None:
            raise UserError(_NO_SHEET)
        yield from chain([first], rows)
    except UserError as error:
        raise type(error)(
            joined(" ", [Message("{name}: {error}.", name=name, error=error), *notes[:3]])
        ) from None
    except Exception as error:  # Libraries raise every kind of error on a damaged file.
        raise UserError(
            Message(
                "{name}: the file is damaged, or is not .xlsx, CSV or TSV ({error!s:.200}).",
                name=name,
                error=error,
            )
        ) from None


def _rows(name: str, data: bytes, text_of: TextOf, notes: list[str]) -> Iterator[Row]:
    source = Source(name, name, BytesIO(data))
    if source.ending in (".ods", ".xls", ".numbers"):
        raise UserError(Message("save it as .xlsx first"))
    if not data.startswith(_WORKBOOK_SIGNATURES):
        text = source.text()
        for delimiter in ",;\t":
            if _header(islice(csv.reader(lines_of(text), delimiter=delimiter), _MOST_ROWS_ABOVE_HEADER)):
                yield from _table(csv.reader(lines_of(text), delimiter=delimiter), "", notes)
                return
        # A spreadsheet may save a TSV with another separator, or with every cell in quotes.
        if (status := _STATUS_CELL.search(text)) and status[1] != "\t":
            text = _with_tabs(csv.reader(lines_of(text), delimiter=status[1][0]))
        yield from _tsv(text, "", text_of, notes)
        return
    sheets = list(workbook.sheets(data))
    for sheet in sheets:
        top, suffix = (
            list(islice(sheet.rows, _MOST_ROWS_ABOVE_HEADER)),
            f" ({sheet.name})" * (len(sheets) > 1),
        )
        rows = chain(top, sheet.rows)
        if not sheet.is_hidden and _header(top):
            yield from _table(rows, suffix, notes)
        elif not sheet.is_hidden and any(row and row[0].startswith("# newdoc") for row in top):
            yield from _tsv(_with_tabs(rows), suffix, text_of, notes)
        elif any(map(any, top)):
            notes.append(
                Message(
                    "The sheet “{name}” was skipped: it is hidden, or has no rows from DUCK.", name=sheet.name
                )
            )


def _with_tabs(rows: Iterable[list[str]]) -> str:
    return "\n".join("\t".join(row).replace("\n", " ") for row in rows)


def _header(rows: Iterable[list[str]]) -> list[str] | None:
    names = ([cell.strip().lower() for cell in row] for row in rows)
    return next((row for row in names if all(name in row for name in _NEEDED)), None)


def _table(rows: Iterable[list[str]], suffix: str, notes: list[str]) -> Iterator[Row]:
    header = None
    for number, cells in enumerate(rows, 1):
        if header is None:
            header = _header([cells])
            if doubled := [name for name in _READ if (header or []).count(name) > 1]:
                raise UserError(
                    Message(
                        "two columns are named {name}; rename the one that should not count", name=doubled[0]
                    )
                )
            if added := [name for name in header or () if name and name not in _WRITTEN]:
                notes.append(Message("Columns that were not read: {names:.300}.", names=", ".join(added)))
        elif any(map(str.strip, cells)):
            row = dict.fromkeys(header, "") | dict(zip(header, map(str.strip, cells), strict=False))
            if row["place"].lower() != "place":
                place = Place.parse(row["place"])
                yield Row(f"{number}{suffix}", place, row.get("token"), row["pieces"], row.get("status"))


def _tsv(text: str, suffix: str, text_of: TextOf, notes: list[str]) -> Iterator[Row]:
    if f"# {places.COMMENT} =" not in text:
        return
    name, rows, comments = "", list[Row](), list[str]()
    for part in chain(tsv.rows_of(lines_of(text)), [NewDocument("")]):
        if isinstance(part, NewDocument):
            try:
                yield from _placed(rows, comments, text_of) if rows else ()
            except UserError as error:
                notes.append(Message("The document “{name}” was skipped: {error}.", name=name, error=error))
            name, rows, comments = part.id, [], []
        elif tsv.is_comment(cells := part[1]):
            key, value = comment_parts(cells[0])
            comments += [value] * (key == places.COMMENT)
        elif any(cells):
            token, pieces, status = [*cells, "", ""][:3]
            rows.append(Row(f"{part[0]}{suffix}", None, token, pieces, status or None))


def _placed(rows: list[Row], comments: list[str], text_of: TextOf) -> list[Row]:
    """A TSV has no place in each row, so rows are matched with the tokens that were exported."""
    if not comments:
        raise UserError(Message("its lines “# exported = …” were deleted"))
    exported = list(places.from_comments(comments))
    text = text_of(exported[0].version)
    if text is None:
        raise UserError(Message("its text is not in this project"))
    words, found = [text[slice(*place.span)] for place in exported], [row.token or "" for row in rows]
    at = range(len(rows)) if words == found else unchanged(found, words).tolist()
    return [row._replace(place=exported[to]) if to >= 0 else row for row, to in zip(rows, at, strict=True)]
