"""A ruling says how a project cuts one form, and why."""

import time
from typing import NamedTuple

from duckseg.errors import Conflict, TooLarge, UserError
from duckseg.messages import Message
from duckseg.text.document import pieces_of
from duckseg.text.forms import form_cuts, form_of, has_hebrew
from webapp.corpus.library.filing import checked_name
from webapp.corpus.review.decisions import cuts_for
from webapp.corpus.storage.packing import cuts_text, form_keys, parse_cuts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy

LONGEST_TEXT = 2_000


class Ruling(NamedTuple):
    """The cuts that one form should have, as `cuts_text` writes them, with the reason and who ruled."""

    form: int
    letters: str
    cuts: str
    reason: str
    example: str
    author: str
    time: float

    @property
    def pieces(self) -> list[str]:
        return pieces_of(self.letters, parse_cuts(self.cuts))


def _select(space: Workspace, clauses: str, *parameters: object) -> list[Ruling]:
    rows = space.db.rows(
        "SELECT form, letters, cuts, reason, example, name, time FROM rulings"
        f" JOIN people ON people.id = person WHERE project = ? {clauses}",
        *(space.project, *parameters),
    )
    return list(map(Ruling._make, rows))


def listed(space: Workspace) -> list[Ruling]:
    return _select(space, "ORDER BY letters")


def for_word(space: Workspace, word: str) -> Ruling | None:
    return next(iter(_select(space, "AND form = ?", key_of(word))), None)


def for_token(space: Workspace, copy: Copy, token: int) -> Ruling | None:
    tokens = copy.table.tokens
    return for_word(space, copy.text[tokens.starts[token] : tokens.ends[token]])


def rule(space: Workspace, cut: str, reason: str, example: str = "", replaces: str = "") -> None:
    """Stores a ruling. `cut` is the word with | at its cuts. To change one, give its word as `replaces`."""
    pieces = [piece.strip() for piece in checked_name(cut, Message("ruling's word")).split("|")]
    word = "".join(pieces)
    if " " in word or not has_hebrew(word):
        raise UserError(
            Message("A ruling is on one Hebrew word, with | at its cuts, or with none to keep it whole.")
        )
    cuts = form_cuts(word, cuts_for(word, pieces))
    reason, example = " ".join(reason.split()), " ".join(example.split())
    if not reason:
        raise UserError(Message("A ruling needs a reason."))
    if max(len(reason), len(example)) > LONGEST_TEXT:
        raise TooLarge(Message("A reason or an example has at most {most:,} characters.", most=LONGEST_TEXT))
    if (old := for_word(space, word)) and key_of(replaces) != old.form:
        raise Conflict(
            Message(
                "{author} has already ruled \u2068{cut}\u2069, so this was not saved."
                " To change that ruling, use Edit beside it.",
                author=old.author,
                cut="|".join(old.pieces),
            )
        )
    space.db.insert(
        "rulings",
        replace=True,
        project=space.project,
        form=key_of(word),
        letters=form_of(word),
        cuts=cuts_text(cuts),
        reason=reason,
        example=example,
        person=space.person,
        time=time.time(),
    )


def withdraw(space: Workspace, word: str) -> None:
    space.db.run("DELETE FROM rulings WHERE project = ? AND form = ?", space.project, key_of(word))


def key_of(word: str) -> int:
    """The key of the word's form."""
    return int(form_keys([form_of(word)])[0])
