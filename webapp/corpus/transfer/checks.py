"""What a project from a file must satisfy before any of it enters the store. A breach is a ValueError."""

import hashlib
import io
import json
from itertools import pairwise
from typing import Any

import msgspec
from sqlite_utils import Database

from duckseg.messages import Message
from duckseg.methods.best.varieties import checked_variety
from duckseg.model import Model
from webapp.corpus.library import projects
from webapp.corpus.library.importing import digest_of
from webapp.corpus.quality.release import archives
from webapp.corpus.scoring import adaptations
from webapp.corpus.storage import log, names
from webapp.corpus.storage.settings import Settings

_JSON_COLUMNS = {
    "audits": ("sizes", "result"),
    "blind_annotators": ("model",),
    "checkpoints": ("weights",),
    "comparisons": ("tally",),
    "texts": ("links", "treebank", "excluded"),
}


def check(db: Database) -> None:
    """Whether the log makes sense as a whole shows later, when the gold is derived from it."""
    _require(db["projects"].count == 1, Message("it must hold one project"))
    _require(
        not db.execute("PRAGMA foreign_key_check").fetchone(), Message("a row refers to one that is missing")
    )
    for table, columns in _JSON_COLUMNS.items():
        for column in columns:
            broken = f"SELECT 1 FROM {table} WHERE {column} NOT NULL AND NOT json_valid({column})"
            _require(
                not db.execute(broken).fetchone(),
                Message("{table}.{column} is not JSON", table=table, column=column),
            )
    for (name,) in db.execute("SELECT name FROM people"):
        names.checked(name)
    for (variety,) in db.execute("SELECT DISTINCT variety FROM documents"):
        checked_variety(variety)
    settings, model = db.execute("SELECT settings, model FROM projects").fetchone()
    projects.checked_settings(msgspec.json.decode(settings, type=Settings))
    _check_models(db, model)
    _check_releases(db)
    for id, digest, text in db.execute(
        "SELECT id, digest, text FROM documents LEFT JOIN texts ON document = id"
    ):
        _require(text and digest_of(text) == digest, Message("a text is not the one that was imported"))
        for kind, body, delta in db.execute("SELECT kind, body, delta FROM log WHERE document = ?", [id]):
            msgspec.json.decode(delta or "{}", type=log.Delta)
            _check_step(log.Step(id, kind, msgspec.json.decode(body, type=dict[str, Any])), len(text))


def _require(holds: object, cause: str) -> None:
    if not holds:
        raise ValueError(cause)


def _check_step(step: log.Step, length: int) -> None:
    def ascend(*numbers: object) -> bool:
        return all(type(a) is int and type(b) is int and a < b for a, b in pairwise(numbers))

    _require(
        all(ascend(-1, *span, length + 1) for span in step.spans),
        Message("a log entry lies outside its text"),
    )
    _require(isinstance(step.body.get("text", ""), str), Message("a remark is not text"))
    for said in step.choices if step.kind == "choice" else ():
        _require(
            ascend(0, *said.cuts, said.end - said.start), Message("a decision's cuts lie outside its token")
        )


def _check_models(db: Database, model: str | None) -> None:
    """Models are cached by digest for all projects, so a false one would change how the others cut."""
    stored = db.execute("SELECT digest, content FROM models").fetchall()
    _require([digest for digest, _ in stored] == [model] * bool(model), Message("its model is missing"))
    for digest, content in stored:
        _require(hashlib.sha256(content).hexdigest() == digest, Message("its model has changed"))
        Model.load(io.BytesIO(content), Message("its model"))
    sql = "SELECT digest, error_rates, reranker_json, reranker_arrays FROM adaptations"
    for digest, rates, summary, arrays in db.execute(sql):
        json.loads(rates)
        _require(
            adaptations.digest_of(rates, summary, arrays) == digest, Message("what it learnt has changed")
        )


def _check_releases(db: Database) -> None:
    for id, name, state, sha256, sizes in db.execute("SELECT id, name, state, sha256, sizes FROM releases"):
        archives.check_name(name)
        msgspec.json.decode(sizes, type=dict[str, archives.Size])
        digest = hashlib.sha256()
        for (part,) in db.execute(
            "SELECT content FROM release_parts WHERE release = ? ORDER BY number", [id]
        ):
            digest.update(part)
        _require(
            state != "live" or digest.hexdigest() == sha256,
            Message("the release '{name}' has changed", name=name),
        )
