"""duck check"""

from pathlib import Path

import click

from webapp.cli.batch import progress
from webapp.cli.store import data_option, opened
from webapp.corpus.library import maintenance, projects
from webapp.errors import UserError


@click.command()
@click.option("--project", help="Rebuild only this project. By default, all.")
@data_option
def command(data: Path, project: str | None) -> None:
    """Verify the store, and rebuild all that is derived from the text and the log."""
    with opened(data, project or projects.DEFAULT) as first:
        if damage := maintenance.damage(first.db):
            raise UserError(f"The store in {data} is damaged; restore a backup.\n" + "\n".join(damage[:20]))
        for name in [first.name] if project else projects.names(first.db):
            with progress(f"Rebuilding '{name}'") as show:
                space = projects.open_project(first.db, name)
                mended = maintenance.rebuild_project(space, lambda share: show(f"Rebuilding: {share:.0%}"))
            click.echo(f"{name}: {'mended ' + ', '.join(mended) if mended else 'ok'}")
