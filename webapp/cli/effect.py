"""`duck effect`: the figures of the Effect screen, for a project or for gold files."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click
import msgspec

from duckseg.errors import UserError
from duckseg.evaluation.effect import report
from duckseg.evaluation.effect.accuracy import COMPARISONS, KINDS_OF_TOKEN, Accuracy, Curve, accuracy_on
from duckseg.evaluation.effect.recurrence import PAPER
from duckseg.evaluation.effect.report import CREDIT, KINDS_OF_LABEL, OLDER, OLDER_CREDIT, Counts, Figures
from duckseg.evaluation.effect.shares import Share
from duckseg.text.document import Document
from webapp.cli import batch
from webapp.cli.progress import Progress
from webapp.cli.store import opened, store_options
from webapp.corpus import effect

_MOST_EXCEPTIONS = 20
_TREEBANKS = ("knesset", "wiki")
_OLDER_FILES = {"bible": ("bible-dev", "bible-test"), "mishnaic": ("mishnaic-train", "mishnaic-test")}
"""Both are counted, and accuracy is measured on the first."""
_SOURCES = {"files": "the given files", "project": "this project", "iahlt": "the IAHLT treebanks, as shipped"}


@click.command("effect")
@click.argument("gold", type=batch.PATH, nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON, with every exception.")
@click.option(
    "--rebuild-shipped",
    "treebanks",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Rewrite the shipped figures from the IAHLT files in this folder, and older/gold beside it.",
)
@store_options
def command(gold: tuple[Path, ...], as_json: bool, treebanks: Path | None, data: Path, project: str) -> None:
    """Count how often a word has one segmentation per document, and measure accuracy by level.

    With GOLD (CoNLL-U, TSV, JSONL, TEI, OSIS or vertical files) it needs no store. Without, it reads the
    project, and falls back on the shipped IAHLT figures where the project has too little gold.
    """
    reader = batch.Reader()
    if treebanks:
        with Progress("Counting"):
            _rebuild(reader, treebanks)
        click.echo(f"Wrote {report.SHIPPED}.", err=True)
        return
    with Progress("Counting"):
        if gold:
            documents = reader.read(gold, gold=True)
            if not documents:
                reader.exit_if_failed()
            counts, accuracy = report.count_files(documents), accuracy_on(documents)
            sources = {"counts": "files", "accuracy": "files"}
        else:
            with opened(data, project, may_be_empty=True) as space:
                counts, shipped_counts = effect.counts_or_shipped(space)
                accuracy, shipped_accuracy = effect.accuracy_or_shipped(space)
            sources = {
                "counts": "iahlt" if shipped_counts else "project",
                "accuracy": "iahlt" if shipped_accuracy else "project",
            }
    credit = CREDIT if "iahlt" in sources.values() else None
    if as_json:
        figures = {"sources": sources, "credit": credit, "paper": PAPER, **vars(counts), "accuracy": accuracy}
        if credit:
            figures |= {"older": report.shipped().older, "older_credit": OLDER_CREDIT}
        click.echo(msgspec.json.format(msgspec.json.encode(figures, enc_hook=str)).decode())
    else:
        lines = [*_recurrence(counts, sources["counts"]), *_accuracy(accuracy, sources["accuracy"])]
        click.echo("\n".join([*lines, "", credit, *_older()] if credit else lines))
    reader.exit_if_failed()


def _rebuild(reader: batch.Reader, folder: Path) -> None:
    dev, test = (
        {name: reader.read([folder / f"{name}-{part}.conllu"], gold=True) for name in _TREEBANKS}
        for part in ("dev", "test")
    )
    older_folder = folder.resolve().parent / "older/gold"
    older = {
        name: [reader.read([older_folder / f"{file}.tsv"], gold=True) for file in files]
        for name, files in _OLDER_FILES.items()
    }
    reader.exit_if_failed()
    figures = report.to_ship(
        {name: dev[name] + test[name] for name in _TREEBANKS},
        _measured(list(chain(*dev.values())), folder),
        {
            name: Figures(report.count_files(scored + rest), _measured(scored, older_folder))
            for name, (scored, rest) in older.items()
        },
    )
    try:
        report.SHIPPED.write_bytes(figures)
    except OSError as error:
        raise UserError(f"Cannot write to {report.SHIPPED}: {error.strerror}.") from None


def _measured(documents: list[Document], folder: Path) -> Accuracy:
    if accuracy := accuracy_on(documents):
        return accuracy
    raise UserError(f"{folder}: no document in the dev files is fully labelled.")


def _older() -> Iterator[str]:
    for name, figures in report.shipped().older.items():
        rates = figures.counts.recurrence["independent"].types["all"]
        yield f"\n{OLDER[name]}, as shipped"
        yield _line("Types with two segmentations", rates.observed)
        yield _line("  shuffled among documents", rates.shuffled)
        yield from _gains(figures.accuracy.tokens["ambiguous"])
    yield f"\n{OLDER_CREDIT}"


def _recurrence(counts: Counts, source: str) -> Iterator[str]:
    yield f"Types that recur in a document and have two segmentations there, in {_SOURCES[source]}"
    yield "Gold tokens: " + ", ".join(f"{number:,} {how}" for how, number in counts.labels.items())
    yield "Group and bulk choices are left out. Intervals are 95%.\n"
    yield _line("The paper, on Haaretz", PAPER)
    if not counts.recurrence:
        yield "\nNo word type is labelled twice in any one document."
    for kind, recurrence in counts.recurrence.items():
        yield f"\n{KINDS_OF_LABEL[kind]}"
        yield f"  Hebrew tokens: {recurrence.tokens:,}; documents: {recurrence.documents:,}"
        for name, rates in counts.rows(kind).items():
            yield _line(name, rates.observed)
            yield _line("  shuffled among documents", rates.shuffled)
        if splits := counts.exceptions.get(kind):
            yield f"\n  Exceptions ({min(len(splits), _MOST_EXCEPTIONS)} of {len(splits):,}); many are slips"
            for split in splits[:_MOST_EXCEPTIONS]:
                readings = ", ".join(f"{len(each)} as {'|'.join(each[0].pieces)}" for each in split.readings)
                yield f"    {split.title}: {readings}"


def _accuracy(accuracy: Accuracy | None, source: str) -> Iterator[str]:
    if accuracy is None:
        yield "\nAccuracy by level needs a document whose ambiguous tokens all have gold."
        return
    yield f"\nAccuracy of method duck as levels are added, in {_SOURCES[source]}"
    yield f"Fully labelled documents: {accuracy.documents:,}"
    for kind, curve in accuracy.tokens.items():
        yield f"\n{KINDS_OF_TOKEN[kind]}"
        yield from (_line(level, share) for level, share in curve.right.items())
        yield from _gains(curve)


def _gains(curve: Curve) -> Iterator[str]:
    for name, gain in curve.document.items():
        yield (
            f"  The document, {COMPARISONS[name].lower()}: {gain.points:+.1f} points, "
            f"{gain.fixed:,} fixed and {gain.broken:,} broken: {gain.verdict}"
        )


def _line(name: str, share: Share) -> str:
    return f"  {name:<33}{share.percent:>6}  {f'({share.interval})':<15}{share.count:,} of {share.total:,}"
