"""The XML parts of a Word file, found through their relationships and parsed within the limits."""

import posixpath
from typing import Any, TypeAlias

from lxml import etree

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.archive import open_zip, unpacked
from duckseg.formats.limits import MAX_MARKUP_BYTES, MAX_TAGS, megabytes

Element: TypeAlias = Any  # lxml ships no types.


def name_of(element: Element) -> str:
    """The tag without its namespace, which differs between transitional and strict files."""
    tag: str = element.tag
    return tag.rpartition("}")[2]


def attribute(element: Element, name: str = "val") -> str:
    """An attribute in the element's own namespace; empty if it or the element is missing."""
    return "" if element is None else str(element.get(element.tag.removesuffix(name_of(element)) + name, ""))


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = open_zip(data)
        self._entries = {entry.filename.lower(): entry for entry in self._archive.infolist()}
        self._size = self._tags = 0
        self._main = next(iter(self._targets("").get("officeDocument", [])), "word/document.xml")
        self._related = self._targets(self._main)

    def body(self) -> Element:
        document = self._parsed(self._main)
        body = None if document is None else document.find("{*}body")
        if body is None:
            raise UserError("the file is damaged, or is not a Word document")
        return body

    def parts(self, kind: str) -> list[Element]:
        """The document's parts of one kind, such as "styles", "footnotes" or "header"."""
        roots = map(self._parsed, self._related.get(kind, [f"word/{kind}.xml"]))
        return [root for root in roots if root is not None]

    def _targets(self, part: str) -> dict[str, list[str]]:
        folder, name = posixpath.split(part)
        relationships = self._parsed(posixpath.join(folder, "_rels", f"{name}.rels"))
        targets: dict[str, list[str]] = {}
        for each in () if relationships is None else relationships:
            path = posixpath.normpath(posixpath.join("/", folder, each.get("Target", ""))).lstrip("/")
            targets.setdefault(posixpath.basename(each.get("Type", "")), []).append(path)
        return targets

    def _parsed(self, path: str) -> Element:
        entry = self._entries.get(path.lower())
        if entry is None:
            return None
        part = unpacked(self._archive, entry, MAX_MARKUP_BYTES)
        self._size, self._tags = self._size + len(part), self._tags + part.count(b"<")
        if self._size > MAX_MARKUP_BYTES or self._tags > MAX_TAGS:
            limit = f"{megabytes(MAX_MARKUP_BYTES)} or {MAX_TAGS:,} tags"
            raise TooLarge(f"the Word file unpacks to more than {limit}; split it, or save it as text")
        if b"<!ENTITY" in part.replace(b"\0", b""):
            raise UserError("the Word file defines XML entities, which Word never writes")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(part, parser)
