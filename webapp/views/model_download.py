"""The download of a project's model, which the Learning page links to in the API."""

from flask import Response

from webapp.corpus.library.model_export import model_bytes
from webapp.views.access import needs
from webapp.views.context import download, space


@needs("owner")
def model() -> Response:
    return download(model_bytes(space()), f"{space().name}.duck", "application/octet-stream")
