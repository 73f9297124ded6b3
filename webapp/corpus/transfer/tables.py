"""Which rows make up a project, worked out from the schema, so that a new table travels by default."""

from graphlib import TopologicalSorter
from typing import NamedTuple

from sqlite_utils import Database

_LEFT_BEHIND = {
    *("jobs", "roles"),
    # Derived. `deltas_in_force` is too, but finding it anew would set off a refit of the weights.
    *("counts", "forms", "labels", "learning_reports", "linted", "queue", "readings", "rejections"),
    *("rereadings", "search_dictionary", "search_rows", "token_tables", "verdicts"),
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
        return f"SELECT {self.column_list()} FROM {self.name} WHERE {self.where}{order}"

    def column_list(self) -> str:
        return ", ".join(f'"{column}"' for column in self.columns)

    def insert(self) -> str:
        return f"INSERT INTO {self.name} ({self.column_list()}) VALUES ({', '.join('?' * len(self.columns))})"


def tables_of(db: Database) -> dict[str, Table]:
    """Each table after those that it refers to. A project's rows are those that go when it is deleted."""
    keys = {name: db.execute(f"PRAGMA foreign_key_list({name})").fetchall() for name in db.table_names()}
    columns = {name: {each.name: _TYPES.get(each.type, str) for each in db[name].columns} for name in keys}
    parents = {
        name: {column: _UNDECLARED[column] for column in columns[name] if column in _UNDECLARED}
        | {key[3]: key[2] for key in keys[name]}
        for name in keys
    }
    found: dict[str, Table] = {}
    for name in TopologicalSorter(
        {name: set(parents[name].values()) - {name} for name in keys}
    ).static_order():
        owners = [
            f'"{column}" IN (SELECT id FROM {parent} WHERE {found[parent].where})'
            for _, _, parent, column, _, _, on_delete, _ in keys[name]
            if on_delete == "CASCADE" and parent in found
        ]
        if name == "projects" or (owners and name not in _LEFT_BEHIND):
            tests = (owners or ["id = ?1"]) + ["state != 'staged'"] * ("state" in columns[name])
            found[name] = Table(name, columns[name], parents[name], " AND ".join(tests))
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
