"""One's own account: making the first, signing in and out, the password and API tokens."""

import re

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.wrappers import Response

from duckseg.errors import Conflict, UserError
from duckseg.messages import Message, message_of
from webapp.corpus.library.filing import checked_name
from webapp.corpus.team import credentials, people, roles
from webapp.views import sessions, throttle
from webapp.views.access import enter_own_project, has_accounts, needs, only_for_teams
from webapp.views.context import db, go_to, person

blueprint = Blueprint("account", __name__)
_is_local_path = re.compile(r"/(?![/\\])[^\x00-\x1f\x7f]*").fullmatch
_LARGEST_FORM = 20_000


@blueprint.before_request
def prepare() -> None:
    """Limits the size of these forms, and hides the account's pages until there are accounts."""
    request.max_content_length = _LARGEST_FORM
    if request.path.startswith("/account"):
        only_for_teams()


@blueprint.get("/first-account")
@needs("administrator")
def first_form() -> ResponseReturnValue:
    return redirect(url_for("people.index")) if has_accounts() else render_template("account/first.html")


@blueprint.post("/first-account")
@needs("administrator")
def make_first() -> Response:
    with db().write():
        if people.have_accounts(db()):
            raise Conflict(Message("The first account exists already."))
        account = people.add(db(), request.form.get("name", ""), _typed_twice())
    sessions.sign_in(account.id)
    return go_to(url_for("people.index"))


@blueprint.get("/sign-in")
@needs("nothing")
def sign_in_form() -> ResponseReturnValue:
    if not has_accounts() or sessions.signed_in():
        return redirect(_destination())
    return render_template("account/sign_in.html")


@blueprint.post("/sign-in")
@needs("nothing")
def sign_in() -> ResponseReturnValue:
    try:
        account = throttle.account_with(request.form.get("name", ""), request.form.get("password", ""))
    except throttle.TooManyAttempts as refusal:
        return render_template("account/sign_in.html", message=message_of(refusal)), refusal.status
    if account is None:
        return render_template(
            "account/sign_in.html", message=Message("That name and password do not match.")
        ), 403
    sessions.sign_in(account.id)
    return go_to(_destination())


def _destination() -> str:
    wanted = request.args.get("next", "")
    return wanted if _is_local_path(wanted) else url_for("projects.home")


@blueprint.post("/account/sign-out")
@needs("account")
def sign_out() -> Response:
    sessions.sign_out()
    return go_to(url_for(".sign_in_form"))


@blueprint.get("/account")
@needs("account")
def index() -> str:
    enter_own_project()
    return render_template(
        "account/index.html", roles=roles.roles_of(db(), person()), tokens=credentials.tokens(db(), person())
    )


@blueprint.post("/account/password")
@needs("account")
def change_password() -> Response:
    if not throttle.account_with(g.account_name, request.form.get("current", "")):
        raise UserError(Message("That is not your current password."))
    people.set_password(db(), person(), _typed_twice())
    sessions.sign_in(person())
    return go_to(url_for(".index", changed=1))


def _typed_twice() -> str:
    password = request.form.get("password", "")
    if password != request.form.get("again"):
        raise UserError(Message("The two passwords differ."))
    return password


@blueprint.post("/account/tokens")
@needs("account")
def make_token() -> str:
    return _tokens(
        credentials.issue(
            db(), person(), "token", checked_name(request.form.get("label", ""), Message("label"))
        )
    )


@blueprint.delete("/account/tokens/<int:token>")
@needs("account")
def revoke_token(token: int) -> str:
    credentials.revoke(db(), person(), token)
    return _tokens()


def _tokens(new: str = "") -> str:
    return render_template("account/_tokens.html", tokens=credentials.tokens(db(), person()), new=new)
