"""OpenDocument text: what Writer shows with tracked changes accepted, and then the notes."""

from collections import Counter

from duckseg.errors import UserError
from duckseg.formats.common.flow import Flow
from duckseg.formats.common.markup import Element, Markup, left_out_note
from duckseg.formats.common.package import Parts
from duckseg.formats.common.source import Results, Source
from duckseg.messages import Message

_LEFT_OUT = {
    **{
        "annotation": Message("comments"),
        "deletion": Message("tracked deletions"),
        "ruby-text": Message("phonetic guides"),
    },
    **dict.fromkeys(("image", "object", "object-ole"), Message("pictures and embedded files")),
}
_UNSEEN = {"note-citation", "change-info", "number", "forms"}
_AFTERWARDS = {"note-body", "text-box", "custom-shape"}
_PAGE_PARTS = {"header": Message("page headers"), "footer": Message("page footers")}


def read(source: Source) -> Results:
    parts = Parts(source.data(), Message("OpenDocument file"))
    if b"encryption-data" in (parts.get("META-INF/manifest.xml") or b""):
        raise UserError(Message("the file has a password; save it without one"))
    content, styles = Markup(parts["content.xml"]), Markup(parts.get("styles.xml") or b"<none/>")
    if not (stories := content.root.find("body", "text")):
        raise UserError(Message("this is an OpenDocument file, but no text document"))
    flow, left_out = Flow(), Counter[str]()
    hidden = _hiding_styles([*styles.root.find("styles"), *content.root.find("automatic-styles")])
    for story in stories:  # Each may add more.
        stories += _write(content, story, flow, hidden, left_out)
    for tag, name in _PAGE_PARTS.items():
        left_out.update(
            name for part in styles.root.find("master-styles", "master-page", tag) if styles.text_in(part)
        )
    document = source.document(flow.text())
    document.notes += left_out_note(left_out)
    yield document


def _write(
    markup: Markup, story: Element, flow: Flow, hidden: set[str], left_out: Counter[str]
) -> list[Element]:
    """Returns the notes and text boxes that it met, which would break up their sentences."""
    later, number = [], story.opens + 1
    while number < story.closes:
        event = markup.events[number]
        if isinstance(event, str):
            flow.write(event)
        elif event.name in _AFTERWARDS:
            later.append(event)
            number = event.closes
        elif event.name in _UNSEEN or event.prefix == "svg:":
            number = event.closes
        elif event.name in _LEFT_OUT or _is_hidden(event, hidden):
            left_out[_LEFT_OUT.get(event.name, Message("hidden text"))] += 1
            number = event.closes
        elif event.name in ("p", "h", "line-break"):
            flow.end_line()
        elif event.name in ("s", "tab"):
            flow.space()
        number += 1
    return later


def _is_hidden(element: Element, styles: set[str]) -> bool:
    is_hidden_section = element.name == "section" and element.get("text:display") == "none"
    return is_hidden_section or element.get("text:style-name") in styles


def _hiding_styles(lists: list[Element]) -> set[str]:
    """A style is listed after the one that it is based on."""
    hidden: set[str] = set()
    for style in (style for each in lists for style in each.find("style")):
        display = "".join(each.get("text:display") for each in style.find("text-properties"))
        if display == "none" or (not display and style.get("style:parent-style-name") in hidden):
            hidden.add(style.get("style:name"))
    return hidden - {""}
