"""Accounts. A person is never erased, since the log names them: removal only ends their access."""

import re
import secrets
import unicodedata
from functools import cache
from typing import NamedTuple

from werkzeug.security import check_password_hash, generate_password_hash

from duckseg.errors import Conflict, NotFound, UserError
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.workspace import LOCAL_PERSON
from webapp.corpus.team import credentials

ADMINISTRATOR = LOCAL_PERSON
"""The first account. It owns every project, and it alone resets passwords and removes accounts."""
SHORTEST_PASSWORD = 8
_LONGEST_PASSWORD = 1000
_is_name = re.compile(r"\w(?:[\w .@'-]{0,58}[\w.'])?").fullmatch


class Account(NamedTuple):
    id: int
    name: str


def have_accounts(db: Database) -> bool:
    return bool(db.value("SELECT password IS NOT NULL FROM people WHERE id = ?", ADMINISTRATOR))


def accounts(db: Database) -> list[Account]:
    return list(
        map(Account._make, db.rows("SELECT id, name FROM people WHERE password NOT NULL ORDER BY name"))
    )


def names(db: Database) -> dict[int, str]:
    """Of everyone who ever worked here."""
    return dict(db.rows("SELECT id, name FROM people"))


def plain_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def find(db: Database, name: str) -> Account:
    row = db.row("SELECT id, name FROM people WHERE name = ? AND password NOT NULL", plain_name(name))
    if row is None:
        raise NotFound(f"There is no account '{name}'.")
    return Account._make(row)


def check_new_name(db: Database, name: str) -> str:
    name = plain_name(name)
    if not _is_name(name):
        raise UserError("A name has up to 60 letters, digits, spaces, dots, hyphens and @ signs.")
    if db.value("SELECT 1 FROM people WHERE name = ? AND password NOT NULL", name):
        raise Conflict(f"There is already an account '{name}'.")
    return name


def add(db: Database, name: str, password: str, may_return: bool = False) -> Account:
    """The first account takes over all that was done without one.

    With `may_return`, the name of a removed account brings that person back, with their decisions.
    """
    hashed = _hashed(password)
    with db.write():
        name = check_new_name(db, name)
        if not have_accounts(db):
            db.run("UPDATE people SET name = ?, password = ? WHERE id = ?", name, hashed, ADMINISTRATOR)
        elif not db.value("SELECT 1 FROM people WHERE name = ?", name):
            db.insert("people", name=name, password=hashed)
        elif may_return:
            db.run("UPDATE people SET password = ? WHERE name = ?", hashed, name)
        else:
            raise Conflict(f"'{name}' was the name of a removed account. Choose another.")
        return find(db, name)


def set_password(db: Database, person: int, password: str) -> None:
    """Signs the person out everywhere and revokes their tokens, in case the old password was known."""
    hashed = _hashed(password)
    with db.write():
        db.run("UPDATE people SET password = ? WHERE id = ? AND password NOT NULL", hashed, person)
        credentials.revoke_all(db, person)


def remove(db: Database, person: int) -> None:
    if person == ADMINISTRATOR:
        raise UserError("The first account cannot be removed. To hand it over, change its password.")
    with db.write():
        db.run("UPDATE people SET password = NULL WHERE id = ?", person)
        db.run("DELETE FROM roles WHERE person = ?", person)
        credentials.revoke_all(db, person)


def with_password(db: Database, name: str, password: str) -> Account | None:
    """Takes as long for an unknown name as for a wrong password."""
    row = db.row(
        "SELECT id, name, password FROM people WHERE name = ? AND password NOT NULL", plain_name(name)
    )
    is_right = check_password_hash(row[2] if row else _nobodys_hash(), password)
    return Account(row[0], row[1]) if row and is_right else None


@cache
def _nobodys_hash() -> str:
    return generate_password_hash(secrets.token_hex())


def _hashed(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= _LONGEST_PASSWORD:
        raise UserError(f"A password has from {SHORTEST_PASSWORD} to {_LONGEST_PASSWORD:,} characters.")
    return generate_password_hash(password)
