"""Reads a treebank: its text, tokens and cuts, with everything else kept for the writer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from conllu.exceptions import ParseException
from conllu.parser import parse_dict_value, parse_id_value

from duckseg.errors import UserError
from duckseg.formats.common.builder import Builder, NewDocument, build, comment_parts, is_newdoc
from duckseg.formats.common.source import Results, Source
from duckseg.formats.filetypes.conllu import misc
from duckseg.formats.filetypes.conllu.projection import project
from duckseg.formats.filetypes.conllu.rows import (
    COLUMNS,
    COLUMNS_COMMENT,
    FORM,
    ID,
    MISC,
    KeptSentence,
    Row,
    Treebank,
    is_word,
    token_row,
)
from duckseg.text.document import Document

_MOST_EXAMPLES = 10


@dataclass
class _Block:
    """The lines between two blank ones."""

    comments: list[str] = field(default_factory=list)
    lines: list[tuple[int, str]] = field(default_factory=list)


def read(source: Source) -> Results:
    return build(source, _Builder, _parts(source.lines()))


def _parts(lines: Iterable[str]) -> Iterator[NewDocument | _Block]:
    for block in _blocks(lines):
        for key, value in map(comment_parts, block.comments):
            if key == COLUMNS_COMMENT and value.split() != COLUMNS.split():
                raise UserError(f"this is CoNLL-U Plus with other columns; keep just {COLUMNS}")
            if is_newdoc(key):
                yield NewDocument(value)
        yield block


def _blocks(lines: Iterable[str]) -> Iterator[_Block]:
    block = _Block()
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if block.lines and (not line or line.startswith("#")):
            yield block
            block = _Block()
        if line.startswith("#"):
            block.comments.append(line)
        elif line:
            block.lines.append((number, line))
    if block.lines:
        yield block


def _tokens(lines: list[tuple[int, str]]) -> list[list[Row]]:
    """The rows of each token: its range if it has one, its words, and any empty nodes beside them."""
    tokens: list[list[Row]] = []
    leading: list[Row] = []
    words = range_end = number = 0
    for number, line in lines:
        row = [column.strip() or "_" for column in line.split("\t")]
        if len(row) != 10:
            raise UserError(f"line {number}: CoNLL-U has 10 columns separated by tabs, not {len(row)}")
        try:
            id = parse_id_value(row[ID])
        except (ParseException, ValueError):
            id = None
        if isinstance(id, tuple) and id[1] == ".":
            (tokens[-1] if tokens else leading).append(row)
            continue
        first, last = (id[0], id[2]) if isinstance(id, tuple) else (id, 0)
        if first != words + 1 or (last and words < range_end):
            raise UserError(f"line {number}: the ID is {row[ID]!r:.20} where word {words + 1} is due")
        if words >= range_end:
            tokens.append([] if tokens else leading)
        tokens[-1].append(row)
        words, range_end = (words, last) if last else (words + 1, range_end)
    if words < range_end or not words:
        raise UserError(f"line {number}: the sentence ends before word {words + 1}")
    return tokens


def _gaps_in_text(text: str, forms: list[str]) -> list[str] | None:
    """The white space between the forms in the sentence's `# text`, if that is all that lies between."""
    gaps, position = [], 0
    for form in forms:
        start = text.find(form, position)
        if start < 0 or text[position:start].strip():
            return None
        gaps.append(text[position:start])
        position = start + len(form)
    return gaps[1:]


class _Builder(Builder[_Block]):
    def __init__(self, source: Source, id: str) -> None:
        super().__init__(source, id)
        self.treebank = Treebank(id=id, comments=[], sentences=[], gold=source.gold)
        self.unprojected: list[str] = []

    def take(self, part: _Block) -> None:
        kept = KeptSentence(comments=[], tokens=[])
        text = ""
        for comment in part.comments:
            key, value = comment_parts(comment)
            self.comment(key, value)
            text = value if key == "text" else text
            if key.startswith(("meta::", "global.")) and not len(self):
                self.treebank["comments"].append(comment)
            elif not is_newdoc(key):
                kept["comments"].append(comment)
        tokens = _tokens(part.lines)
        gaps = _gaps_in_text(text, [token_row(rows)[FORM] for rows in tokens]) or []
        for position, rows in enumerate(tokens):
            self._add_token(rows, gaps[position] if position < len(gaps) else None, kept)
        self.end_sentence()
        self.treebank["sentences"].append(kept)

    def _add_token(self, rows: list[Row], gap: str | None, kept: KeptSentence) -> None:
        row, words = token_row(rows), [row[FORM] for row in rows if is_word(row)]
        entries = parse_dict_value(row[MISC]) or {}
        cuts = project(row[FORM], words) if len(words) > 1 else ()
        status = entries.get(misc.STATUS) or "gold"
        is_gold = status in ("gold", misc.UNPROJECTED)
        if cuts is None and is_gold:
            self.unprojected.append(f"{row[FORM]} ({' '.join(words)})")
        if not len(self):
            self.gap = misc.unescaped(entries.get("SpacesBefore") or "")
        start, end = self.add(row[FORM], cuts if is_gold else None, status)
        if spaces := entries.get("SpacesAfter"):
            gap = misc.unescaped(spaces)
        elif gap is None and entries.get("SpaceAfter") == "No":
            gap = ""
        self.gap = gap
        kept["tokens"].append(
            (start, end, None if cuts is None else list(cuts), "\n".join(map("\t".join, rows)))
        )

    def document(self) -> Document:
        document = super().document()
        document.treebank = dict(self.treebank)
        if self.unprojected and self.treebank["gold"]:
            examples = ", ".join(self.unprojected[:_MOST_EXAMPLES])
            document.notes.append(
                f"Tokens left without gold, since their words could not be projected onto cuts: "
                f"{len(self.unprojected):,}. The first: {examples}."
            )
        return document
