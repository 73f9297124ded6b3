"""HTML: the text that a browser shows, a line for each paragraph, cell or list item."""

import re
from collections.abc import Mapping

from lxml import etree

from duckseg.errors import TooLarge
from duckseg.formats.common.export import one_line
from duckseg.formats.common.source import Results, Source
from duckseg.formats.common.visual import is_visual, logical, with_brackets_righted
from duckseg.formats.limits import MAX_MARKUP_BYTES, MAX_NESTING, MAX_TAGS
from duckseg.messages import Message

BLOCKS = {
    *("address", "article", "aside", "blockquote", "br", "button", "caption", "center", "dd", "details"),
    *("dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "legend", "li", "main", "nav", "ol", "p", "pre", "section"),
    *("summary", "table", "td", "th", "tr", "ul"),
}
_UNSEEN = {
    *("audio", "canvas", "datalist", "iframe", "noembed", "noframes", "noscript", "rp", "rt", "script"),
    *("select", "style", "svg", "template", "textarea", "title", "video", "xml"),
}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")


def read(source: Source) -> Results:
    title, text = title_and_text(source.text(MAX_MARKUP_BYTES))
    if is_visual(text):
        text = with_brackets_righted("\n".join(map(logical, text.split("\n"))))
    yield source.document(text, title=title)


def check_tags(count: int) -> None:
    if count > MAX_TAGS:
        raise TooLarge(
            Message("the page has more than {most:,} tags; split it, or save it as text", most=MAX_TAGS)
        )


def title_and_text(html: str, skipped: frozenset[str] = frozenset()) -> tuple[str, str]:
    """Without the elements whose class, or type in an e-book, is among the `skipped`."""
    check_tags(html.count("<"))
    page = _Page(skipped)
    # The encoding is forced, since what a page declares is often no longer true of the saved file.
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    parser.feed(html.encode() or b" ")
    parser.close()
    return one_line("".join(page.title)), tidy("".join(page.parts))


def tidy(text: str) -> str:
    """Single spaces, and no empty lines."""
    lines = (_SPACES.sub(" ", line).strip() for line in text.split("\n"))
    return "\n".join(filter(None, lines))


class _Page:
    """Takes the parser's events, which are balanced even where the page's tags are not."""

    def __init__(self, skipped: frozenset[str]) -> None:
        self._skipped = skipped
        self.title: list[str] = []
        self.parts: list[str] = []
        self._open = [("", False, False)]
        """Each open element, whether it is hidden, and whether it keeps its line breaks."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > MAX_NESTING:
            raise TooLarge(
                Message("the page nests more than {most:,} tags; save it as text", most=MAX_NESTING)
            )
        _, is_hidden, is_pre = self._open[-1]
        is_hidden |= tag in _UNSEEN or "hidden" in attributes
        is_hidden |= bool(_HIDING_STYLE.search(attributes.get("style", "")))
        if self._skipped:
            kinds = f"{attributes.get('class', '')} {attributes.get('epub:type', '')}"
            is_hidden |= not self._skipped.isdisjoint(kinds.split())
        self._open.append((tag, is_hidden, is_pre or tag == "pre"))
        self._mark_edge()

    def end(self, tag: str) -> None:
        self._mark_edge()
        self._open.pop()

    def data(self, text: str) -> None:
        tag, is_hidden, is_pre = self._open[-1]
        if not is_hidden:
            self.parts.append(text if is_pre else text.replace("\n", " "))
        elif tag == "title" and not self._open[-2][1]:
            self.title.append(text)

    def close(self) -> None:
        """The parser requires this method."""

    def _mark_edge(self) -> None:
        tag, is_hidden, _ = self._open[-1]
        if tag in BLOCKS and not is_hidden:
            self.parts.append("\n")
