"""Accounts. A person is never erased, since the log names them: removal only ends their access."""

import secrets
from functools import cache
from typing import NamedTuple

from werkzeug.security import check_password_hash, generate_password_hash

from duckseg.errors import Conflict, NotFound, UserError
from duckseg.messages import Message
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.names import checked, normalized
from webapp.corpus.storage.workspace import LOCAL_PERSON
from webapp.corpus.team import credentials

ADMINISTRATOR = LOCAL_PERSON
"""The first account. It owns every project, and it alone resets passwords and removes accounts."""
SHORTEST_PASSWORD = 8
_LONGEST_PASSWORD = 1000


class Account(NamedTuple):
    id: int
    name: str


def have_accounts(db: Database) -> bool:
    return bool(db.value("SELECT password IS NOT NULL FROM people WHERE id = ?", ADMINISTRATOR))


def accounts(db: Database) -> list[Account]:
    """Those who can sign in, by name."""
    return list(
        map(Account._make, db.rows("SELECT id, name FROM people WHERE password NOT NULL ORDER BY name"))
    )


def names(db: Database) -> dict[int, str]:
    """By id, the name of everyone who ever worked here, removed accounts included."""
    return dict(db.rows("SELECT id, name FROM people"))


def find(db: Database, name: str) -> Account:
    row = db.row("SELECT id, name FROM people WHERE name = ? AND password NOT NULL", normalized(name))
    if row is None:
        raise NotFound(Message("There is no account '{name}'.", name=name))
    return Account._make(row)


def check_new_name(db: Database, name: str) -> str:
    """The normalized name, if it is allowed and free.

    A removed account keeps its name, or a newcomer would be credited with its work.
    """
    name = checked(name)
    if db.value("SELECT 1 FROM people WHERE name = ? AND password NOT NULL", name):
        raise Conflict(Message("There is already an account '{name}'.", name=name))
    if have_accounts(db) and db.value("SELECT 1 FROM people WHERE name = ?", name):
        raise Conflict(
            Message(
                "'{name}' is the name of a removed account. Choose another name for a newcomer. For the"
                " same person, restore the account: in People, as the first account, or with `duck user"
                " restore`.",
                name=name,
            )
        )
    if db.value("SELECT 1 FROM people WHERE name = ? AND id != ?", name, ADMINISTRATOR):
        raise Conflict(
            Message(
                "'{name}' came with an imported project. Give the first account another name,"
                " and then restore that person in People.",
                name=name,
            )
        )
    return name


def add(db: Database, name: str, password: str) -> Account:
    """Makes an account. The first one takes over all that was done without one."""
    hashed = _hashed(password)
    with db.write():
        name = check_new_name(db, name)
        if have_accounts(db):
            db.insert("people", name=name, password=hashed)
        else:
            db.run("UPDATE people SET name = ?, password = ? WHERE id = ?", name, hashed, ADMINISTRATOR)
        return find(db, name)


def removed(db: Database) -> list[Account]:
    sql = "SELECT id, name FROM people WHERE password IS NULL AND id != ? ORDER BY name"
    return list(map(Account._make, db.rows(sql, ADMINISTRATOR)))


def restore(db: Database, name: str, password: str) -> Account:
    """Brings a removed person back to their decisions, assignments and blind copies, with no role yet."""
    hashed = _hashed(password)
    sql = "UPDATE people SET password = ? WHERE name = ? AND password IS NULL AND id != ? RETURNING id"
    with db.write():
        if not db.value(sql, hashed, normalized(name), ADMINISTRATOR):
            raise NotFound(Message("There is no removed account '{name}'.", name=name))
        return find(db, name)


def set_password(db: Database, person: int, password: str) -> None:
    """Sets a password, and ends the person's sessions and tokens in case the old one was known."""
    hashed = _hashed(password)
    with db.write():
        db.run("UPDATE people SET password = ? WHERE id = ? AND password NOT NULL", hashed, person)
        credentials.revoke_all(db, person)


def remove(db: Database, person: int) -> None:
    """Ends a person's access and roles. Their name and decisions stay."""
    if person == ADMINISTRATOR:
        raise UserError(Message("The first account cannot be removed. To hand it over, change its password."))
    with db.write():
        db.run("UPDATE people SET password = NULL WHERE id = ?", person)
        db.run("DELETE FROM roles WHERE person = ?", person)
        credentials.revoke_all(db, person)


def with_password(db: Database, name: str, password: str) -> Account | None:
    """The account, if the password is right. An unknown name takes as long as a wrong password."""
    row = db.row(
        "SELECT id, name, password FROM people WHERE name = ? AND password NOT NULL", normalized(name)
    )
    is_right = check_password_hash(row[2] if row else _nobodys_hash(), password)
    return Account(row[0], row[1]) if row and is_right else None


@cache
def _nobodys_hash() -> str:
    return generate_password_hash(secrets.token_hex())


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= _LONGEST_PASSWORD:
        raise UserError(
            Message(
                "A password has from {shortest_password} to {most:,} characters.",
                shortest_password=SHORTEST_PASSWORD,
                most=_LONGEST_PASSWORD,
            )
        )
    return generate_password_hash(password)
