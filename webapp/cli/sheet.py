"""`duck sheet`: the changed rows of an edited export become decisions."""

from dataclasses import replace
from pathlib import Path

import click
from click.core import ParameterSource

from duckseg.errors import UserError
from duckseg.formats.common.source import Source
from webapp.cli.progress import Progress
from webapp.cli.store import opened, store_options
from webapp.corpus.library import sheet_decisions, sheets
from webapp.corpus.library.sheet_decisions import Line, Preview
from webapp.corpus.review import undo as undoing
from webapp.corpus.storage.log import NO_REQUEST
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team import people, roles


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--apply", is_flag=True, help="Make the decisions. Without it, they are only listed.")
@click.option("--undo", type=int, metavar="ACTION", help="Take back what an earlier --apply did.")
@click.option("--user", help="Whose decisions they are. Needed once there are accounts.")
@store_options
def command(
    file: Path | None, apply: bool, undo: int | None, user: str | None, data: Path, project: str
) -> None:
    """Preview or apply the changed rows of an .xlsx or TSV export, or of a search's download."""
    if (file is None) == (undo is None):
        raise click.UsageError("Give either a FILE or --undo.")
    with opened(data, project) as space:
        space = _as_user(space, user)
        if file is None:
            undoing.undo(space, undo or 0)
            click.echo(f"Undid action {undo}.")
            return
        changes = sheets.Changes(str(file))
        with Progress("Reading the sheet"), file.open("rb") as content:
            for _ in sheets.read(space, Source(file.name, file.name, content).data(), changes):
                pass
        preview = sheet_decisions.preview(space, changes)
        _print(changes, preview)
        if preview.decisions and apply:
            action = sheet_decisions.apply(space, preview, NO_REQUEST)
            click.echo(f"Applied. To take it back: duck sheet --undo {action}{_given_options()}")
        elif preview.decisions:
            click.echo("Nothing was changed. To make these decisions, add --apply.")
    if preview.conflicts or preview.skipped:
        raise SystemExit(1)


def _given_options() -> str:
    """Without them, the undo would look in another project."""
    context = click.get_current_context()
    return "".join(
        f' --{name} "{context.params[name]}"'
        for name in ("project", "user", "data")
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    )


def _as_user(space: Workspace, name: str | None) -> Workspace:
    if name is None:
        if people.have_accounts(space.db):
            raise UserError("Say whose decisions these are with --user NAME.")
        return space
    account = people.find(space.db, name)
    if roles.role_in(space.db, space.name, account.id) is None:
        raise UserError(f"{account.name} has no role in the project '{space.name}'.")
    return replace(space, person=account.id)


def _print(changes: sheets.Changes, preview: Preview) -> None:
    def change(line: Line) -> str:
        return f"Row {line.row}: {'|'.join(line.exported)} -> {'|'.join(line.pieces)}"

    for line in preview.decisions:
        click.echo(change(line) + (f" (opens a dispute with {line.remark})" if line.remark else ""))
    for line in preview.conflicts:
        click.echo(f"{change(line)} is left out, as it was decided meanwhile. {line.remark}")
    for row, token, reason in preview.skipped:
        click.echo(f"Row {row}: {token} is left out. {reason}")
    for note in changes.notes:
        click.echo(f"Note: {note}")
    click.echo(
        f"Rows: {changes.rows:,}. Decisions: {len(preview.decisions):,}. Gold already: {preview.agreed:,}."
        f" Left out: {len(preview.conflicts) + len(preview.skipped):,}."
    )
