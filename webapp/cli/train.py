"""`duck train`: builds a model from the IAHLT gold."""

import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click

from duckseg.context.corpus import Corpus
from duckseg.errors import UserError
from duckseg.model import SHIPPED, shipped_model
from duckseg.text.document import Document
from duckseg.training.duck import train_duck
from duckseg.training.hmm import train_hmm
from duckseg.training.ranker.labels import Gold
from webapp.cli import batch
from webapp.cli.progress import Progress


@click.command("train")
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["duck", "best"]), help="Rebuild one; duck includes the HMM.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="The model file to write. Without it, the shipped model is replaced.",
)
def command(data: Path, only: str | None, out: Path | None) -> None:
    """Build a model from DATA/gold and DATA/raw. Training best needs PyTorch.

    To refit one project's weights on its own gold, see `duck weights`.
    """
    if only != "duck" and not find_spec("torch"):
        raise UserError(
            "Training best needs PyTorch, which is the extra duckseg[train]. In DUCK's source folder, run:\n"
            f'  {sys.executable} -m pip install ".[train]"\n'
            "`duck train --only duck` works without it."
        )
    paths = sorted(data.glob("gold/*-train.tsv"))
    if not paths:
        raise UserError(f"{data} has no gold/*-train.tsv files.")
    dev_paths = [path.with_name(path.name.replace("-train.tsv", "-dev.conllu")) for path in paths]
    if only != "duck" and (missing := [path for path in (*dev_paths, data / "raw") if not path.exists()]):
        raise UserError(f"{missing[0]} is missing, and best cannot be trained without it.")
    if out and not out.absolute().parent.is_dir():
        raise UserError(f"{out} cannot be written: there is no folder {out.parent}.")
    with Progress("Reading the gold") as progress:
        model, report = shipped_model(), partial(setattr, progress, "stage")
        if only != "best":
            gold = _read(*paths, gold=True)
            model = model.with_files({**train_duck(gold, report).files(), **train_hmm(gold).files()})
        if only != "duck":
            # Imports PyTorch, which nothing else needs.
            from duckseg.training.ranker.pipeline import TrainingConfig, train

            pairs = zip(paths, dev_paths, strict=True)
            treebanks = Gold.of([(_read(path, gold=True), _read(dev, gold=True)) for path, dev in pairs])
            raw = Corpus(_read(data / "raw"))
            model = model.with_files(train(treebanks, raw, model.duck, TrainingConfig(), report))
    model.save(out or SHIPPED)


def _read(*paths: Path, gold: bool = False) -> list[Document]:
    reader = batch.Reader()
    documents = reader.read(paths, gold)
    reader.exit_if_failed()
    return documents
