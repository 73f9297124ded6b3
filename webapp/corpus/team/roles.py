"""What each person may do in each project."""

from typing import Literal, NamedTuple, get_args

from duckseg.errors import UserError
from duckseg.messages import Message
from webapp.corpus.library import projects
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team.people import ADMINISTRATOR, accounts

Role = Literal["annotator", "adjudicator", "owner"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that the one before it may."""


class Member(NamedTuple):
    id: int
    name: str
    role: Role


def role_in(db: Database, project: str, person: int) -> Role | None:
    if person == ADMINISTRATOR:
        return "owner"
    role: Role | None = db.value(
        "SELECT role FROM roles WHERE project = ? AND person = ?", projects.id_of(db, project), person
    )
    return role


def roles_of(db: Database, person: int) -> dict[str, Role]:
    """A person's role in each of their projects, by the project's name."""
    return {name: role for name in projects.names(db) if (role := role_in(db, name, person))}


def members(space: Workspace) -> list[Member]:
    """The accounts that have a role in the project."""
    return [
        Member(*account, role)
        for account in accounts(space.db)
        if (role := role_in(space.db, space.name, account.id))
    ]


def check_role(role: str) -> None:
    if role not in ROLES:
        raise UserError(Message("A role is one of {names}.", names=", ".join(ROLES)))


def grant(space: Workspace, person: int, role: str | None) -> None:
    """Sets a person's role. None takes them out of the project, and their decisions stay."""
    if person == ADMINISTRATOR:
        if role != "owner":
            raise UserError(Message("The first account owns every project."))
    elif role is None:
        space.db.run("DELETE FROM roles WHERE project = ? AND person = ?", space.project, person)
    else:
        check_role(role)
        space.db.insert("roles", replace=True, project=space.project, person=person, role=role)
