"""`duck train`: builds a model from gold and raw text."""

import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click

from duckseg.errors import UserError
from duckseg.methods.thorough import installation
from duckseg.model import SHIPPED, Model, shipped_model
from duckseg.text.document import VARIETIES, Document
from duckseg.training.duck import train_duck
from duckseg.training.hmm import train_hmm
from duckseg.training.sources import Sources, sources_in
from webapp.cli import batch
from webapp.cli.progress import Progress


@click.command("train")
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--only", type=click.Choice(["duck", "best", "thorough"]), help="Rebuild one; duck includes the HMM."
)
@click.option("--variety", type=click.Choice(VARIETIES), help="Of best, rebuild this variety's ranker alone.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="The model file to write. Without it, the shipped model is replaced.",
)
def command(data: Path, only: str | None, variety: str | None, out: Path | None) -> None:
    """Build a model from DATA/gold and DATA/raw, and DATA/older if it is there.

    Training best needs PyTorch, and thorough the encoder too. To refit one project's weights on its own gold,
    see `duck weights`.
    """
    only = only or (variety and "best")
    sources = _checked_sources(data, only, variety)
    if out and not out.absolute().parent.is_dir():
        raise UserError(f"{out} cannot be written: there is no folder {out.parent}.")
    with Progress("Reading the gold") as progress:
        model, report = shipped_model(), partial(setattr, progress, "stage")
        if only in (None, "duck"):
            gold = _read(*(data / train for train, _ in sources["modern"].treebanks), gold=True)
            model = model.with_files({**train_duck(gold, report).files(), **train_hmm(gold).files()})
        if only != "duck":
            model = _with_networks(model, data, sources, only, report)
    model.save(out or SHIPPED)


def _checked_sources(data: Path, only: str | None, variety: str | None) -> dict[str, Sources]:
    if only != "duck" and not find_spec("torch"):
        raise UserError(
            "Training best needs PyTorch, which is the extra duckseg[train]. In DUCK's source folder, run:\n"
            f'  {sys.executable} -m pip install ".[train]"\n'
            "`duck train --only duck` works without it."
        )
    if variety and only != "best":
        raise UserError(f"--variety goes with best, and not with {only}.")
    if only == "thorough":
        installation.require()
    sources = sources_in(data)
    if not sources["modern"].treebanks:
        raise UserError(f"{data} has no gold/*-train.tsv files.")
    if variety and variety not in sources:
        raise UserError(f"{data / 'older'} is missing, and {variety} cannot be trained without it.")
    sources = {variety: sources[variety]} if variety else sources
    missing = [path for each in sources.values() for path in each.paths if not (data / path).exists()]
    if missing and only != "duck":
        raise UserError(f"{data / missing[0]} is missing, and best cannot be trained without it.")
    return sources


def _with_networks(
    model: Model, data: Path, sources: dict[str, Sources], only: str | None, report: Callable[[str], None]
) -> Model:
    from duckseg.training import best  # Imports PyTorch.

    def read(path: str) -> list[Document]:
        return _read(data / path, gold="gold" in path.split("/"))

    if only != "best" and installation.is_set_up():
        model = best.with_adapter(model, sources["modern"], read, report)
    if only == "thorough":
        return model
    if len(sources) == len(VARIETIES):
        model = best.with_points_and_classifier(model, data, read, report)
    for variety, own in sources.items():
        report(f"Reading the {variety} text")
        model = best.with_ranker(
            model, variety, own, best.training_data(model, variety, own, data, read), report
        )
    return model


def _read(*paths: Path, gold: bool = False) -> list[Document]:
    reader = batch.Reader()
    documents = reader.read(paths, gold)
    reader.exit_if_failed()
    return documents
