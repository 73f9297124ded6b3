"""Builds documents from a file that lists tokens, and names the comments that TSV and CoNLL-U share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Generic, NamedTuple, TypeVar

from duckseg.errors import UserError
from duckseg.formats.common.checks import check_count
from duckseg.formats.common.export import one_line
from duckseg.formats.common.source import Results, Source
from duckseg.text.document import Break, Cuts, Document, Span, Tokens
from duckseg.text.references import Reference, add_reference

Part = TypeVar("Part")
_FIELDS = {"meta::title": "title", "meta::domain": "category", "meta::date": "date"}


def comment_parts(line: str) -> tuple[str, str]:
    """The key and value of `# key = value`."""
    key, _, value = line[1:].partition("=")
    return one_line(key), value.strip()


def is_newdoc(key: str) -> bool:
    return key in ("newdoc", "newdoc id", "newdoc_id")


def is_newpar(key: str) -> bool:
    return key in ("newpar", "newpar id", "newpar_id")


def metadata(document: Document, id: str) -> dict[str, str]:
    """The document's title, category and date by comment key; empty where there is nothing to say."""
    values = {key: one_line(getattr(document, name)) for key, name in _FIELDS.items()}
    return values | {"meta::title": ""} if values["meta::title"] == id else values


def default_gap(before: int) -> str:
    """The text before a token with this `Break`, where the file does not say."""
    return "\n" if before == Break.PARAGRAPH else " "


class NewDocument(NamedTuple):
    """Among a file's parts, marks where another document begins."""

    id: str


class Builder(ABC, Generic[Part]):
    """One document in the making. A format says what each part of its file adds."""

    def __init__(self, source: Source, id: str) -> None:
        self.source = source
        self._fields = {"id": id}
        self._parts: list[str] = []
        self._rows: list[tuple[int, int, int]] = []
        self._gold: dict[Span, Cuts] = {}
        self.own_cuts: dict[Span, Cuts | None] = {}
        self._excluded: list[Span] = []
        self._references: list[Reference] = []
        self._label: str | None = None
        self._length = 0
        self._break = Break.PARAGRAPH
        self.gap: str | None = ""
        """The text before the next token. None stands for a space, or a line break between paragraphs."""

    def __len__(self) -> int:
        return len(self._rows)

    @abstractmethod
    def take(self, part: Part) -> None:
        """Raises a UserError that names the line, if the part is malformed."""

    def comment(self, key: str, value: str) -> None:
        """Takes a `# key = value` line. Only a new paragraph and metadata mean anything."""
        if is_newpar(key):
            self._break = Break.PARAGRAPH
        elif key in _FIELDS:
            self._fields.setdefault(_FIELDS[key], value)

    def refer(self, label: str) -> None:
        """Gives the next token, and those after it, this reference."""
        self._label = label

    def end_sentence(self) -> None:
        self._break = max(self._break, Break.SENTENCE)

    def add(self, word: str, cuts: Cuts | None, status: str, is_gold: bool) -> Span:
        """`cuts` is None if the file gives none. `is_gold` is whether it offers them as gold."""
        gap = default_gap(self._break) if self.gap is None else self.gap
        start = self._length + len(gap)
        self._length = start + len(word)
        self._parts.append(gap + word)
        self._rows.append((start, self._length, self._break))
        check_count(len(self._rows))
        if self._label is not None:
            add_reference(self._references, start, self._label)
            self._label = None
        span = start, self._length
        if cuts is not None:
            self.own_cuts[span] = cuts
            if is_gold and self.source.gold:
                self._gold[span] = cuts
        if status == "excluded":
            self._excluded.append(span)
        self._break, self.gap = Break.NONE, None
        return span

    def document(self) -> Document:
        document = self.source.document("".join(self._parts) + (self.gap or ""), **self._fields)
        document.tokens, document.gold, document.excluded = Tokens.of(self._rows), self._gold, self._excluded
        document.own_cuts, document.references = self.own_cuts, self._references
        return document


def build(source: Source, kind: type[Builder[Part]], parts: Iterable[NewDocument | Part]) -> Results:
    """After a malformed part the rest of its document is skipped, and the next one is read."""
    builder: Builder[Part] | None = kind(source, "")
    count = 0
    for part in parts:
        if isinstance(part, NewDocument):
            if builder:
                yield builder.document()
            count += 1
            builder = kind(source, part.id or f"{source.id}-{count}")
        elif builder is not None:
            try:
                builder.take(part)
            except UserError as error:
                yield source.problem(error)
                builder = None
    if builder:
        yield builder.document()
