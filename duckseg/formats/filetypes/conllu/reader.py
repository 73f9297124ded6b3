"""Reads a treebank: its text, tokens and cuts, with everything else kept for the writer."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from sys import intern

from conllu.exceptions import ParseException
from conllu.parser import parse_dict_value, parse_id_value

from duckseg.errors import UserError
from duckseg.formats.common.builder import Builder, NewDocument, build, comment_parts, is_newdoc
from duckseg.formats.common.source import Problem, Results, Source
from duckseg.formats.filetypes.conllu import grouping, misc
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
from duckseg.messages import Message
from duckseg.text.document import Document
from duckseg.text.forms import has_hebrew

_MOST_EXAMPLES = 10
_SHOWS_TOKENS = re.compile(rf"^\d+-\d+\t|[\t|]{misc.STATUS}=", re.MULTILINE)
"""A range line, or our own mark."""
_REFERENCE = re.compile(rf"(?:^|\|){misc.REFERENCE}=([^|]*)")
_PREFIX_LETTERS = frozenset("ובכלמהש")
_MOST_LONE_PREFIXES = 0.1
"""Of the tokens. Written Hebrew has next to none, and Hebrew cut into words about a quarter."""


@dataclass
class _Block:
    """The lines between two blank ones."""

    comments: list[str] = field(default_factory=list)
    lines: list[tuple[int, str]] = field(default_factory=list)
    shows_tokens: bool = True
    """False in a file with no range line, whose rows may be words and not written tokens."""


def read(source: Source) -> Results:
    lines = source.lines()
    shows_tokens = any(map(_SHOWS_TOKENS.search, lines))
    lines.seek(0)
    results = build(source, _Builder, _parts(lines, shows_tokens))
    return results if shows_tokens else (_unless_cut_apart(source, result) for result in results)


def _unless_cut_apart(source: Source, result: Document | Problem) -> Document | Problem:
    """Words with nothing to show how they were written would pass for tokens that nobody cuts."""
    if isinstance(result, Problem) or result.tokens is None or any(result.own_cuts.values()):
        return result
    words = result.tokens.words(result.text)
    lone = sum(1 for word, after in pairwise(words) if word in _PREFIX_LETTERS and has_hebrew(after))
    if lone <= _MOST_LONE_PREFIXES * len(words):
        return result
    cause = Message(
        "prefixes stand as words of their own, and no range line, # text or SpaceAfter=No joins them"
    )
    if source.gold:
        return source.problem(
            Message("document {id!r:.80} cannot be gold: {cause}", id=result.id, cause=cause)
        )
    result.notes.append(Message("Its {cause}.", cause=cause))
    return result


def _parts(lines: Iterable[str], shows_tokens: bool) -> Iterator[NewDocument | _Block]:
    for block in _blocks(lines):
        block.shows_tokens = shows_tokens
        for key, value in map(comment_parts, block.comments):
            if key == COLUMNS_COMMENT and value.split() != COLUMNS.split():
                raise UserError(
                    Message("this is CoNLL-U Plus with other columns; keep just {columns}", columns=COLUMNS)
                )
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
        row = [intern(column.strip()) or "_" for column in line.split("\t")]
        if len(row) != 10:
            raise UserError(
                Message(
                    "line {number}: CoNLL-U has 10 columns separated by tabs, not {number2}",
                    number=number,
                    number2=len(row),
                )
            )
        try:
            id = parse_id_value(row[ID])
        except (ParseException, ValueError):
            id = None
        if isinstance(id, tuple) and id[1] == ".":
            (tokens[-1] if tokens else leading).append(row)
            continue
        first, last = (id[0], id[2]) if isinstance(id, tuple) else (id, 0)
        if first != words + 1 or (last and words < range_end):
            raise UserError(
                Message(
                    "line {number}: the ID is {row!r:.20} where word {words} is due",
                    number=number,
                    row=row[ID],
                    words=words + 1,
                )
            )
        if words >= range_end:
            tokens.append([] if tokens else leading)
        tokens[-1].append(row)
        words, range_end = (words, last) if last else (words + 1, range_end)
    if words < range_end or not words:
        raise UserError(
            Message("line {number}: the sentence ends before word {words}", number=number, words=words + 1)
        )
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
        self.unaligned: list[str] = []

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
        tokens, has_cuts = self._written_tokens(part, text)
        gaps = _gaps_in_text(text, [token_row(rows)[FORM] for rows in tokens]) or []
        for position, rows in enumerate(tokens):
            self._add_token(rows, gaps[position] if position < len(gaps) else None, kept, has_cuts)
        self.end_sentence()
        self.treebank["sentences"].append(kept)

    def _written_tokens(self, block: _Block, text: str) -> tuple[list[list[Row]], bool]:
        """The rows of each, and whether they can be trusted to show its cuts."""
        tokens = _tokens(block.lines)
        if any(_SHOWS_TOKENS.search(line) for _, line in block.lines):
            return tokens, True
        if found := grouping.grouped(tokens, text or grouping.text_by_spacing(tokens)):
            return found, True
        if not block.shows_tokens:
            self.unaligned.append(str(block.lines[0][0]))
        return grouping.grouped(tokens, grouping.text_by_spacing(tokens)) or tokens, block.shows_tokens

    def _add_token(self, rows: list[Row], gap: str | None, kept: KeptSentence, has_cuts: bool) -> None:
        row, words = token_row(rows), [row[FORM] for row in rows if is_word(row)]
        entries = parse_dict_value(row[MISC]) or {}
        cuts = project(row[FORM], words) if len(words) > 1 else ()
        status = entries.get(misc.STATUS) or "gold"
        is_gold = status in ("gold", misc.UNPROJECTED)
        if cuts is None and is_gold:
            self.unprojected.append(f"{row[FORM]} ({' '.join(words)})")
        if not len(self):
            self.gap = misc.unescaped(entries.get("SpacesBefore") or "")
        label = next(filter(None, (_REFERENCE.search(each[MISC]) for each in rows)), None)
        self.refer(misc.unescaped(label[1]) if label else "")
        start, end = self.add(row[FORM], cuts, status, is_gold and has_cuts)
        if cuts is None:
            self.own_cuts[start, end] = None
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
        if self.unaligned and self.treebank["gold"]:
            lines = ", ".join(self.unaligned[:_MOST_EXAMPLES])
            document.notes.append(
                Message(
                    "Sentences left without gold, since their words do not spell their # text: {number:,}."
                    " The first are at lines {lines}.",
                    number=len(self.unaligned),
                    lines=lines,
                )
            )
        if self.unprojected and self.treebank["gold"]:
            examples = ", ".join(self.unprojected[:_MOST_EXAMPLES])
            document.notes.append(
                Message(
                    "Tokens left without gold, since their words could not be projected onto cuts:"
                    " {number:,}. The first: {examples}.",
                    number=len(self.unprojected),
                    examples=examples,
                )
            )
        return document
