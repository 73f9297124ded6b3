"""Reads a TEI file, or each text of a `teiCorpus`."""

from collections.abc import Iterator
from functools import partial
from xml.sax.saxutils import quoteattr

from duckseg.errors import UserError
from duckseg.formats.common.flow import tokens_around
from duckseg.formats.common.markup import Element, Markup, left_out_note, parse
from duckseg.formats.common.source import Results, Source
from duckseg.formats.filetypes.tei.text import ReadingText
from duckseg.formats.filetypes.tei.words import own_tokens
from duckseg.messages import Message
from duckseg.text.document import Document

OUR_ID, OUR_CATEGORY = "duck", "duck:category"


def read(source: Source) -> Results:
    markup = parse(source)
    if markup.root.name not in ("TEI", "TEI.2", "teiCorpus"):
        raise UserError(Message("this is not TEI: its root element is {name!r:.40}", name=markup.root.name))
    for number, tei in enumerate(_texts(markup.root), 1):
        is_alone = tei is markup.root
        id = "" if is_alone else f"{source.id}-{tei.get('xml:id') or number}"
        document = _document(source, markup, tei, id)
        document.markup = markup.data if is_alone else _by_itself(markup, tei)
        yield document


def _texts(root: Element) -> Iterator[Element]:
    waiting = [root]
    while waiting:
        element = waiting.pop()
        inner = [child for child in element.children if child.name in ("TEI", "teiCorpus")]
        if element.find("text") or (element.name != "teiCorpus" and not inner):
            yield element
        waiting += reversed(inner)


def _by_itself(markup: Markup, tei: Element) -> bytes:
    """One text of a corpus as a file, with the namespaces that it inherits."""
    inherited: dict[str, str] = {}
    above = tei.parent
    while above:
        inherited, above = above.attributes | inherited, above.parent
    names = [name for name in inherited if name.startswith("xmlns") and name not in tei.attributes]
    declared = "".join(f" {name}={quoteattr(inherited[name])}" for name in names).encode()
    start = markup.starts[tei.opens]
    after_name = start + len(f"<{tei.prefix}{tei.name}".encode())
    return markup.data[start:after_name] + declared + markup.data[after_name : markup.starts[tei.closes + 1]]


def _in_header(markup: Markup, element: Element, *path: str, attribute: str = "", value: str = "") -> str:
    found = (each for each in element.find("teiHeader", *path) if each.get(attribute) == value)
    return next(map(markup.text_in, found), "")


def _our_id(markup: Markup, element: Element) -> str:
    return _in_header(markup, element, "fileDesc", "publicationStmt", "idno", attribute="type", value=OUR_ID)


def _described(markup: Markup, tei: Element) -> Element:
    """The element whose header tells of the document: in an export of several, the one around its file."""
    around = tei.parent
    return around if around and len(around.children) == 2 and _our_id(markup, around) else tei


def _document(source: Source, markup: Markup, tei: Element, id: str) -> Document:
    reading, described = ReadingText(markup, tei), _described(markup, tei)
    header = partial(_in_header, markup, described)
    dates = (date.get("when") for date in described.find("teiHeader", "profileDesc", "creation", "date"))
    document = source.document(
        reading.text,
        id=_our_id(markup, described) or id,
        title=header("fileDesc", "titleStmt", "title"),
        category=header("profileDesc", "textClass", "classCode", attribute="scheme", value=OUR_CATEGORY),
        date=next(dates, ""),
    )
    if not reading.text and reading.left_out and tei is markup.root:
        raise UserError(
            Message("the file has only what is not read: {names}", names=", ".join(sorted(reading.left_out)))
        )
    document.references = reading.flow.references
    document.notes += left_out_note(reading.left_out)
    if any(word.element.name == "w" for word in reading.words):
        _add_tokens(document, reading, source.gold)
    return document


def _add_tokens(document: Document, reading: ReadingText, as_gold: bool) -> None:
    own = own_tokens(reading)
    sentences = reading.sentences if reading.has_sentences else None
    document.tokens = tokens_around(document.text, (token.span for token in own), sentences)
    # A file that marks no pieces at all does not claim that its words are whole.
    has_cuts = any(token.inner or token.status for token in own)
    for token in own if has_cuts else ():
        if token.status == "excluded":
            document.excluded.append(token.span)
        if (cuts := token.cuts(document.text)) is not None:
            document.own_cuts[token.span] = cuts
            if as_gold and token.status in ("", "gold"):
                document.gold[token.span] = cuts
