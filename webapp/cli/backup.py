"""duck backup"""

from pathlib import Path

import click

from webapp.cli.progress import Progress
from webapp.cli.store import data_option, existing_store
from webapp.corpus.library.maintenance import backup


@click.command()
@click.argument("target", type=click.Path(path_type=Path))
@click.option("--project", hidden=True, expose_value=False)
@data_option
def command(target: Path, data: Path) -> None:
    """Copy the store, with all its projects, to the folder or file TARGET. The server may be running.

    To restore, serve that folder with --data, or put the file in an empty folder as duck.sqlite.
    """
    with Progress("Backing up"):
        written = backup(existing_store(data), target)
    click.echo(f"Wrote {written}")
