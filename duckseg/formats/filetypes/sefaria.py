"""A book as Sefaria exports it in JSON: one document, with a line and a reference for each segment."""

from collections.abc import Iterator
from typing import Any

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.flow import Flow
from duckseg.formats.common.markup import left_out_note
from duckseg.formats.common.source import Source
from duckseg.formats.filetypes.html import check_tags, title_and_text
from duckseg.messages import Message
from duckseg.text.document import Document
from duckseg.text.references import LONGEST_LABEL

_FOOTNOTES = frozenset({"footnote", "footnote-marker"})
_DEEPEST = 20


def is_sefaria(value: object) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("text"), list | dict)
        and not value.keys().isdisjoint({"versionTitle", "sectionNames", "heTitle"})
    )


def document_of(source: Source, book: dict[str, Any]) -> Document:
    if "toSections" in book:  # Its numbering starts wherever the request did.
        raise UserError(Message("this is an answer of Sefaria's API; download the book as JSON instead"))
    flow, footnotes, tags = Flow(), 0, 0
    names = book.get("sectionNames")
    is_by_folio = isinstance(names, list) and names[:1] == ["Daf"]
    for parts, numbers, segment in _segments(book["text"], (), ()):
        flow.refer(_label(parts, numbers, is_by_folio))
        footnotes, tags = footnotes + segment.count('class="footnote"'), tags + segment.count("<")
        check_tags(tags)
        text = title_and_text(segment, _FOOTNOTES)[1] if "<" in segment or "&" in segment else segment
        for line in text.splitlines():
            flow.write(line)
            flow.end_line()
    document = source.document(flow.text(), title=str(book.get("heTitle") or book.get("title") or ""))
    document.references, document.notes = (
        flow.references,
        left_out_note({Message("footnotes"): footnotes} if footnotes else {}),
    )
    return document


def _segments(
    node: object, parts: tuple[str, ...], numbers: tuple[int, ...]
) -> Iterator[tuple[tuple[str, ...], tuple[int, ...], str]]:
    """Each segment, with the names of the parts that hold it and its place in the lists."""
    if len(parts) + len(numbers) > _DEEPEST:
        raise TooLarge(Message("the text nests more than {deepest} lists", deepest=_DEEPEST))
    if isinstance(node, str):
        yield parts, numbers, node
    elif isinstance(node, list):
        for number, each in enumerate(node, 1):
            yield from _segments(each, parts, (*numbers, number))
    elif isinstance(node, dict):
        for name, each in node.items():
            yield from _segments(each, (*parts, name[:LONGEST_LABEL]), numbers)
    elif node is not None:
        raise UserError(Message("segment {parts} is not text", parts=_label(parts, numbers, False)))


def _label(parts: tuple[str, ...], numbers: tuple[int, ...], is_by_folio: bool) -> str:
    places = list(map(str, numbers))
    if is_by_folio and numbers:  # The list counts sides from 1a.
        places[0] = f"{(numbers[0] + 1) // 2}{'ba'[numbers[0] % 2]}"
    return " ".join([", ".join(filter(None, parts)), ":".join(places)]).strip()
