"""One way to fail: JSON for the API, plain text for an alert, and a page otherwise."""

from flask import Flask, current_app, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge

from duckseg.errors import UserError
from duckseg.formats.limits import MAX_UPLOAD_BYTES, megabytes
from duckseg.messages import Message, message_of
from webapp.views.context import is_fragment, store, wants_json
from webapp.views.language import translated


def install(app: Flask) -> None:
    app.register_error_handler(Exception, _answer)


def _answer(error: Exception) -> ResponseReturnValue:
    message, status = _explain(error)
    message = translated(message)
    if wants_json():
        return {"error": message}, status
    if is_fragment():
        return message, status, {"Content-Type": "text/plain; charset=utf-8"}
    # The navigation names the projects, so it is only for someone who was let into this one.
    is_inside = status < 500 and ("space" in g or g.get("role"))
    return render_template("error.html", message=message, outside=not is_inside), status


def _explain(error: Exception) -> tuple[str, int]:
    if isinstance(error, RequestEntityTooLarge):
        return Message(
            "An upload is limited to {size} and {most:,} files. Send it in parts, or use `duck import`.",
            size=megabytes(MAX_UPLOAD_BYTES),
            most=current_app.config["MAX_FORM_PARTS"],
        ), 413
    if isinstance(error, NotFound):
        return Message("There is nothing at this address."), 404
    if isinstance(error, HTTPException):
        return Message(
            "The request was refused: {cause}", cause=error.description or error.name
        ), error.code or 400
    if known := error if isinstance(error, UserError) else store().explain(error):
        return message_of(known), known.status
    current_app.logger.error("%s %s failed", request.method, request.path, exc_info=error)
    return Message("Something went wrong in DUCK itself. The server's log has the details."), 500
