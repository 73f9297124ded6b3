"""An OSIS Bible: a document for each book, and a line for each verse, with its reference."""

from collections import Counter
from collections.abc import Iterator

from duckseg.errors import UserError
from duckseg.formats.common.flow import Flow, tokens_around
from duckseg.formats.common.markup import Element, Markup, left_out_note, parse
from duckseg.formats.common.source import Results, Source
from duckseg.messages import Message
from duckseg.text.document import Cuts, Document, Span, cuts_of

_SKIPPED = {"note", "rdg", "figure", "index"}
_BLOCKS = {"verse", "chapter", "div", "title", "item", "cell", "speaker"}
_APART = {"p", "l", "lg", "lb"}
"""A verse may run through several of these."""


def read(source: Source) -> Results:
    markup = parse(source)
    if markup.root.name != "osis":
        raise UserError(Message("this is not OSIS: its root element is {name!r:.40}", name=markup.root.name))
    books = [book for book in _books(markup) if book.flow.parts]
    if not books:
        raise UserError(Message("the file has no text outside its header and notes"))
    for book in books:
        id = f"{source.id}-{book.name}" if len(books) > 1 and book.name else ""
        yield book.document(source, id)


class _Book:
    def __init__(self, name: str) -> None:
        self.name, self.flow = name, Flow()
        self.left_out: Counter[str] = Counter()
        self.words: dict[Span, Cuts] = {}

    def add_word(self, written: str) -> None:
        """The Open Scriptures Hebrew Bible writes a slash at each cut."""
        if pieces := [piece for piece in written.split("/") if piece]:
            self.words[self.flow.add("".join(pieces)), self.flow.length] = cuts_of(pieces)

    def document(self, source: Source, id: str) -> Document:
        document = source.document(self.flow.text(), id, self.name)
        document.references, document.notes = self.flow.references, left_out_note(self.left_out)
        if any(self.words.values()):
            document.tokens = tokens_around(document.text, self.words)
            document.own_cuts = dict(self.words)
            document.gold = dict(self.words) if source.gold else {}
        return document


def _books(markup: Markup) -> Iterator[_Book]:
    """Books and verses may be elements, or lie between a tag with `sID` and one with `eID`."""
    book, skipped_to, in_verse = _Book(""), -1, False
    word: list[str] | None = None
    for number, event in enumerate(markup.events):
        if number <= skipped_to:
            continue
        if isinstance(event, str):
            book.flow.write(event) if word is None else word.append(event)
        elif event.name in _SKIPPED or event.name == "header":
            book.left_out.update({event.name} & _SKIPPED)
            skipped_to = event.closes
        elif event.name == "w":
            book.add_word(" ".join("".join(word or ()).split()))
            word = [] if number == event.opens else None
        elif event.name in _BLOCKS or event.name in _APART:
            begins = _begins(event, number)
            if event.name == "verse":
                in_verse = begins
                book.flow.refer(event.get("osisID") if begins else "")
            elif event.get("type") == "book" and begins and number == event.opens:
                yield book
                book = _Book(event.get("osisID"))
            book.flow.space() if event.name in _APART and in_verse else book.flow.end_line()
    yield book


def _begins(element: Element, event: int) -> bool:
    return bool(element.get("sID")) or (event == element.opens and not element.get("eID"))
