"""`duck model`: a project's model as a file."""

from pathlib import Path

import click

from duckseg.errors import Conflict, UserError
from webapp.cli.progress import Progress
from webapp.cli.store import opened, store_options
from webapp.corpus.library.model_export import model_bytes


@click.group("model")
def command() -> None:
    """Take a project's model elsewhere."""


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
@store_options
def export(file: Path, data: Path, project: str) -> None:
    """Write the project's model, with all that it has learnt, to the new file FILE.

    `duck segment`, `duck evaluate` and `duck import` take it as --model, and Python as duckseg.load(FILE).
    """
    with Progress("Exporting the model"), opened(data, project) as space:
        content = model_bytes(space)
    try:
        _write_new(file, content)
    except FileExistsError:
        raise Conflict(f"{file} exists already. Delete it, or choose another name.") from None
    except OSError as error:
        raise UserError(f"{file} cannot be written: {error.strerror}.") from None
    click.echo(f"Wrote {file}")


def _write_new(file: Path, content: bytes) -> None:
    file.touch(exist_ok=False)
    try:
        file.write_bytes(content)
    except BaseException:
        file.unlink()  # Half a model would be in the way of the next try.
        raise
