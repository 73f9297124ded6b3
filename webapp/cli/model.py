"""`duck model`: a project's model as a file."""

from pathlib import Path

import click

from webapp.cli.files import new_file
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
    with new_file(file) as output:
        output.write(content)
    click.echo(f"Wrote {file}")
