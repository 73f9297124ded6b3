"""What every view needs: the store, the project in the URL, and ways to answer."""

from collections.abc import Iterable
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from flask import Blueprint, Response, current_app, g, redirect, request
from werkzeug.wrappers import Response as BaseResponse

from duckseg.errors import UserError
from duckseg.messages import Message
from webapp.corpus.library import projects
from webapp.corpus.storage import jobs
from webapp.corpus.storage.database import Database, Store
from webapp.corpus.storage.workspace import LOCAL_PERSON, Workspace

_Body = TypeVar("_Body")


def store() -> Store:
    found: Store = current_app.config["STORE"]
    return found


def db() -> Database:
    return store().db


def person() -> int:
    """The id of whoever is signed in, or of the local person when there are no accounts."""
    return int(g.get("person", LOCAL_PERSON))


def space() -> Workspace:
    """The project that the URL names."""
    if "space" not in g:
        g.space = projects.open_project(db(), g.project, person())
    found: Workspace = g.space
    return found


def project_blueprint(name: str, prefix: str = "/projects") -> Blueprint:
    """A blueprint whose URLs start with a project's name, which views and `url_for` never pass."""
    blueprint = Blueprint(name, f"webapp.views.{name}", url_prefix=f"{prefix}/<project>")

    @blueprint.url_value_preprocessor
    def take_project(_: str | None, values: dict[str, Any] | None) -> None:
        g.project = (values or {}).pop("project")

    @blueprint.url_defaults
    def give_project(_: str, values: dict[str, Any]) -> None:
        values.setdefault("project", g.get("project", projects.DEFAULT))

    return blueprint


def running(*kinds: str) -> list[jobs.Job]:
    """The project's jobs of these kinds that are under way."""
    return [job for job in jobs.under_way(space()) if job.kind in kinds]


def is_fragment() -> bool:
    """Whether htmx is asking, and so wants part of a page."""
    return "HX-Request" in request.headers


def wants_json() -> bool:
    """Whether this is a call to the API. A browser that follows a download link there gets pages."""
    return request.path.startswith("/api/") and request.headers.get("Sec-Fetch-Mode") != "navigate"


def go_to(url: str) -> BaseResponse:
    """Loads a whole page after a form was sent, with or without htmx."""
    return Response(status=204, headers={"HX-Redirect": url}) if is_fragment() else redirect(url, 303)


def json_body(shape: type[_Body]) -> _Body:
    """The request's JSON as this type, or a `UserError` that says what does not fit."""
    try:
        return msgspec.json.decode(request.get_data(), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UserError(
            Message("The request is not the JSON that was expected: {error}.", error=error)
        ) from None


def typed(name: str) -> str:
    """A text box's content with plain line feeds. A form sends every line break as CRLF."""
    return request.form.get(name, "").replace("\r\n", "\n")


def number(name: str, default: int = 0, least: int = 0, most: int = 2**62) -> int:
    """A whole number from the query string."""
    text = request.args.get(name, "")
    if not text:
        return default
    if not (text.isascii() and text.isdigit() and len(text) < 20 and least <= int(text) <= most):
        raise UserError(
            Message(
                "`{name}` must be a whole number from {least} to {most}.", name=name, least=least, most=most
            )
        )
    return int(text)


def download(content: Iterable[str] | Iterable[bytes] | bytes, name: str, media_type: str) -> Response:
    """A file to save. Unlike `send_file` it can stream. Its name is percent-encoded, to allow Hebrew."""
    name = name.replace('"', "״")  # Windows allows no quotation mark in a file's name.
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, mimetype=media_type, headers={"Content-Disposition": disposition})
