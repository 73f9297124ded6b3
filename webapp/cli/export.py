"""duck export"""

import sys
from pathlib import Path

import click

from webapp.cli.batch import progress
from webapp.cli.store import opened, store_options
from webapp.corpus.library.exporting import export
from webapp.formats.writing import FORMATS, LeftOut


@click.command()
@click.option("--format", type=click.Choice(list(FORMATS)), default="conllu", show_default=True)
@click.option("--gold-only", is_flag=True, help="Write no machine guess: only sentences that are complete.")
@store_options
def command(format: str, gold_only: bool, data: Path, project: str) -> None:
    """Write a project to standard output, each token marked as gold, settled or machine."""
    left_out = LeftOut()
    with opened(data, project) as space, progress("Exporting"):
        sys.stdout.writelines(export(space, format, gold_only, left_out=left_out))
        sys.stdout.flush()
    if gold_only and format != "jsonl":
        click.echo(f"Left out {left_out.sentences:,} sentences that are not complete.", err=True)
