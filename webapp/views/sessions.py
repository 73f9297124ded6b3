"""Who is asking: a browser by its cookie, or a program by its token."""

from dataclasses import dataclass

from flask import Flask, Request, request, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user
from itsdangerous import URLSafeTimedSerializer

from webapp.corpus.team import credentials
from webapp.corpus.team.credentials import Bearer
from webapp.views.context import db


@dataclass
class _User(UserMixin):  # type: ignore[misc]
    bearer: Bearer
    secret: str

    def get_id(self) -> str:
        # The cookie holds a secret that the store can revoke, not the person's number.
        return self.secret


class _Cookies(SecureCookieSessionInterface):
    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        has_cookie = self.get_cookie_name(app) in request.cookies
        return super().open_session(app, request) if has_cookie else self.session_class()

    def get_signing_serializer(self, app: Flask) -> URLSafeTimedSerializer | None:
        app.secret_key = app.secret_key or credentials.cookie_key(db())
        return super().get_signing_serializer(app)

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def install(app: Flask) -> None:
    app.session_interface = _Cookies()
    app.config.update(
        # Browsers share cookies among a host's ports, so two servers on one machine need two names.
        SESSION_COOKIE_NAME=f"duck-{app.config['STORE'].tag}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=credentials.SESSION_LIFETIME,
        SESSION_PROTECTION=None,
    )
    manager = LoginManager(app, add_context_processor=False)
    manager.user_loader(lambda secret: _user("session", secret))
    manager.request_loader(_user_with_token)


def _user(kind: credentials.Kind, secret: str) -> _User | None:
    bearer = credentials.bearer_of(db(), kind, secret)
    return _User(bearer, secret) if bearer else None


def _user_with_token(request: Request) -> _User | None:
    # A token opens the API alone, so that it cannot mint others or change roles.
    given = request.authorization
    if request.path.startswith("/api/") and given and given.type == "bearer" and given.token:
        return _user("token", given.token)
    return None


def signed_in() -> Bearer | None:
    """Who is asking, or None without a valid session or token."""
    return getattr(current_user, "bearer", None)


def sign_in(person: int) -> None:
    user = _user("session", credentials.issue(db(), person, "session"))
    if user:
        login_user(user)
        session.permanent = True
        session["known_as"] = user.bearer.name


def sign_out() -> None:
    if bearer := signed_in():
        credentials.revoke(db(), bearer.person, bearer.credential)
    logout_user()
