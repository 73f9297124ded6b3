"""Wikitext: a page's prose, its first category, and the partial labels that its links give."""

import re

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Heading, HTMLEntity, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.isolation import isolated
from duckseg.formats.common.source import Results, Source
from duckseg.formats.filetypes.html import BLOCKS, tidy
from duckseg.formats.filetypes.wiki.links import marked_link, text_and_labels, unmarked
from duckseg.formats.limits import MAX_WIKITEXT_CHARACTERS, MAX_WIKITEXT_SECONDS
from duckseg.messages import Message
from duckseg.text.document import Document

_MOST_WORK_IN_PROCESS = 50_000_000
_CATEGORY = {"category", "קטגוריה"}
_FILE = {"file", "image", "קובץ", "תמונה"}
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z-]+)?")
_THUMBNAIL = {"thumb", "thumbnail", "frame", "ממוזער", "ממוסגר"}
_PICTURE_OPTION = re.compile(
    r"[\dx ]+(px|פיקסלים)|\w+=.*|left|right|center|upright|none|שמאל|ימין|מרכז|ללא", re.DOTALL
)
_UNSEEN_TAGS = {
    *("categorytree", "gallery", "graph", "imagemap", "includeonly", "inputbox", "mapframe", "math", "ref"),
    *("references", "score", "section", "style", "templatedata", "timeline"),
}
# Templates are defined on the wiki, so their text is unknown. These common ones of Hebrew Wikipedia are not.
_TEMPLATE_TEXT = {"ש": "\n", "-": "\n", "!": "|", "=": "=", "כ": "", "רווח קשיח": "\xa0"}
_TEMPLATE_PARAMETERS = {
    **dict.fromkeys(("ציטוט", "מסגרת"), ("\n", "תוכן", "1")),
    "ציטוטון": ('"', "תוכן", "1"),
    "קישור שפה": ("", "4", "3"),
    **dict.fromkeys(("מונחון", "משמאל לימין", "ללא גלישה", "קטן", "גדול", "הדגשה", "תב", "משתמש"), ("", "1")),
}
"""What surrounds the template's text, and the parameters that may hold it."""
_BOX = ("\n", "תוכן", "טקסט")
_STYLE = re.compile(r"'{5}|'{2,3}|__[A-Zא-ת_]{3,40}__")
_SOFT_BREAK = re.compile(r"(?<!\n)\n(?![\n ])")
_LIST_MARKS = {"*", "#", ":", ";"}
_LEFT_BY_TEMPLATES = re.compile(r" ?\([ ,;]{0,9}\)|[,;] (?=\))")


def read(source: Source) -> Results:
    yield page_document(source, source.text())


def page_document(source: Source, wikitext: str, title: str = "") -> Document:
    if len(wikitext) > MAX_WIKITEXT_CHARACTERS:
        raise TooLarge(
            Message("the page has more than {most:,} characters; split it", most=MAX_WIKITEXT_CHARACTERS)
        )
    # The parser reads on to the page's end from each bracket that is never closed.
    is_risky = len(wikitext) * sum(map(wikitext.count, "[{<")) > _MOST_WORK_IN_PROCESS
    data = wikitext.encode()
    marked, category = isolated(_shown, data, MAX_WIKITEXT_SECONDS) if is_risky else _shown(data)
    if not marked and wikitext.strip():
        raise UserError(Message("the page has no text of its own, only templates or other markup"))
    text, links = text_and_labels(marked)
    document = source.document(text, title, category=category)
    document.links = links
    return document


def _shown(data: bytes) -> tuple[str, str]:
    """The page's text with its links marked, and its first category."""
    wikitext = re.sub("\r\n?", "\n", unmarked(data.decode()))
    page = _Page()
    text = page.text(_parsed(wikitext))
    return tidy(_LEFT_BY_TEMPLATES.sub("", text)), next(iter(page.categories), "")


def _parsed(wikitext: str) -> Wikicode:
    code: Wikicode = mwparserfromhell.parse(wikitext, skip_style_tags=True)
    return code


class _Page:
    def __init__(self) -> None:
        self.categories: list[str] = []

    def text(self, code: Wikicode | None) -> str:
        parts, is_in_list_item = [], False
        for node in code.nodes if code else ():
            part = self._node(node)
            if isinstance(node, Text) and "\n" in part:
                # A single line break shows as a space, unless it ends a list item.
                part = _SOFT_BREAK.sub(" ", part.replace("\n", "\n\n", 1) if is_in_list_item else part)
                is_in_list_item = False
            is_in_list_item |= isinstance(node, Tag) and node.wiki_markup in _LIST_MARKS
            parts.append(part)
        return "".join(parts)

    def _node(self, node: object) -> str:
        match node:
            case Text():
                return _STYLE.sub("", node.value)
            case HTMLEntity():
                return str(node.normalize())
            case Heading():
                return f"\n{self.text(node.title)}\n"
            case Wikilink():
                return self._link(node)
            case ExternalLink():
                return self.text(node.title) if node.brackets else str(node.url)
            case Template():
                return self._template(node)
            case Tag():
                return self._tag(node)
        return ""

    def _link(self, link: Wikilink) -> str:
        title = self.text(link.title).strip()
        namespace, colon, name = (part.strip() for part in title.partition(":"))
        if colon and namespace.lower() in _CATEGORY:
            self.categories.append(name.replace("_", " "))
            return ""
        if colon and namespace.lower() in _FILE:
            options = [option.strip() for option in self.text(link.text).split("|")]
            captions = [
                each for each in options if each not in _THUMBNAIL and not _PICTURE_OPTION.fullmatch(each)
            ]
            return f"\n{captions[-1]}\n" if captions and _THUMBNAIL.intersection(options) else ""
        if colon and link.text is None and _LANGUAGE.fullmatch(namespace):
            return ""
        return marked_link(unmarked(title).removeprefix(":"), unmarked(self.text(link.text)))

    def _template(self, template: Template) -> str:
        name = template.name.strip()
        if name in _TEMPLATE_TEXT:
            return _TEMPLATE_TEXT[name]
        edge, *names = _TEMPLATE_PARAMETERS.get(name, _BOX)
        values = [template.get(each).value for each in names if template.has(each, ignore_empty=True)]
        if not values:
            return ""
        # Inside a template, a table's bars have to be written as {{!}}.
        value = _parsed(str(values[0]).replace("{{!}}", "|")) if "{{{!}}" in values[0] else values[0]
        return edge + self.text(value).strip() + edge

    def _tag(self, tag: Tag) -> str:
        name = tag.tag.strip().lower()
        if name in _UNSEEN_TAGS:
            return ""
        if name == "poem":
            return self.text(_parsed(f"\n{tag.contents}\n".replace("\n", "\n\n")))
        text = str(tag.contents) if name in ("nowiki", "pre") else self.text(tag.contents)
        return f"\n{text}\n" if name in BLOCKS else text
