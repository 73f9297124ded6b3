"""The XML parts of a Word file, found through their relationships and parsed within the limits."""

import posixpath
from typing import Any, TypeAlias

from lxml import etree

from duckseg.errors import UserError
from duckseg.formats.common.package import Parts
from duckseg.messages import Message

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
        self._parts = Parts(data, Message("Word file"))
        self._main = next(iter(self._targets("").get("officeDocument", [])), "word/document.xml")
        self._related = self._targets(self._main)

    def body(self) -> Element:
        document = self._parsed(self._main)
        body = None if document is None else document.find("{*}body")
        if body is None:
            raise UserError(Message("the file is damaged, or is not a Word document"))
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
        part = self._parts.get(path)
        if part is None:
            return None
        if b"<!ENTITY" in part.replace(b"\0", b""):
            raise UserError(Message("the Word file defines XML entities, which Word never writes"))
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(part, parser)
