"""`duck import`: adds files to a project."""

from pathlib import Path

import click
from filelock import FileLock, Timeout

from duckseg.errors import UserError
from duckseg.formats.reading import read_paths
from duckseg.methods.thorough import installation
from duckseg.model import Model
from webapp.cli.batch import PATH, is_typed, model_option, variety_option
from webapp.cli.progress import Progress
from webapp.cli.store import opened, store_options
from webapp.corpus.library.importing import Report, import_items, with_variety
from webapp.corpus.library.updating import Versions
from webapp.corpus.review.rereading import job as rereading
from webapp.corpus.review.rereading import status
from webapp.corpus.scoring import refits
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.worker.process import LOCK_NAME


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH)
@click.option(
    "--gold", is_flag=True, help="Take the cuts in CoNLL-U, TSV, JSONL, TEI, OSIS or vertical files as gold."
)
@click.option(
    "--update",
    is_flag=True,
    help="Take a file as the new version of the document with its id, and keep the work.",
)
@model_option("Start a new project from this model file.")
@variety_option
@store_options
def command(
    paths: tuple[Path, ...],
    gold: bool,
    update: bool,
    model: Model | None,
    variety: str | None,
    data: Path,
    project: str,
) -> None:
    """Add files or folders to a project. A folder's subfolders are categories."""
    report = Report()
    with (
        Progress("Importing", is_typed(paths)) as progress,
        opened(data, project, create=True, model=model) as space,
    ):
        items = with_variety(read_paths(paths, gold), variety or "")
        for _ in import_items(space, items, report, versions=Versions(update)):
            progress.stage = f"Importing: {len(report.documents):,} documents so far"
        if space.settings.method == "self-trained":
            progress.stage = "Training on the text"
            refits.self_train(space)
    for kind, messages in (("Note", report.notes), ("Error", report.errors)):
        for message in messages:
            click.echo(f"{kind}: {message}", err=True)
    updated, replaced, attached = map(len, (report.updated, report.replaced, report.attached))
    count = len(report.documents) - updated - replaced - attached
    if count or not (updated or replaced or attached or report.unchanged):
        click.echo(f"Imported {count:,} document{'s' * (count != 1)} into '{space.name}'.")
    if updated:
        click.echo(f"Applied gold to {updated:,} document{'s' * (updated != 1)} already in '{space.name}'.")
    if attached:
        click.echo(f"Gave {attached:,} document{'s' * (attached != 1)} in '{space.name}' a second opinion.")
    if replaced:
        click.echo(f"Gave {replaced:,} document{'s' * (replaced != 1)} in '{space.name}' a new version.")
    if report.unchanged:
        click.echo(f"Already in '{space.name}', and unchanged: {report.unchanged:,}.")
    if report.held_back:
        click.echo("To take changed files as new versions, add --update.", err=True)
    if space.settings.method == "thorough":
        _reread(space)
    if report.errors:
        raise SystemExit(1)


def _reread(space: Workspace) -> None:
    """It comes after the report, since it may be cut short. A server's worker takes up what is left."""
    try:
        installation.require()
        with FileLock(space.db.store.folder / LOCK_NAME, blocking=False):
            pass
        with Progress("Finding the doubtful words") as progress, space.db.store.faults():
            for _ in rereading.run(space):
                progress.rereading(*status.of(space)[:2])
    except Timeout:
        click.echo("Note: The server rereads the doubtful words in the background.", err=True)
    except UserError as error:
        click.echo(f"Note: {error} Meanwhile the project goes on as best.", err=True)
