"""The JSON that the API takes."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from webapp.corpus.storage.log import Request

Json = dict[str, Any]
Number = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Span = tuple[Number, Number]
Key = Annotated[str, Meta(max_length=200)]


class NewDocument(Struct):
    text: str
    title: str | None = None
    category: str | None = None
    date: str | None = None
    variety: str | None = None


class Action(Struct, kw_only=True):
    """The fields that every action may carry. See `log.Request`."""

    key: Key | None = None
    revision: Number | None = None
    tab: Key | None = None

    @property
    def request(self) -> Request:
        return Request(self.key, self.revision, self.tab)


class TokenChoice(Struct):
    document: Number
    span: Span
    pieces: list[str]


class Decision(Action):
    """Either one `pieces` for the `spans` of a `document`, or `choices` that each have their own."""

    document: Number = 0
    spans: tuple[Span, ...] = ()
    pieces: tuple[str, ...] = ()
    choices: tuple[TokenChoice, ...] = ()
    how: Literal["single", "group", "sweep", "bulk", "adjudicated"] | None = None


class Remark(Action):
    kind: Literal["unsure", "typo", "note"]
    document: Number
    spans: list[Span]
    text: str = ""


class Edit(Action):
    kind: Literal[
        "split",
        "join",
        "split-sentence",
        "join-sentence",
        "exclude",
        "include",
        "exclude-lines",
        "include-lines",
    ]
    document: Number
    spans: tuple[Span, ...] = ()
    pieces: tuple[str, ...] = ()
    pattern: str = ""


class UndoLast(Struct):
    """Undoes the action that was sent with the key `of`, or else the latest, in `document` if given."""

    key: Key | None = None
    tab: Key | None = None
    of: Key | None = None
    document: Number | None = None
