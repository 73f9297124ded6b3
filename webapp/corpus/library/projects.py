"""Making, opening, configuring and deleting projects."""

import hashlib
from dataclasses import asdict

from duckseg.candidates.affix_checks import checked_lists
from duckseg.candidates.affixes import shipped_lists
from duckseg.context.levels import checked_levels
from duckseg.errors import Conflict, NotFound, UserError
from duckseg.languages import HEBREW
from duckseg.messages import Message
from duckseg.methods.best.varieties import checked_variety
from duckseg.model import Model
from webapp.corpus.learned import weights
from webapp.corpus.storage import jobs
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.names import checked, normalized
from webapp.corpus.storage.settings import METHODS, Settings
from webapp.corpus.storage.workspace import LOCAL_PERSON, Workspace, workspace_by_id
from webapp.corpus.text import documents
from webapp.corpus.text.line_patterns import can_fail, checked_pattern, failures

DEFAULT = "default"
UNFINISHED = "/importing"
"""The name of a project while it is imported. Nobody can ask for it, as it has a slash."""


def names(db: Database) -> list[str]:
    """The projects' names, the default first."""
    return sorted(
        {DEFAULT, *db.column("SELECT name FROM projects WHERE name != ?", UNFINISHED)},
        key=lambda name: (name != DEFAULT, name),
    )


def id_of(db: Database, name: str) -> int | None:
    # The first release kept a name as it was typed.
    sql = "SELECT id FROM projects WHERE name IN (?1, ?2) ORDER BY name = ?1 DESC"
    project: int | None = db.value(sql, name, normalized(name))
    return project


def open_project(db: Database, name: str = DEFAULT, person: int = LOCAL_PERSON) -> Workspace:
    """The project as this person works in it. The default project is made on first use."""
    project = id_of(db, name)
    if project is None and name == DEFAULT:
        with db.write():
            project = id_of(db, name) or create(db, name).project
    if project is None:
        raise NotFound(Message("There is no project '{name}'.", name=name))
    return workspace_by_id(db, project, person)


def create(db: Database, name: str, person: int = LOCAL_PERSON, model: Model | None = None) -> Workspace:
    """Makes a project. With a model, it starts from that model's method, affix lists, levels and weights."""
    name = checked(name)
    if name.lower() == DEFAULT:
        name = DEFAULT
    with db.write():
        if db.value("SELECT 1 FROM projects WHERE name = ?", name):
            raise Conflict(Message("There is already a project '{name}'.", name=name))
        settings = starting_settings(model) if model else Settings()
        digest = model and _store_model(db, model)
        project = db.insert("projects", name=name, settings=to_json(asdict(settings)), model=digest)
        weights.reset(workspace_by_id(db, project), "shipped")
        # The guidelines describe the shipped scheme, which a model with other affixes does not follow.
        if settings.affixes.lists == shipped_lists():
            db.insert("guidelines", project=project, text=starting_guidelines())
    return workspace_by_id(db, project, person)


def starting_guidelines() -> str:
    return (HEBREW / "guidelines.md").read_text("utf-8")


def starting_settings(model: Model) -> Settings:
    """The settings under which a project cuts as the model does."""
    lists = model.affixes.lists
    # A model that cuts no suffixes lists none, which would leave "Cut suffixes" nothing to turn on.
    suffixes = lists["suffixes"] or shipped_lists()["suffixes"]
    return Settings(
        model.method,
        list(model.levels),
        {**lists, "suffixes": suffixes},
        bool(lists["suffixes"]),
        variety=model.variety,
    )


def _store_model(db: Database, model: Model) -> str:
    content = model.to_bytes()
    digest = hashlib.sha256(content).hexdigest()
    db.run("INSERT OR IGNORE INTO models (digest, content) VALUES (?, ?)", digest, content)
    return digest


def checked_settings(settings: Settings) -> Settings:
    """The settings in their standard form, or a `UserError`."""
    if settings.method not in METHODS:
        raise UserError(Message("A project's method is one of {names}.", names=", ".join(METHODS)))
    return Settings(
        settings.method,
        list(checked_levels(settings.levels)),
        checked_lists(settings.affix_lists),
        settings.suffixes,
        [checked_pattern(pattern) for pattern in settings.excluded_lines],
        sorted(set(settings.ignored_affixes)),
        checked_variety(settings.variety),
    )


def configure(space: Workspace, settings: Settings) -> Workspace:
    """Checks and stores new settings, and queues the work that they need. No decision is lost."""
    settings = checked_settings(settings)
    _try_out(space, [each for each in settings.excluded_lines if each not in space.settings.excluded_lines])
    with space.db.write():
        old = space.reopened().settings
        if settings == old:
            return space.reopened()
        new_affixes = settings.affixes.lists != old.affixes.lists
        space.db.run(
            "UPDATE projects SET settings = ?, edition = edition + ? WHERE id = ?",
            *(to_json(asdict(settings)), new_affixes, space.project),
        )
        weights.follow_settings(space.reopened(), old)
        stale = new_affixes or (settings.excluded_lines, settings.variety) != (
            old.excluded_lines,
            old.variety,
        )
        jobs.enqueue_once(space, "rebuild" if stale else "rescore")
        space.ask_to_learn()
    return space.reopened()


def _try_out(space: Workspace, patterns: list[str]) -> None:
    """Refuses a new pattern that is too slow on the project's own text."""
    for header in documents.live(space) if any(map(can_fail, patterns)) else ():
        for failure in failures(documents.text_of(space.db, header.id), header.wrapped, patterns):
            raise UserError(Message("{title}: {failure}", title=header.title, failure=failure))


def delete(space: Workspace) -> None:
    """Erases a project, which must have no live documents or releases."""
    if space.name == DEFAULT:
        raise UserError(Message("The default project always exists."))
    with space.db.shredding(), space.db.write():
        if space.db.value("SELECT 1 FROM documents WHERE project = ? AND state = 'live'", space.project):
            raise Conflict(
                Message("Only a project with no documents can be deleted. Delete its documents first.")
            )
        if space.db.value("SELECT 1 FROM releases WHERE project = ? AND state = 'live'", space.project):
            raise Conflict(Message("This project has releases, which would be lost. Delete them first."))
        _erase(space.db, space.project)


def sweep_unfinished(db: Database) -> None:
    """Removes what a failed import of a project left. Call it with the bulk lock held."""
    if project := id_of(db, UNFINISHED):
        with db.write():
            _erase(db, project)


def _erase(db: Database, project: int) -> None:
    db.run("DELETE FROM projects WHERE id = ?", project)
    db.run("DELETE FROM models WHERE NOT EXISTS (SELECT 1 FROM projects WHERE model = digest)")
