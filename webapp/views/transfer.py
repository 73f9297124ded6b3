"""A whole project as a download, and a new project from such a file. Both are offered in Settings."""

from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile

from flask import request, url_for
from werkzeug.wrappers import Response

from duckseg.errors import UserError
from duckseg.messages import Message
from webapp.corpus.transfer import archive, importing
from webapp.views.access import needs
from webapp.views.context import download, go_to, project_blueprint, space, store

blueprint = project_blueprint("transfer")


@blueprint.get(f"/project{archive.ENDING}")
@needs("owner")
def export() -> Response:
    with ExitStack() as stack, store().faults():
        file = stack.enter_context(TemporaryFile(dir=store().folder))
        archive.write(space(), file)
        file.seek(0)
        closing = stack.pop_all()
    parts: Iterator[bytes] = iter(lambda: file.read(1 << 20), b"")
    response = download(parts, space().name + archive.ENDING, "application/zip")
    response.call_on_close(closing.close)
    return response


@blueprint.post("/imported-projects")
@needs("administrator")
def import_() -> Response:
    """Only for the first account, since the file may credit work to anyone."""
    file = request.files.get("file")
    if not file or not file.filename:
        raise UserError(Message("Choose the file of an exported project."))
    importing.submit(space(), file.filename, file.stream, request.form.get("name", "").strip())
    return go_to(url_for("settings.index"))
