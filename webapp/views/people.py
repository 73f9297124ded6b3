"""People: the owner's page of accounts and roles."""

from flask import render_template, request, url_for
from werkzeug.wrappers import Response

from webapp.corpus.team import people, roles
from webapp.views.access import needs, only_for_teams
from webapp.views.context import db, go_to, project_blueprint, space

blueprint = project_blueprint("people")
blueprint.before_request(only_for_teams)


@blueprint.get("/people")
@needs("owner")
def index() -> str:
    return render_template(
        "people/index.html",
        accounts=people.accounts(db()),
        removed=people.removed(db()),
        held={member.id: member.role for member in roles.members(space())},
        roles=roles.ROLES,
        administrator=people.ADMINISTRATOR,
    )


@blueprint.post("/people")
@needs("owner")
def add() -> Response:
    name, password, role = (request.form.get(field, "") for field in ("name", "password", "role"))
    roles.check_role(role)
    roles.grant(space(), people.add(db(), name, password).id, role)
    return go_to(url_for(".index"))


@blueprint.post("/people/role")
@needs("owner")
def set_role() -> str:
    account, role = _named(), request.form.get("role") or None
    roles.grant(space(), account.id, role)
    return render_template("people/_done.html", account=account, role=role)


@blueprint.post("/people/password")
@needs("administrator")
def reset_password() -> str:
    account = _named()
    people.set_password(db(), account.id, request.form.get("password", ""))
    return render_template("people/_done.html", account=account, has_new_password=True)


@blueprint.post("/people/remove")
@needs("administrator")
def remove() -> Response:
    people.remove(db(), _named().id)
    return go_to(url_for(".index"))


@blueprint.post("/people/restore")
@needs("administrator")
def restore() -> Response:
    account = people.restore(db(), request.form.get("name", ""), request.form.get("password", ""))
    roles.grant(space(), account.id, "annotator")
    return go_to(url_for(".index"))


def _named() -> people.Account:
    return people.find(db(), request.form.get("name", ""))
