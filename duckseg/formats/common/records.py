"""A CSV row or a JSON object as a document: a text, with an optional id, title, category and date."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from duckseg.errors import UserError
from duckseg.formats.common.checks import checked
from duckseg.formats.common.source import Source
from duckseg.messages import Message
from duckseg.text.document import Document
from duckseg.text.references import Reference, add_reference

_FIELDS = {
    **{name: name for name in ("text", "id", "title", "category", "date")},
    **{"טקסט": "text", "מזהה": "id", "כותרת": "title", "קטגוריה": "category", "תאריך": "date"},
}


def field_of(heading: str) -> str | None:
    """The document's field that a column or key stands for, if any."""
    return _FIELDS.get(heading.strip().lower())


def document_of(source: Source, number: int, record: Mapping[str, Any]) -> Document:
    fields = {name: value for heading, value in record.items() if (name := field_of(heading))}
    text = fields.pop("text", None)
    if not isinstance(text, str):
        raise UserError(Message('there is no "text" field with a string in it'))
    for name, value in fields.items():
        if isinstance(value, dict | list) and name != "date":
            raise UserError(Message('"{name}" must be a string', name=name))
    labels = {name: str(value).strip() for name, value in fields.items() if value is not None}
    references: list[Reference] = []
    if labels.get("title") not in (None, "", labels.get("id")):  # Else the id shows as the title.
        add_reference(references, 0, labels.get("id", ""))
    if not labels.get("id"):
        labels["id"] = f"{source.id}-{number}"
        labels["title"] = labels.get("title") or posixpath.basename(labels["id"])
    return checked(replace(source.document(text, **labels), references=references))
