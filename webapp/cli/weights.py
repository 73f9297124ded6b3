"""`duck weights`: prints, resets or refits a project's prefix weights."""

import json
from pathlib import Path

import click

from duckseg.formats.spreadsheet import csv_bytes
from webapp.cli.progress import Progress
from webapp.cli.store import opened, store_options
from webapp.corpus.learned import weight_history, weights
from webapp.corpus.scoring import refits


@click.command()
@click.option(
    "--reset",
    type=click.Choice(["0.5", "shipped"]),
    help="First start afresh from these values."
    " In a project started from a model file, shipped means its own.",
)
@click.option("--refit", is_flag=True, help="First refit them on the project's gold.")
@click.option("--format", type=click.Choice(["json", "csv"]), default="json", show_default=True)
@store_options
def command(reset: str | None, refit: bool, format: str, data: Path, project: str) -> None:
    """Print a project's prefix weights, by level."""
    with opened(data, project, may_be_empty=True) as space:
        if reset:
            weights.reset_and_rescore(space, "untrained" if reset == "0.5" else reset)
        if refit:
            with Progress("Refitting"):
                message = refits.refit_weights(space.reopened())
            click.echo(message, err=True)
        space = space.reopened()
    if format == "csv":
        click.echo(csv_bytes(weight_history.COLUMNS, weight_history.table(space)), nl=False)
    else:
        click.echo(json.dumps(weight_history.current(space), ensure_ascii=False, indent=2))
