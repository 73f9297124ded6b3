"""duck check"""

from pathlib import Path

import click

from duckseg.errors import UserError
from webapp.cli.progress import Progress
from webapp.cli.store import data_option, opened
from webapp.corpus.library import maintenance, projects
from webapp.corpus.storage.workspace import Workspace


@click.command()
@click.option("--project", help="Rebuild only this project. By default, all.")
@data_option
def command(data: Path, project: str | None) -> None:
    """Verify the store, and rebuild all that is derived from the text and the log."""
    with Progress("Verifying") as progress, opened(data, project or projects.DEFAULT) as first:
        if damage := maintenance.damage(first.db):
            raise UserError(f"The store in {data} is damaged; restore a backup.\n" + "\n".join(damage[:20]))
        names = [first.name] if project else projects.names(first.db)
        lines = [_rebuilt(projects.open_project(first.db, name), progress) for name in names]
    click.echo("\n".join(lines))


def _rebuilt(space: Workspace, progress: Progress) -> str:
    def show(share: float) -> None:
        progress.stage = f"Rebuilding '{space.name}': {share:.0%}"

    show(0)
    mended = maintenance.rebuild_project(space, show)
    return f"{space.name}: {'mended ' + ', '.join(mended) if mended else 'ok'}"
