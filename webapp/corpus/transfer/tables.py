"""Which rows make up a project, worked out from the schema, so that a new table travels by default."""

from collections.abc import Iterable
from graphlib import TopologicalSorter
from typing import NamedTuple

from sqlite_utils import Database

_LEFT_BEHIND = {
    *("jobs", "roles"),
    # Derived. `deltas_in_force` is too, but finding it anew would set off a refit of the weights.
    *("counts", "forms", "labels", "learning_reports", "linted", "readings", "rejections"),
    *("rereadings", "search_dictionary", "search_rows"),
}
_UNDECLARED = {**dict.fromkeys(("action", "entry", "logged", "undoes"), "log"), "adaptation": "adaptations"}
"""Columns that hold ids without a foreign key, since their row may be gone."""
_TYPES = {"INTEGER": int, "REAL": float, "TEXT": str, "BLOB": bytes}


class Table(NamedTuple):
    name: str
    columns: dict[str, type]
    parents: dict[str, str]
    """The table whose ids each such column holds."""
    where: str
    """SQL for its rows in the project `?1`."""

    def select(self) -> str:
        order = " ORDER BY id" * ("id" in self.columns)
        return f"SELECT {_quoted(self.columns)} FROM {self.name} WHERE {self.where}{order}"

    def insert(self) -> str:
        marks = ", ".join("?" * len(self.columns))
        return f"INSERT INTO {self.name} ({_quoted(self.columns)}) VALUES ({marks})"


class _Key(NamedTuple):
    """A foreign key: each of its columns, with the parent's that it matches."""

    parent: str
    columns: dict[str, str]
    cascades: bool


def _keys(db: Database, table: str) -> list[_Key]:
    keys: dict[int, _Key] = {}
    for id, place, parent, column, target, _, on_delete, _ in db.execute(f"PRAGMA foreign_key_list({table})"):
        primary = "SELECT name FROM pragma_table_info(?) WHERE pk = ?"
        key = keys.setdefault(id, _Key(parent, {}, on_delete == "CASCADE"))
        key.columns[column] = target or db.execute(primary, [parent, place + 1]).fetchone()[0]
    return list(keys.values())


def _quoted(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def _table(name: str, columns: dict[str, type], keys: list[_Key], above: dict[str, Table]) -> Table | None:
    """None unless its rows go when a project is deleted."""
    tests = [
        f"({_quoted(key.columns)}) IN"
        f" (SELECT {_quoted(key.columns.values())} FROM {key.parent} WHERE {above[key.parent].where})"
        for key in keys
        if key.cascades and key.parent in above
    ] + ["id = ?1"] * (name == "projects")
    # What is kept for each annotator's copy is always derived.
    if not tests or name in _LEFT_BEHIND or "annotator" in columns:
        return None
    parents = {column: _UNDECLARED[column] for column in columns if column in _UNDECLARED}
    for key in keys:
        for column, target in key.columns.items():
            if target == "id":
                parents[column] = key.parent
            elif key.parent in above and target in above[key.parent].parents:
                parents[column] = above[key.parent].parents[target]
    return Table(name, columns, parents, " AND ".join(tests + ["state != 'staged'"] * ("state" in columns)))


def tables_of(db: Database) -> dict[str, Table]:
    """The tables of a project, each after those that it refers to."""
    keys = {name: _keys(db, name) for name in db.table_names()}
    columns = {name: {each.name: _TYPES.get(each.type, str) for each in db[name].columns} for name in keys}
    needs = {
        name: {*(key.parent for key in keys[name]), *map(_UNDECLARED.get, columns[name])} for name in keys
    }
    found: dict[str, Table] = {}
    # In the schema's order, so that the same store always gives the same file.
    graph = {name: [other for other in keys if other in needs[name] and other != name] for name in keys}
    for name in TopologicalSorter(graph).static_order():
        if table := _table(name, columns[name], keys[name], found):
            found[name] = table
    named = " UNION ".join(
        f'SELECT "{column}" FROM {table.name} WHERE {table.where}'
        for table in found.values()
        for column, parent in table.parents.items()
        if parent == "people"
    )
    return {
        "people": Table("people", {"id": int, "name": str}, {}, f"id IN ({named})"),
        "models": Table(
            "models", columns["models"], {}, "digest = (SELECT model FROM projects WHERE id = ?1)"
        ),
        **found,
    }
