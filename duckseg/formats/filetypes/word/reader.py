"""Word (.docx): the text that Word shows with tracked changes accepted, and then the notes."""

from duckseg.errors import UserError
from duckseg.formats.common.source import Results, Source
from duckseg.formats.filetypes.html import tidy
from duckseg.formats.filetypes.word.package import Package, attribute, name_of
from duckseg.formats.filetypes.word.story import Findings, text_of
from duckseg.formats.filetypes.word.styles import Styles
from duckseg.messages import Message, joined

_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_UNREAD_PARTS = {
    "header": Message("page headers"),
    "footer": Message("page footers"),
    "comments": Message("comments"),
}


def read(source: Source) -> Results:
    data = source.data()
    if data.startswith(_OLD_OFFICE_SIGNATURE):
        raise UserError(
            Message("this is an old .doc or has a password; save it from Word as a .docx without one")
        )
    package = Package(data)
    findings = Findings(Styles(package.parts("styles")))
    text = tidy("\n".join([text_of(package.body(), findings), *_notes(package, findings)]))
    for kind, name in _UNREAD_PARTS.items():
        if any(part.find(".//{*}t") is not None for part in package.parts(kind)):
            findings.left_out.add(name)
    left_out = joined(", ", sorted(findings.left_out))
    if left_out and not text:
        raise UserError(Message("the file has only what is not read: {names}", names=left_out))
    document = source.document(text)
    if left_out:
        document.notes.append(Message("Left out: {parts}.", parts=left_out))
    yield document


def _notes(package: Package, findings: Findings) -> list[str]:
    """A note whose mark is hidden or deleted is not shown either."""
    parts = [*package.parts("footnotes"), *package.parts("endnotes")]
    notes = {(name_of(note), attribute(note, "id")): note for part in parts for note in part}
    return [text_of(notes[key], findings) for key in list(findings.notes) if key in notes]
