"""A document's row in the search index: each token's analysis, and a mark for its status and doubt.

Rescoring writes the row. Whoever reads it lays the newer log entries over it, so a decision writes nothing.
"""

import json
import re
from dataclasses import dataclass

import numpy as np

from duckseg.text.document import Cuts
from duckseg.text.forms import POINTS, form_cuts, form_of
from duckseg.util.arrays import Floats, Ints
from webapp.corpus.learned import gold
from webapp.corpus.search.dictionary import Dictionary
from webapp.corpus.storage import log
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.packing import cuts_text
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import second_opinions
from webapp.corpus.text.copies import Copy

EXCLUDED = 0
MARKS = {
    "gold": range(1, 2),
    "settled": range(2, 3),
    "machine": range(3, 252, 2),
    "file": range(4, 253, 2),
    "disputed": range(254, 255),
    "unsure": range(255, 256),
}
"""The marks of each status. The higher a mark, the more its token needs a look."""
_POINTED = re.compile(f"[{POINTS}\ufb1d-\ufb4e]\\S*")
_ARRAYS = ("<i4", "u1", "<i4", "u1", "u1")
_COLUMNS = "dictionary, table_version, logged, free, analyses, marks, pointed, guesses, doubts"


@dataclass
class Row:
    """A row of `search_rows`, true of one dictionary and one token table up to the log entry `logged`."""

    dictionary: int
    table_version: int
    logged: int
    free: dict[int, tuple[str, str]]
    """By token, a form and cuts that the lists do not allow. `analyses` has the form's first there."""
    analyses: Ints
    marks: Ints
    pointed: Ints
    """The tokens that may have vowel points."""
    guesses: Ints
    """Each token's candidate and mark by its file or the machine, which return after an undo."""
    doubts: Ints

    def catch_up(self, space: Workspace, dictionary: Dictionary, copy: Copy) -> None:
        """Takes in what was decided and undone since the row was written."""
        entries = log.select(space.db, "log WHERE document = ? AND id > ? ORDER BY id", copy.id, self.logged)
        if entries:
            self.logged = entries[-1].id
            spans = [span for entry in entries for span in entry.spans]
            self.update_marks(space, dictionary, copy, copy.tokens_under(spans))

    def update_marks(self, space: Workspace, dictionary: Dictionary, copy: Copy, tokens: Ints) -> None:
        """Gives the tokens their gold, or else their guesses."""
        first = dictionary.first[dictionary.form[self.analyses[tokens]]]
        self.analyses[tokens], self.marks[tokens] = first + self.guesses[tokens], self.doubts[tokens]
        if self.free:
            self.free = {token: self.free[token] for token in self.free.keys() - set(tokens.tolist())}
        verdicts = gold.verdicts(space.db, copy, None if len(tokens) == len(copy) else tokens)
        words = copy.words(np.array(list(verdicts), np.int64))
        for (token, verdict), word in zip(verdicts.items(), words, strict=True):
            self.marks[token] = MARKS[verdict.state].start
            if verdict.cuts is not None:
                self.analyses[token] -= self.guesses[token]
                if verdict.cuts in (options := space.affixes.options(word)):
                    self.analyses[token] += options.index(verdict.cuts)
                else:
                    self.free[token] = form_of(word), cuts_text(form_cuts(word, verdict.cuts))


def rescored(
    space: Workspace,
    dictionary: Dictionary,
    copy: Copy,
    tokens: Ints,
    best: Ints,
    doubt: Floats,
    unlisted: dict[int, tuple[str, str]],
    forms: Ints | None,
) -> Row | None:
    """The copy's row with new scores for these tokens, or None if the row does not fit the copy.

    The tokens are those of the `forms` that need a choice. Without `forms` the row is made anew. `unlisted`
    has, as in `Row.free`, the guesses that the affix lists do not allow.
    """
    whole = forms is None
    row = _unscored(space, dictionary, copy) if whole else load(space.db, copy.id)
    fitting = (dictionary.id, copy.table.version, len(copy))
    if row is None or (row.dictionary, row.table_version, len(row.marks)) != fitting:
        return None
    row.guesses[tokens] = best
    row.guesses[list(unlisted)] = 0
    row.doubts[tokens] = _marks("machine", doubt)
    changed = np.arange(len(copy)) if forms is None else copy.table.occurrences(forms)
    if own := second_opinions.exported(space.db, copy, changed):
        doubts = dict(zip(tokens.tolist(), doubt.tolist(), strict=True))
        unlisted = _with_files_cuts(space, copy, row, own, doubts, unlisted)
    row.update_marks(space, dictionary, copy, changed)
    if not whole:
        row.catch_up(space, dictionary, copy)
    row.free |= {token: cut for token, cut in unlisted.items() if row.marks[token] not in MARKS["gold"]}
    return row


def _marks(status: str, doubt: Floats) -> Ints:
    # The root spends more of the byte on small doubts, which most tokens have.
    marks = MARKS[status]
    found: Ints = marks.start + marks.step * np.rint(np.sqrt(doubt.clip(0, 1)) * (len(marks) - 1)).astype(int)
    return found


def _with_files_cuts(
    space: Workspace,
    copy: Copy,
    row: Row,
    own: dict[int, Cuts],
    doubts: dict[int, float],
    unlisted: dict[int, tuple[str, str]],
) -> dict[int, tuple[str, str]]:
    """Puts the file's cuts in place of the row's guesses, and returns what is unlisted then."""
    tokens, found = np.array(list(own)), {token: cut for token, cut in unlisted.items() if token not in own}
    guesses, own_doubts = [], []
    columns = own.items(), copy.words(tokens), row.guesses[tokens].tolist()
    for (token, cuts), word, guess in zip(*columns, strict=True):
        options = space.affixes.options(word)
        guesses.append(options.index(cuts) if cuts in options else 0)
        if cuts not in options:
            found[token] = form_of(word), cuts_text(form_cuts(word, cuts))
        agrees = (guesses[-1], found.get(token)) == (guess, unlisted.get(token))
        own_doubts.append(doubts.get(token, 0) if agrees else 1 - doubts.get(token, 0))
    row.guesses[tokens], row.doubts[tokens] = guesses, _marks("file", np.array(own_doubts))
    return found


def _unscored(space: Workspace, dictionary: Dictionary, copy: Copy) -> Row:
    table = copy.table
    runs = [match.span() for match in _POINTED.finditer(copy.text)]
    return Row(
        dictionary=dictionary.id,
        table_version=table.version,
        logged=log.head(space.db),
        free={},
        analyses=dictionary.first[dictionary.forms_with(table.forms)][table.type],
        marks=np.zeros(len(copy), np.uint8),
        pointed=copy.tokens_under(runs) if runs else np.zeros(0, np.int32),
        guesses=np.zeros(len(copy), np.uint8),
        doubts=np.where(table.excluded, EXCLUDED, MARKS["settled"].start).astype(np.uint8),
    )


def parse_free(text: str) -> dict[int, tuple[str, str]]:
    """`Row.free` from its stored JSON."""
    return {int(token): (form, cuts) for token, (form, cuts) in json.loads(text).items()}


def load(db: Database, document: int) -> Row | None:
    stored = db.row(f"SELECT {_COLUMNS} FROM search_rows WHERE document = ?", document)
    if stored is None:
        return None
    dictionary, table_version, logged, free, *blobs = stored
    arrays = (np.frombuffer(blob, dtype).copy() for blob, dtype in zip(blobs, _ARRAYS, strict=True))
    return Row(dictionary, table_version, logged, parse_free(free), *arrays)


def save(db: Database, document: int, row: Row) -> None:
    arrays = (row.analyses, row.marks, row.pointed, row.guesses, row.doubts)
    # Unlike a replacement, an update of the same size writes only the pages that differ.
    db.run(
        f"INSERT INTO search_rows (document, {_COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"
        f" ON CONFLICT DO UPDATE SET ({_COLUMNS}) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
        *(document, row.dictionary, row.table_version, row.logged, to_json(row.free)),
        *(array.astype(dtype, copy=False).tobytes() for array, dtype in zip(arrays, _ARRAYS, strict=True)),
    )
