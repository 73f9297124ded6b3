"""`duck segment`: files in, segmented text out, with no store."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from duckseg.candidates.segmented import Segmented
from duckseg.candidates.word_types import type_table
from duckseg.context.levels import Levels
from duckseg.formats.spreadsheet import tab_separated
from duckseg.formats.writing import FORMATS, write
from duckseg.model import Model
from duckseg.pipeline import segment
from webapp.cli import batch
from webapp.cli.progress import Progress


@click.command("segment")
@click.argument("paths", type=batch.PATH, nargs=-1, required=True)
@click.option(
    "--format",
    type=click.Choice([*FORMATS, "types"]),
    default="text",
    show_default=True,
    help="'types' is a table of each document's ambiguous word types with their probabilities.",
)
@batch.scoring_options
def command(
    paths: tuple[Path, ...],
    format: str,
    model: Model | None,
    method: str | None,
    levels: Levels | None,
    variety: str | None,
    context: tuple[Path, ...],
    unknown_words: bool,
) -> None:
    """Segment files to standard output, with no store.

    A folder is a corpus, and its subfolders are categories. - is standard input.
    """
    reader = batch.Reader()
    with Progress("Reading", batch.is_typed(paths)) as progress:
        documents, more = reader.read(paths), reader.read(context)
        progress.stage = f"Segmenting {sum(len(each.text) for each in documents):,} characters"
        results = segment(
            documents,
            method,
            levels,
            more,
            unknown_words=unknown_words,
            model=model,
            variety=variety,
            on_progress=progress.rereading,
        )
        counted = progress.counted("Writing", results, len(documents))
        progress.write(_types(counted) if format == "types" else write(format, counted))
    reader.exit_if_failed()


def _types(results: Iterable[Segmented]) -> Iterator[str]:
    yield tab_separated([("document", "type", "occurrences", "segmentation", "probability")])
    for segmented in results:
        yield tab_separated(
            (segmented.document.id, form, count, "|".join(pieces), f"{probability:.4f}")
            for form, count, pieces, probability in type_table(segmented)
        )
