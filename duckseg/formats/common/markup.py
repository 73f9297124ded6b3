"""XML as a list of tags and text, each with its place in the file, so that a writer can add to the file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NoReturn
from xml.parsers import expat

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.source import Source, text_of
from duckseg.formats.limits import MAX_MARKUP_BYTES, MAX_NESTING, MAX_TAGS
from duckseg.messages import Message, joined

_ENCODING = re.compile(rb"""\A(\s*<\?xml[^>]*?encoding\s*=\s*["'])([\w.-]+)""")
_MOST_EVENTS = 8 * MAX_TAGS


@dataclass(slots=True, eq=False)
class Element:
    """`opens` and `closes` are the numbers of its two events. An empty tag has both."""

    name: str
    """Without a prefix."""
    prefix: str
    attributes: dict[str, str]
    parent: "Element | None"
    opens: int
    closes: int = 0
    children: list["Element"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def find(self, *path: str) -> list["Element"]:
        """The elements at the end of this path of names."""
        found = [self]
        for name in path:
            found = [child for each in found for child in each.children if child.name == name]
        return found


class Markup:
    """A parsed file in UTF-8. Event `n` is `data[starts[n]:starts[n + 1]]`."""

    def __init__(self, data: bytes) -> None:
        if data.count(b"<") > MAX_TAGS:
            raise TooLarge(Message("the file has more than {most:,} tags; split it", most=MAX_TAGS))
        self.data = data
        self.events: list[Element | str] = []
        """An element at each of its tags, text, or an empty string for the likes of a comment."""
        self.starts: list[int] = []
        self.in_cdata: set[int] = set()
        self._open: list[Element] = []
        self._is_cdata = False
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._add
        parser.CommentHandler = lambda _: self._add("")
        parser.ProcessingInstructionHandler = lambda *_: self._add("")
        parser.StartCdataSectionHandler = parser.EndCdataSectionHandler = self._toggle_cdata
        parser.EntityDeclHandler, parser.SkippedEntityHandler = _refuse_entity, _refuse_entity
        parser.specified_attributes = True
        try:
            parser.Parse(data, True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise UserError(
                Message(
                    "line {lineno}: this is not well-formed XML ({cause})", lineno=error.lineno, cause=cause
                )
            ) from None
        self.starts.append(len(data))
        self.root = next(event for event in self.events if isinstance(event, Element))

    def raw(self, event: int) -> bytes:
        return self.data[self.starts[event] : self.starts[event + 1]]

    def text_in(self, element: Element) -> str:
        """All the text inside it, on one line."""
        inside = self.events[element.opens : element.closes]
        return " ".join("".join(event for event in inside if isinstance(event, str)).split())

    def _add(self, event: Element | str) -> None:
        if len(self.events) > _MOST_EVENTS:
            raise TooLarge(Message("the file has too many lines and character references; split it"))
        if self._is_cdata:
            self.in_cdata.add(len(self.events))
        self.events.append(event)
        self.starts.append(self._parser.CurrentByteIndex)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) >= MAX_NESTING:
            raise TooLarge(Message("the file nests more than {most:,} tags", most=MAX_NESTING))
        name, parent = tag.rpartition(":")[2], self._open[-1] if self._open else None
        element = Element(name, tag.removesuffix(name), attributes, parent, len(self.events))
        if parent:
            parent.children.append(element)
        self._open.append(element)
        self._add(element)

    def _end(self, _: str) -> None:
        element = self._open.pop()
        element.closes = len(self.events)
        self._add(element)
        if not self._open:
            self._parser.DefaultHandler = lambda _: self._add("")  # Marks where the last tag ends.

    def _toggle_cdata(self) -> None:
        self._add("")
        self._is_cdata = not self._is_cdata


def _refuse_entity(name: str, *_: object) -> NoReturn:
    """A few lines of entities can expand to gigabytes, or name another file."""
    raise UserError(
        Message(
            "the XML has entities of its own, such as &{name:.40}; write out what they stand for", name=name
        )
    )


def parse(source: Source) -> Markup:
    """The file in UTF-8, whatever it came in. What it declares is believed only if it is no UTF."""
    data = source.data(MAX_MARKUP_BYTES)
    declared = _ENCODING.match(data)
    try:
        data.decode()
    except UnicodeDecodeError:
        is_legacy = declared and not declared[2].lower().startswith(b"utf")
        data = (data.decode(declared[2].decode()) if declared and is_legacy else text_of(data)).encode()
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if (declared := _ENCODING.match(data)) and declared[2].lower() != b"utf-8":
        data = declared[1] + b"UTF-8" + data[declared.end() :]
    return Markup(data)


def left_out_note(counts: Mapping[str, int]) -> list[str]:
    """What to tell the user of the parts that a reader skipped, if there were any."""
    parts = joined(
        ", ",
        (Message("{name} ({count:,})", name=name, count=count) for name, count in sorted(counts.items())),
    )
    return [Message("Left out: {parts}.", parts=parts)] if parts else []
