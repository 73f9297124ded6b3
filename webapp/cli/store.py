"""What the commands that use the store share: where it is, and which project."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click
from platformdirs import user_data_path

from duckseg.errors import Conflict, NotFound
from duckseg.model import Model
from webapp.corpus.library import projects
from webapp.corpus.storage.database import FILE_NAME, Store
from webapp.corpus.storage.workspace import Workspace

_Command = TypeVar("_Command", bound=Callable[..., object])


def default_folder() -> Path:
    """instance/ in a checkout, or else the user's data folder.

    Installed, the data stays outside the environment, where an upgrade could wipe it.
    """
    checkout = Path(__file__).parents[2]
    is_checkout = (checkout / "pyproject.toml").is_file() and (checkout / "instance").is_dir()
    return checkout / "instance" if is_checkout else user_data_path("duckseg")


def data_option(command: _Command) -> _Command:
    """Adds --data."""
    return click.option(
        "--data",
        type=click.Path(file_okay=False, path_type=Path),
        default=default_folder,
        envvar="DUCK_DATA",
        help="The data folder. By default, $DUCK_DATA, or instance/ in a checkout, or your user data folder.",
    )(command)


def store_options(command: _Command) -> _Command:
    """Adds --data and --project."""
    project = click.option(
        "--project", default=projects.DEFAULT, show_default=True, help="The project's name."
    )
    return data_option(project(command))


def existing_store(data: Path) -> Store:
    """The store in the folder. Raises NotFound if there is none.

    A mistyped folder must not pass for an empty store.
    """
    is_new = data == default_folder() or (data.is_dir() and not any(data.iterdir()))
    if not is_new and not (data / FILE_NAME).exists():
        raise NotFound(f"There is no data folder {data}: it would hold {FILE_NAME}.")
    return Store(data)


@contextmanager
def opened(
    data: Path, project: str, create: bool = False, may_be_empty: bool = False, model: Model | None = None
) -> Iterator[Workspace]:
    """The project, for the length of a command.

    `create` makes the project if it is new. `may_be_empty` suits a command that needs no stored work.

    With a `model` the project must be new, and starts from it.
    """
    store = Store(data) if create or may_be_empty else existing_store(data)
    with store.faults():
        store.db.work_in_bulk()
        if model and projects.id_of(store.db, project):
            raise Conflict(
                f"The project '{project}' exists already, and keeps the model that it started from."
                " Leave out --model, or name a new project with --project."
            )
        try:
            space = _created(store, project, model) if model else projects.open_project(store.db, project)
        except NotFound:
            if not create:
                raise
            space = _created(store, project)
        yield space


def _created(store: Store, project: str, model: Model | None = None) -> Workspace:
    space = projects.create(store.db, project, model=model)
    print(f"Made the project '{space.name}'.", file=sys.stderr)
    return space
