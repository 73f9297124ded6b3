"""API tokens and browser sessions: random secrets, of which the store keeps only a hash."""

import hashlib
import secrets
import time
from datetime import timedelta
from typing import Literal, NamedTuple

from duckseg.errors import NotFound
from duckseg.messages import Message
from webapp.corpus.storage.database import Database

SESSION_LIFETIME = timedelta(days=30)
Kind = Literal["token", "session"]


class Bearer(NamedTuple):
    """The person who presented a valid secret, and the id of that credential."""

    person: int
    name: str
    credential: int


class Token(NamedTuple):
    """An API token as it is listed, without its secret."""

    id: int
    label: str
    time: float


def cookie_key(db: Database) -> str:
    """The key that signs session cookies."""
    key: str = db.value("SELECT key FROM secret")
    return key


def issue(db: Database, person: int, kind: Kind, label: str = "") -> str:
    """Makes a token or a session, and returns its secret, which cannot be read again."""
    secret = f"duck_{secrets.token_urlsafe(32)}"
    with db.write():
        db.run("DELETE FROM credentials WHERE kind = 'session' AND time < ?", _oldest_session())
        db.insert(
            "credentials", person=person, kind=kind, digest=_digest(secret), label=label, time=time.time()
        )
    return secret


def bearer_of(db: Database, kind: Kind, secret: str) -> Bearer | None:
    """Whose secret this is. None if it is unknown, expired or of a removed account."""
    row = db.row(
        "SELECT person, name, credentials.id FROM credentials JOIN people ON people.id = person"
        " WHERE digest = ? AND kind = ? AND time >= ? AND password NOT NULL",
        *(_digest(secret), kind, _oldest_session() if kind == "session" else 0),
    )
    return Bearer._make(row) if row else None


def tokens(db: Database, person: int) -> list[Token]:
    sql = "SELECT id, label, time FROM credentials WHERE person = ? AND kind = 'token' ORDER BY id"
    return list(map(Token._make, db.rows(sql, person)))


def revoke(db: Database, person: int, credential: int) -> None:
    sql = "DELETE FROM credentials WHERE id = ? AND person = ? RETURNING id"
    with db.write():
        if not db.value(sql, min(credential, 2**62), person):
            raise NotFound(Message("This account has no token {credential}.", credential=credential))


def revoke_all(db: Database, person: int) -> None:
    """Ends all of a person's tokens and sessions."""
    db.run("DELETE FROM credentials WHERE person = ?", person)


def _digest(secret: str) -> bytes:
    # The secrets are too long to guess, so a slow hash would only slow every request.
    return hashlib.sha256(secret.encode()).digest()


def _oldest_session() -> float:
    return time.time() - SESSION_LIFETIME.total_seconds()
