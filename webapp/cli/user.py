"""duck user"""

import sys
from pathlib import Path

import click

from duckseg.errors import UserError
from webapp.cli.store import data_option, opened, store_options
from webapp.corpus.library.filing import checked_name
from webapp.corpus.library.projects import DEFAULT
from webapp.corpus.team import credentials, people, roles

_role_option = click.option("--role", type=click.Choice(roles.ROLES), default="annotator", show_default=True)


@click.group()
def command() -> None:
    """Manage accounts. Once there is one, everything that is served needs signing in."""


def _new_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    password, *again = sys.stdin.buffer.read().decode(errors="replace").splitlines() or [""]
    if any(line not in ("", password) for line in again):
        raise UserError("The two passwords differ.")
    return password


@command.command()
@click.argument("name")
@_role_option
@store_options
def add(name: str, role: str, data: Path, project: str) -> None:
    """Add an account, with a role in the project.

    The first account owns every project, and takes over the decisions made so far.
    The password is asked for twice, or read from standard input when that is no terminal.
    """
    with opened(data, project, create=project == DEFAULT) as space:
        people.check_new_name(space.db, name)
        account = people.add(space.db, name, _new_password())
        if account.id == people.ADMINISTRATOR:
            click.echo(f"Added {account.name}, who owns every project. From now on everyone must sign in.")
        else:
            roles.grant(space, account.id, role)
            click.echo(f"Added {account.name} as an {role} of the project '{space.name}'.")


@command.command("list")
@data_option
def list_(data: Path) -> None:
    """List the accounts, with their roles and API tokens."""
    with opened(data, DEFAULT) as space:
        for account in people.accounts(space.db):
            held = [f"{role} of {name}" for name, role in roles.roles_of(space.db, account.id).items()]
            click.echo(f"{account.name}\t{', '.join(held) or 'no role'}")
            for token in credentials.tokens(space.db, account.id):
                click.echo(f"\ttoken {token.id} {token.label}".rstrip())


@command.command()
@click.argument("name")
@click.argument("role", type=click.Choice([*roles.ROLES, "none"]))
@store_options
def role(name: str, role: str, data: Path, project: str) -> None:
    """Set an account's role in the project."""
    with opened(data, project) as space:
        roles.grant(space, people.find(space.db, name).id, None if role == "none" else role)
        click.echo(f"The role of {name} in the project '{space.name}' is now: {role}.")


@command.command()
@click.argument("name")
@data_option
def password(name: str, data: Path) -> None:
    """Set a new password. This signs the account out everywhere and revokes its tokens."""
    with opened(data, DEFAULT) as space:
        people.set_password(space.db, people.find(space.db, name).id, _new_password())
        click.echo(f"Changed the password of {name}.")


@command.command()
@click.argument("name")
@data_option
def remove(name: str, data: Path) -> None:
    """End an account's access. Its decisions stay, and `restore` brings it back."""
    with opened(data, DEFAULT) as space:
        people.remove(space.db, people.find(space.db, name).id)
        click.echo(f"Removed {name}.")


@command.command()
@click.argument("name")
@_role_option
@store_options
def restore(name: str, role: str, data: Path, project: str) -> None:
    """Bring a removed person back, with their decisions and assignments, and a new password."""
    with opened(data, project) as space:
        account = people.restore(space.db, name, _new_password())
        roles.grant(space, account.id, role)
        click.echo(f"Restored {account.name} as an {role} of the project '{space.name}'.")


@command.command()
@click.argument("name")
@click.option("--label", default="", help="What the token is for.")
@click.option("--revoke", type=click.IntRange(1), help="Revoke the token with this number instead.")
@data_option
def token(name: str, label: str, revoke: int | None, data: Path) -> None:
    """Print a new API token, to send as `Authorization: Bearer TOKEN`. It is shown only once."""
    with opened(data, DEFAULT) as space:
        person = people.find(space.db, name).id
        if revoke:
            credentials.revoke(space.db, person, revoke)
            click.echo(f"Revoked token {revoke}.")
        else:
            click.echo(credentials.issue(space.db, person, "token", checked_name(label, "label")))
