"""`duck project`: a whole project as a file, and back."""

from pathlib import Path

import click

from duckseg.errors import UserError
from webapp.cli.files import new_file
from webapp.cli.progress import Progress
from webapp.cli.store import data_option, opened, store_options
from webapp.corpus.storage.database import Store
from webapp.corpus.transfer import archive, importing


@click.group("project")
def command() -> None:
    """Move a project to another data folder."""


@command.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--with-blind-work", is_flag=True, help="Go ahead though some documents are blind.")
@store_options
def export(file: Path, with_blind_work: bool, data: Path, project: str) -> None:
    """Write the whole project to the new file FILE: texts, log, notes, people's names and releases.

    It has no passwords, tokens or roles. Whoever gets the file can read any blind work in it.
    """
    with Progress("Exporting the project"), opened(data, project) as space, new_file(file) as output:
        archive.write(space, output, with_blind_work)
    click.echo(f"Wrote {file}")


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--project", default="", help="The new project's name. By default, the one that it had.")
@click.option("--person", multiple=True, metavar="OLD=NEW", help="Who one of its people is here. Repeatable.")
@data_option
def import_(file: Path, project: str, person: tuple[str, ...], data: Path) -> None:
    """Make a new project from FILE, which `duck project export` or Settings wrote.

    A person in it is the one who has that name here, if there is one.
    """
    if not all("=" in each for each in person):
        raise UserError("Write --person as OLD=NEW, such as you=Orna.")
    renamed = dict(each.split("=", 1) for each in person)
    with file.open("rb") as stream:
        content = stream.read(archive.MAX_BYTES + 1)
    store = Store(data)
    with Progress("Importing the project") as progress, store.faults():

        def show(share: float) -> None:
            progress.stage = f"Importing the project: {share:.0%}"

        store.db.work_in_bulk()
        _, message = importing.import_project(store.db, str(file), content, project, renamed, show)
    click.echo(message)
