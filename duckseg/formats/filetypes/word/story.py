"""The text of a story: the body, a note or a text box (ECMA-376 part 1, 17.3).

An element that is not named here is entered, so that no wrapper loses the runs inside it: hyperlinks, simple
fields, content controls, smart tags, custom XML, insertions, direction marks, and whatever Word adds next.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from duckseg.formats.filetypes.word.package import Element, attribute, name_of
from duckseg.formats.filetypes.word.styles import Styles, switch
from duckseg.formats.filetypes.word.symbols import symbol
from duckseg.messages import Message

_CHARACTERS = {
    "br": "\n",  # Of a line, a column or a page.
    "cr": "\n",
    "tab": " ",
    "ptab": " ",
    "noBreakHyphen": "\u2011",
    "softHyphen": "\u00ad",
}
_LEFT_OUT = {
    **dict.fromkeys(("oMath", "oMathPara"), Message("equations")),
    **dict.fromkeys(("altChunk", "subDoc", "object"), Message("embedded files")),
    **dict.fromkeys(("drawing", "pict", "contentPart"), Message("pictures and charts")),
    **dict.fromkeys(("dayShort", "dayLong", "monthShort", "monthLong"), Message("automatic dates")),
    **dict.fromkeys(("yearShort", "yearLong"), Message("automatic dates")),
    "pgNum": Message("automatic numbers and bullets"),
}
_DELETED = Message("tracked deletions")


@dataclass
class Findings:
    """What the stories of one file have in common."""

    styles: Styles
    notes: dict[tuple[str, str], None] = field(default_factory=dict)
    """The kind and id of each note that is referred to, in order."""
    left_out: set[str] = field(default_factory=set)


def text_of(story: Element, findings: Findings) -> str:
    """A line for each paragraph. A text box follows the paragraph that holds it."""
    walk = _Walk(findings, _unended_fields(story))
    walk.enter(story)
    return "".join(walk.parts)


def _unended_fields(story: Element) -> set[Element]:
    """Their opening marks, in a damaged file. All that follows one would pass for its instruction."""
    begun: list[Element] = []
    for mark in story.iter("{*}fldChar"):
        kind = attribute(mark, "fldCharType")
        if kind == "begin":
            begun.append(mark)
        elif kind == "end" and begun:
            begun.pop()
    return set(begun)


def _text_boxes(parent: Element) -> Iterator[Element]:
    """The outermost ones; a group of shapes has several."""
    for element in parent:
        yield from [element] if name_of(element) == "txbxContent" else _text_boxes(element)


class _Walk:
    def __init__(self, findings: Findings, unended: set[Element]) -> None:
        self.parts: list[str] = []
        self._unended = unended
        self._findings, self._styles, self._leave_out = findings, findings.styles, findings.left_out.add
        self._boxes: list[str] = []
        self._fields: list[bool] = []
        """For each open field, whether we are still in its instruction, which Word does not show."""
        self._instructions = 0
        self._table_hides = self._paragraph_hides = False

    def enter(self, parent: Element) -> None:
        for element in parent:
            self._visit(element, name_of(element))

    def _visit(self, element: Element, name: str) -> None:
        match name:
            case "r":
                self._run(element)
            case "t":
                self.parts.append((element.text or "").replace("\n", " ").replace("\r", " "))
            case "p":
                self._paragraph(element)
            case "tbl":
                self._table(element)
            case "tr" | "tc" if switch(element, "trPr/del") or switch(element, "tcPr/cellDel"):
                self._leave_out(_DELETED)
            case "del":
                self._leave_out(_DELETED)
                self._follow_fields(element)
            case "moveFrom":  # Its text is read where it was moved to.
                self._follow_fields(element)
            case "sdt" if switch(element, "sdtPr/showingPlcHdr"):
                self._skip(Message("prompts in empty form fields"))
            case "rt":
                self._leave_out(Message("phonetic guides"))
            case "AlternateContent":
                self._alternatives(element)
            case "footnoteReference" | "endnoteReference":
                self._findings.notes[name.removesuffix("Reference"), attribute(element, "id")] = None
            case "sym":
                self._symbol(element)
            case _ if name in _CHARACTERS:
                self.parts.append(_CHARACTERS[name])
            case _ if name in _LEFT_OUT:
                self._object(element, _LEFT_OUT[name])
            case _ if not name.endswith("Pr"):  # Properties hold no text, but have a `tab` of their own.
                self.enter(element)

    def _paragraph(self, paragraph: Element) -> None:
        style = paragraph.find("{*}pPr/{*}pStyle")
        self._paragraph_hides = self._styles.hides("paragraph", style)
        is_numbered = switch(paragraph, "pPr/numPr/numId")
        if self._styles.has("paragraph", style, "pPr/numPr/numId") if is_numbered is None else is_numbered:
            self._leave_out(Message("automatic numbers and bullets"))
        self.enter(paragraph)
        # Where the paragraph's mark was deleted, the next paragraph continues this one.
        is_joined = switch(paragraph, "pPr/rPr/del") or switch(paragraph, "pPr/rPr/moveFrom")
        following = next(paragraph.itersiblings("{*}p", "{*}tbl"), None) if is_joined else None
        if following is None or name_of(following) != "p":
            self.parts += ["\n", *self._boxes]
            self._boxes.clear()

    def _table(self, table: Element) -> None:
        outer = self._table_hides
        self._table_hides = self._styles.hides("table", table.find("{*}tblPr/{*}tblStyle"))
        self.enter(table)
        self._table_hides = outer

    def _run(self, run: Element) -> None:
        is_hidden = self._styles.is_hidden(run, self._table_hides != self._paragraph_hides)
        for element in run:
            name = name_of(element)
            if name == "fldChar":
                self._drop_down(None if is_hidden else element.find("{*}ffData/{*}ddList"))
                self._field_mark(element)
            elif is_hidden and name not in ("rPr", "instrText"):
                self._leave_out(Message("hidden text"))
            elif not self._instructions:
                self._visit(element, name)

    def _field_mark(self, mark: Element) -> None:
        kind = attribute(mark, "fldCharType")
        if mark in self._unended:
            return
        if kind == "begin":
            self._fields.append(True)
            self._instructions += 1
        elif self._fields:
            self._instructions -= self._fields.pop()
            if kind == "separate":
                self._fields.append(False)

    def _follow_fields(self, skipped: Element) -> None:
        for mark in skipped.iter("{*}fldChar"):
            self._field_mark(mark)

    def _drop_down(self, choices: Element) -> None:
        """An old form field keeps the chosen entry in its mark, and not in a run."""
        if choices is not None:
            chosen = int(attribute(choices.find("{*}result")) or attribute(choices.find("{*}default")) or 0)
            self.parts += map(attribute, choices.findall("{*}listEntry")[chosen : chosen + 1])

    def _symbol(self, element: Element) -> None:
        character = symbol(attribute(element, "font"), int(attribute(element, "char") or "0", 16))
        if character:
            self.parts.append(character)
        else:
            self._skip(Message("symbols from picture fonts"))

    def _alternatives(self, element: Element) -> None:
        """Each says the same for another version of Word, so one is read: the first with any text."""
        with_text = (each for each in element if each.find(".//{*}t") is not None)
        self.enter(next(with_text, element[-1] if len(element) else ()))

    def _object(self, element: Element, kind: str) -> None:
        boxes = list(_text_boxes(element))
        self._boxes += [text_of(box, self._findings) for box in boxes]
        # A floating object may be anchored in the middle of a word.
        is_floating = element.find("{*}anchor") is not None or any(
            "position:absolute" in shape.get("style", "") for shape in element
        )
        if not boxes:
            self._leave_out(kind)
        if not is_floating:
            self.parts.append(" ")

    def _skip(self, kind: str) -> None:
        """What took room on the page still parts the words around it."""
        self._leave_out(kind)
        self.parts.append(" ")
