"""A small team to test with."""

import time
from dataclasses import dataclass, replace
from functools import cache
from unittest.mock import patch

from werkzeug.security import generate_password_hash

from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team import assignments, credentials, people, roles, withdrawals
from webapp.corpus.worker.runner import Worker

PASSWORD = "an onion in the shade"
# The real hash is slow on purpose.
_quick_hash = cache(lambda password: generate_password_hash(password, "pbkdf2:sha256:1"))


def join(space, name, role="annotator"):
    """Makes an account, and returns the project as that person works in it."""
    with patch.object(people, "generate_password_hash", _quick_hash):
        person = people.add(space.db, name, PASSWORD).id
    roles.grant(space, person, role)
    return replace(space, person=person)


@dataclass
class Team:
    owner: Workspace
    judge: Workspace
    avi: Workspace
    bat: Workspace

    @classmethod
    def of(cls, space):
        wanted = {"Orna": "owner", "Dayan": "adjudicator", "Avi": "annotator", "Bat": "annotator"}
        return cls(*(join(space, name, role) for name, role in wanted.items()))

    def make_blind(self, document, hidden_from=0):
        assignments.hand_out(self.owner, document, [self.avi.person, self.bat.person], hidden_from)
        return document

    def finish(self, document):
        for space in (self.avi, self.bat):
            assignments.set_finished(space, document, True)
        Worker(self.owner.db).finish()


def withdraw_all(team, person):
    return withdrawals.withdraw(team.judge, withdrawals.Period(person.person, 0, time.time() + 1))


def signed_in(app, name, password=PASSWORD):
    client = app.test_client()
    assert client.post("/sign-in", data={"name": name, "password": password}).status_code == 303
    return client


def bearer(space):
    return {"Authorization": f"Bearer {credentials.issue(space.db, space.person, 'token')}"}
