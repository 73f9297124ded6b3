"""A token a line: the token, its pieces joined by `|`, and in an export its status and remarks."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import StringIO

import numpy as np

from duckseg.candidates.segmented import Segmented
from duckseg.errors import UserError
from duckseg.formats.common import bars
from duckseg.formats.common.builder import Builder, NewDocument, build, comment_parts, is_newdoc, metadata
from duckseg.formats.common.export import MOST_CACHED_WORDS, Export, all_cuts, one_line
from duckseg.formats.common.source import Results, Source
from duckseg.formats.filetypes.conllu import misc
from duckseg.formats.filetypes.csv import is_table, read_table
from duckseg.messages import Message
from duckseg.text.document import Break, Cuts, Document, cuts_of, pieces_of
from duckseg.text.forms import has_hebrew

MACHINE_COMMENT = "# cuts = machine"
_REFERENCE = "ref"
_NOT_GOLD = {"machine", "file", "settled", "excluded"}
_OTHER_SPACE = re.compile(r"[^\S ]")
_HEADINGS = {"token", "word", "form", "מילה", "תמנית"}
_QUOTED = re.compile(r'"((?>(?:[^"]|"")+))"')
_OTHER_SEPARATOR = re.compile("([^,;]+)([,;])([^,;]+)")
_NEEDS_QUOTES = re.compile(r'""|^[\d.]*,[\d.,]*$')

_Row = tuple[int, list[str]]
"""A line's number and its cells."""


def read(source: Source) -> Results:
    lines = source.lines()
    if not source.gold and is_table(lines.getvalue()):
        return read_table(source, lines)
    return build(source, _Builder, rows_of(lines))


def rows_of(lines: StringIO) -> Iterator[NewDocument | _Row]:
    """Without a header row, or the quotes that a spreadsheet adds."""
    is_all_quoted = False
    for number, line in enumerate(lines, 1):
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if '"' in line:
            is_all_quoted |= number == 1 and len(cells) > 1 and all(map(_QUOTED.fullmatch, cells))
            cells = [_unquoted(cell, is_all_quoted) for cell in cells]
        is_header = number == 1 and cells[0].lower() in _HEADINGS and len(set(cells[:2])) == 2
        if is_comment(cells) and is_newdoc((comment := comment_parts(cells[0]))[0]):
            yield NewDocument(comment[1])
        elif not is_header or "|" in cells[1]:
            yield number, cells


def _unquoted(cell: str, is_all_quoted: bool) -> str:
    """A token may itself stand in quotes, so they go only where a spreadsheet would have put them."""
    match = _QUOTED.fullmatch(cell)
    if match and (is_all_quoted or _NEEDS_QUOTES.search(match[1])):
        return match[1].replace('""', '"')
    return "" if is_all_quoted and cell == '""' else cell


def is_comment(cells: list[str]) -> bool:
    """`#` alone and `#tag` are tokens."""
    return cells[0].startswith(("# ", "#newdoc", "#newpar")) and not any(cells[1:])


class _Builder(Builder[_Row]):
    _is_machine = False
    _unjoined = 0

    def take(self, part: _Row) -> None:
        number, cells = part
        if not any(cells):
            self.end_sentence()
        elif is_comment(cells):
            self._is_machine |= cells[0] == MACHINE_COMMENT
            key, value = comment_parts(cells[0])
            self.refer(value) if key == _REFERENCE else self.comment(key, value)
        else:
            try:
                _refuse_misshapen(cells)
                word, written, status = [*cells, "", ""][:3]
                status = status.lower()
                is_gold = status == "gold" if self._is_machine else status not in _NOT_GOLD
                self.add(word, self._cuts(word, written, is_gold), status, is_gold)
            except UserError as error:
                raise UserError(Message("line {number}: {error}", number=number, error=error)) from None

    def _cuts(self, word: str, written: str, is_gold: bool) -> Cuts | None:
        """Unless it is to be gold, a second column may hold anything, such as tags."""
        try:
            return _cuts(word, written)
        except UserError:
            if is_gold and self.source.gold:
                raise
            self._unjoined += 1
            return None

    def document(self) -> Document:
        document = super().document()
        if self._unjoined:
            document.notes.append(
                Message(
                    "Rows whose second column was skipped, as it does not join to the token: {unjoined:,}.",
                    unjoined=self._unjoined,
                )
            )
        if self._is_machine and self.source.gold:
            document.notes.append(
                Message(
                    "Once you have checked every cut, delete the lines “{machine_comment}”.",
                    machine_comment=MACHINE_COMMENT,
                )
            )
        return document


def _refuse_misshapen(cells: list[str]) -> None:
    """Rows that would otherwise pass for tokens without a word of warning."""
    word, written = [*cells, ""][:2]
    if not word:
        raise UserError(Message("the first column has no token"))
    if " " in word and not written:
        raise UserError(
            Message(
                "{word!r:.60} has a space, so it is no token; remove a title, or save prose as .txt",
                word=word,
            )
        )
    if "|" in word and has_hebrew(word) and word.replace("|", "") == written:
        raise UserError(Message("the pieces come before the token; swap the two columns"))
    separated = not written and _OTHER_SEPARATOR.fullmatch(word)
    if separated and has_hebrew(word) and separated[1] == separated[3].replace("|", ""):
        raise UserError(
            Message(
                "the columns are separated by {separated!r}; save the file with tabs", separated=separated[2]
            )
        )


def _cuts(word: str, written: str) -> Cuts | None:
    if not written:
        return None
    if written == word:
        return ()
    pieces = bars.split(written)
    if "".join(pieces) != word or not all(pieces):
        raise UserError(
            Message(
                "the pieces {written!r:.60} do not join to the token {word!r:.60}", written=written, word=word
            )
        )
    return cuts_of(pieces)


def write(documents: Iterable[Segmented], export: Export) -> Iterator[str]:
    for segmented in documents:
        rows = _first_columns(segmented)
        newdoc = f"# newdoc id = {one_line(segmented.document.id)}"
        if not export.marked and not export.gold_only:
            for last in np.flatnonzero(segmented.tokens.breaks[1:] >= Break.SENTENCE).tolist():
                rows[last] += "\n"
            _add_references(segmented, rows, range(len(rows)))
            yield "\n".join([newdoc, MACHINE_COMMENT, *rows, "\n"])
        elif body := _marked(segmented, rows, export):
            known = metadata(segmented.document, segmented.document.id).items()
            yield "\n".join([newdoc, *(f"# {key} = {value}" for key, value in known if value), *body, ""])


def _first_columns(segmented: Segmented) -> list[str]:
    """Most tokens are plain letters with one cut at most, and writing those in place halves the time."""
    return [
        _row(word, cuts)
        if len(cuts) > 1 or not word.isalpha()
        else (f"{word}\t{word[: cuts[0]]}|{word[cuts[0] :]}" if cuts else f"{word}\t{word}")
        for word, cuts in zip(segmented.words, all_cuts(segmented), strict=True)
    ]


@lru_cache(MOST_CACHED_WORDS)
def _row(word: str, cuts: Cuts) -> str:
    word = _OTHER_SPACE.sub(" ", word)
    return f"{word}\t{bars.joined(pieces_of(word, cuts))}"


def _add_references(segmented: Segmented, rows: list[str], written: Iterable[int]) -> None:
    """Puts a comment before each row at which the reference changes."""
    label = ""
    for token in written if segmented.document.references else ():
        if label != (label := segmented.references[token]):
            rows[token] = f"# {_REFERENCE} = {label}\n{rows[token]}"


def _marked(segmented: Segmented, rows: list[str], export: Export) -> list[str]:
    rows = [f"{row}\t{status}" for row, status in zip(rows, segmented.statuses, strict=True)]
    for token, remarks in segmented.remarks.items():
        rows[token] += "\t" + "|".join(misc.entries(remarks))
    lines: list[str] = []
    sentences = list(export.sentences(segmented))
    _add_references(segmented, rows, (token for _, tokens in sentences for token in tokens))
    for opens_paragraph, tokens in sentences:
        if opens_paragraph and lines:
            lines.append("# newpar")
        lines += [*map(rows.__getitem__, tokens), ""]
    return lines
