"""The part of the queue that a person asks for."""

from dataclasses import dataclass

from duckseg.messages import Message
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.documents import SHARED

ONLY = {
    "": Message("All words"),
    "unknown": Message("Unknown words"),
    "disagreements": Message("Where a file differs"),
    "unsure": Message("Marked unsure"),
}


@dataclass(frozen=True)
class Filter:
    document: int | None = None
    category: str | None = None
    only: str = ""
    """A key of `ONLY`."""
    mine: bool = False
    """Only the unfinished documents that are assigned to this person."""


EVERYTHING = Filter()


def rows_in(
    space: Workspace, where: Filter, table: str, by_document: bool = False
) -> tuple[str, list[object]]:
    """SQL for the rows of a table, by document and annotator, that this person sees through the filter.

    `by_document` makes SQLite go by the table's key instead of its index by project.
    """
    sql = (
        f"FROM {table} CROSS JOIN documents ON documents.id = document WHERE documents.state = 'live'"
        f" AND {'+' * (by_document or where.document is not None)}{table}.project = ?"
        f" AND annotator = iif(blind, ?, {SHARED})"
    )
    parameters: list[object] = [space.project, space.person]
    for column, value in (("document", where.document), ("category", where.category)):
        if value is not None:
            sql += f" AND {column} = ?"
            parameters.append(value)
    if where.mine:
        sql += " AND +document IN (SELECT document FROM assignments WHERE person = ? AND NOT finished)"
        parameters.append(space.person)
    return sql, parameters
