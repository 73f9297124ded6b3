"""Keeps other sites out: foreign host names, cross-site writes, and scripts that are not ours."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, request

from duckseg.errors import Forbidden, UserError
from duckseg.messages import Message
from webapp.views.access import has_accounts

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def install(app: Flask) -> None:
    app.before_request(_refuse_foreign_host)
    app.before_request(_refuse_cross_site_write)
    app.after_request(_add_headers)


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _refuse_foreign_host() -> None:
    # A page elsewhere could otherwise point its own name at this machine and read the corpus.
    # With accounts it would get nothing, since a browser keeps cookies apart by host name.
    if not has_accounts() and not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
        raise UserError(
            Message("Without accounts, DUCK answers only at localhost. Add one with `duck user add`.")
        )


def _refuse_cross_site_write() -> None:
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site not in (None, "same-origin", "none") or (
        not site and origin and origin.partition("://")[2] != request.host
    ):
        raise Forbidden(Message("Another site cannot make changes here."))


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
