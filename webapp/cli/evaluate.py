"""`duck evaluate`: scores a method against gold or wiki-links."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from duckseg.context.levels import Levels
from duckseg.evaluation.report import SURE, Report, Share
from duckseg.evaluation.scores import evaluate
from duckseg.model import Model
from webapp.cli import batch
from webapp.cli.progress import Progress


@click.command("evaluate")
@click.argument("gold", type=batch.PATH, nargs=-1, required=True)
@batch.scoring_options
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def command(
    gold: tuple[Path, ...],
    model: Model | None,
    method: str | None,
    levels: Levels | None,
    variety: str | None,
    context: tuple[Path, ...],
    unknown_words: bool,
    as_json: bool,
) -> None:
    """Score a method against gold, or the links of wikitext and MediaWiki exports.

    Gold comes as CoNLL-U, TSV, JSONL, TEI, OSIS or vertical files.
    Unknown tokens are Hebrew forms that the model's modern training files lack.
    """
    reader = batch.Reader()
    with Progress("Reading") as progress:
        documents, more = reader.read(gold, gold=True, links=True), reader.read(context)
        if not documents:
            reader.exit_if_failed()
        progress.stage = "Scoring"
        report = evaluate(
            documents,
            method,
            levels,
            more,
            unknown_words,
            model=model,
            variety=variety,
            on_progress=progress.rereading,
        )
    click.echo(json.dumps(report, indent=2) if as_json else "\n".join(_lines(report)))
    reader.exit_if_failed()


def _lines(report: Report) -> Iterator[str]:
    yield f"Method {report['method']}; levels {', '.join(report['levels'])}"
    yield f"Documents: {report['documents']:,} scored, {report['context_documents']:,} as context"
    yield "Read as: " + ", ".join(f"{count:,} {name}" for name, count in report["varieties"].items())
    for title, shares in (
        ("Tokens exactly right", report.get("tokens")),
        ("Prefixes alone", report.get("prefixes")),
        ("Prefixes by wiki-links, which are not gold", report.get("links")),
    ):
        if shares:
            yield f"\n{title}"
            yield from (_line(name, share) for name, share in shares.items())
    if "tokens" in report:
        words, calibration = report["words"], report["calibration"]
        yield "\nGold among the candidates\n" + _line("all", report["among_candidates"])
        yield f"\nWord F1 from raw text\n  {'F1':<14}{_percent(words['f1'])}  " + (
            f"{words['right']:,} right of {words['predicted']:,} predicted and {words['gold']:,} gold"
        )
        yield "\nCalibration: right, by the answer's probability"
        for band in calibration["bands"]:
            expected = f", expected {_percent(band['expected_percent']).strip()}" if band["total"] else ""
            yield _line(f"{band['low']:.2f} to {band['high']:.2f}", band) + expected
        yield f"  {f'p ≥ {SURE}':<14}{_percent(calibration['sure_coverage_percent'])}  of all tokens"
        yield f"  {'error (ECE)':<14}{_percent(calibration['error_percent'])}"
    if "warning" in report:
        yield f"\n{report['warning']}"


def _line(name: str, share: Share) -> str:
    return f"  {name:<14}{_percent(share['percent'])}  {share['right']:,} of {share['total']:,}"


def _percent(value: float | None) -> str:
    return f"{'none':>7}" if value is None else f"{value:6.2f}%"
