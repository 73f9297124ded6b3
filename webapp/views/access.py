"""Who may use a route. One that says nothing needs an annotator, so a forgotten route is never open."""

from collections.abc import Callable
from typing import Literal, TypeVar

from flask import Flask, current_app, g, request, url_for
from flask.typing import ResponseReturnValue

from duckseg.errors import Forbidden, NotFound
from duckseg.messages import Message
from webapp.corpus.team import people, roles
from webapp.corpus.team.roles import ROLES, Role
from webapp.views import sessions, throttle
from webapp.views.context import db, go_to, is_fragment, person, wants_json
from webapp.views.language import translated
from webapp.views.terms import term

Need = Literal["nothing", "account", "administrator"] | Role
_View = TypeVar("_View", bound=Callable[..., object])


def install(app: Flask) -> None:
    """Makes every request pass the check of who is asking and what they may do."""
    sessions.install(app)
    throttle.install(app)
    app.before_request(_admit)
    app.jinja_env.globals.update(can=can, has_accounts=has_accounts)


def needs(need: Need) -> Callable[[_View], _View]:
    """Declares who may use a view. It goes under the route's decorator.

    Outside a project, a role means that role in some project.
    """

    def mark(view: _View) -> _View:
        view.__dict__["needs"] = need
        return view

    return mark


def has_accounts() -> bool:
    if "has_accounts" not in g:
        g.has_accounts = people.have_accounts(db())
    return bool(g.has_accounts)


def can(need: Need) -> bool:
    """Whether the person has this role in the project, or a higher one. With no accounts, all are owners."""
    if need == "nothing" or not has_accounts():
        return True
    if need == "account" or "person" not in g:
        return "person" in g
    if need == "administrator":
        return person() == people.ADMINISTRATOR
    held = [g.role] if "role" in g else roles.roles_of(db(), person()).values()
    return any(role in ROLES[ROLES.index(need) :] for role in held)


def only_for_teams() -> None:
    """Answers 404 until there are accounts. Give it to a blueprint's `before_request`."""
    if not has_accounts():
        raise NotFound(Message("This page is for teams. To start one, see “Work with others” in Settings."))


def enter_own_project() -> None:
    """Gives a page outside any project the first one in which the person has a role."""
    for project, role in roles.roles_of(db(), person()).items():
        g.project, g.role = project, role
        return


def need_of(endpoint: str | None) -> Need:
    """What the endpoint's view declared with `needs`, by default an annotator."""
    if endpoint == "static":
        return "nothing"
    if endpoint is None:
        return "account"
    return getattr(current_app.view_functions[endpoint], "needs", "annotator")


def require(need: Need) -> None:
    """Raises `Forbidden` unless the person `can`."""
    if can(need):
        return
    if need == "administrator":
        raise Forbidden(Message("Only the first account can do that."))
    if need == "annotator" or g.get("role", "") is None:
        raise Forbidden(Message("You have no role in this project. Ask its owner for one."))
    raise Forbidden(Message("Only an {need} of the project can do that.", need=term(need)))


def _admit() -> ResponseReturnValue | None:
    need = need_of(request.endpoint)
    if need == "nothing" or not has_accounts():
        return None
    bearer = sessions.signed_in()
    # A page that is still open must not send its choices in the name of whoever signed in next.
    if bearer is None or request.headers.get("X-Person") not in (None, str(bearer.person)):
        return _ask_to_sign_in()
    g.person, g.account_name = bearer.person, bearer.name
    if "project" in g:
        g.role = roles.role_in(db(), g.project, bearer.person)
    require(need)
    return None


def _ask_to_sign_in() -> ResponseReturnValue:
    if wants_json():
        message = Message(
            "Sign in again, or send an API token. Choices that are not saved yet are kept until then."
        )
        return {"error": translated(message)}, 401, {"WWW-Authenticate": "Bearer"}
    if is_fragment():
        return (
            translated(Message("Sign in again.")),
            401,
            {"Content-Type": "text/plain; charset=utf-8", "HX-Redirect": url_for("account.sign_in_form")},
        )
    back = request.full_path.rstrip("?") if request.method == "GET" else None
    return go_to(url_for("account.sign_in_form", next=back))
