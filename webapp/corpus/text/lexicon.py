"""Every form of a project, indexed by the hosts and stems that it can be a witness for."""

from itertools import chain

import numpy as np

from duckseg.candidates.vocabulary import SLOT_MASK, Vocabulary
from duckseg.util.arrays import Ints, Keys
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.packing import form_keys
from webapp.corpus.storage.workspace import Workspace


def register(space: Workspace, vocabulary: Vocabulary) -> None:
    """Adds the forms that are new. A form counts for nothing until a visible document has it."""
    keys = form_keys(vocabulary.forms)
    known = space.db.column(
        "SELECT form FROM json_each(?) CROSS JOIN forms ON project = ? AND edition = ? AND form = value",
        *(to_json(np.sort(keys).tolist()), space.project, space.edition),
    )
    is_new = ~np.isin(keys, np.array(known, np.int64))
    readings = np.flatnonzero(is_new[vocabulary.reading_form])
    rows = np.stack(
        [vocabulary.cells[readings].view(np.int64), keys[vocabulary.reading_form[readings]]], axis=1
    )
    # In key order a batch touches few pages. Forms go last, since they mark their readings as done.
    values = f"VALUES ({space.project}, {space.edition}, ?, ?)"
    space.db.run_in_batches(
        f"INSERT OR IGNORE INTO readings (project, edition, cell, form) {values}",
        rows[np.argsort(rows[:, 0])].tolist(),
    )
    space.db.run_in_batches(
        f"INSERT OR IGNORE INTO forms (project, edition, form, letters) {values}",
        sorted((int(keys[form]), vocabulary.forms[form]) for form in np.flatnonzero(is_new).tolist()),
    )


def relatives(space: Workspace, cells: Keys) -> tuple[Keys, Ints]:
    """Every reading that shares a host or stem with one of the cells: its cell, and its form's key."""
    hosts = np.unique((cells & ~SLOT_MASK).view(np.int64))
    rows = space.db.execute(
        "SELECT cell, form FROM json_each(?) CROSS JOIN readings"
        " ON project = ? AND edition = ? AND cell BETWEEN value AND value + ?",
        (to_json(hosts.tolist()), space.project, space.edition, int(SLOT_MASK)),
    )
    found = np.fromiter(chain.from_iterable(rows), np.int64)
    return found[0::2].copy().view(np.uint64), found[1::2]


def letters(space: Workspace, forms: Ints) -> dict[int, str]:
    """The spelling of each form, by its key."""
    return dict(
        space.db.rows(
            "SELECT form, letters FROM json_each(?) CROSS JOIN forms"
            " ON project = ? AND edition = ? AND form = value",
            *(to_json(forms.tolist()), space.project, space.edition),
        )
    )


def forget_forms(space: Workspace) -> None:
    """Makes `register` write every reading again. The readings stay, so scoring goes on meanwhile."""
    space.db.run("DELETE FROM forms WHERE project = ?", space.project)


def prune(space: Workspace, used: Ints) -> None:
    """Forgets older editions, and the forms that no document has any more."""
    for table, key in (("forms", "form"), ("readings", "cell, form")):
        rows = space.db.rows(f"SELECT edition, {key} FROM {table} WHERE project = ?", space.project)
        found = np.array(rows, np.int64).reshape(-1, 2 + key.count(","))
        stale = found[(found[:, 0] < space.edition) | ~np.isin(found[:, -1], used)]
        marks = ", ".join("?" * found.shape[1])
        space.db.run_in_batches(
            f"DELETE FROM {table} WHERE project = {space.project} AND (edition, {key}) = ({marks})",
            stale.tolist(),
        )
