"""duck export"""

import sys
from pathlib import Path

import click

from duckseg.formats.writing import FORMATS, LeftOut
from webapp.cli.progress import Progress
from webapp.cli.store import opened, store_options
from webapp.corpus.library import changes, sheets
from webapp.corpus.library.exporting import export, filtered
from webapp.corpus.text import documents


@click.command()
@click.option(
    "--format",
    type=click.Choice([*FORMATS, "xlsx", "changes"]),
    default="conllu",
    show_default=True,
    help="`changes` lists, as CSV, where an export differs from the files that brought cuts.",
)
@click.option("--gold-only", is_flag=True, help="Write no machine guess: only sentences that are complete.")
@click.option(
    "--machine-cuts", is_flag=True, help="Write the model's cuts in place of those that files brought."
)
@click.option("--category", help="Write this category alone.")
@store_options
def command(
    format: str, gold_only: bool, machine_cuts: bool, category: str | None, data: Path, project: str
) -> None:
    """Write a project to standard output, each token marked as gold, settled, file or machine."""
    if format == "xlsx" and sys.stdout.isatty():
        raise click.UsageError("A spreadsheet cannot be shown here. Add: > NAME.xlsx")
    left_out = LeftOut()
    with Progress("Exporting") as progress, opened(data, project) as space, space.db.snapshot():
        headers = filtered(space, category) or documents.live(space)
        if format == "xlsx":
            sys.stdout.buffer.write(sheets.export(space, gold_only, headers, left_out, machine_cuts))
        elif format == "changes":
            sys.stdout.buffer.write(changes.as_csv(space, headers))
        else:
            counted = progress.counted("Exporting", headers, len(headers))
            progress.write(export(space, format, gold_only, counted, left_out, machine_cuts))
    if gold_only and format not in ("jsonl", "changes"):
        click.echo(f"Left out {left_out.sentences:,} sentences that are not complete.", err=True)
