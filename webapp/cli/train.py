"""`duck train`: rebuilds the shipped models from the IAHLT gold."""

from functools import partial
from pathlib import Path

import click

from duckseg.context.corpus import Corpus
from duckseg.errors import UserError
from duckseg.languages import HEBREW
from duckseg.methods.hmm.counts import train_hmm
from duckseg.text.document import Document
from duckseg.training.duck import train_duck
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.recipe import Recipe, train
from webapp.cli import batch
from webapp.cli.progress import Progress


@click.command("train")
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["duck", "best"]), help="Rebuild one; duck includes the HMM.")
def command(data: Path, only: str | None) -> None:
    """Rebuild the shipped models in place, from DATA/gold and DATA/raw. It takes about ten minutes.

    To refit one project's weights on its own gold, see `duck weights`.
    """
    paths = sorted(data.glob("gold/*-train.tsv"))
    if not paths:
        raise UserError(f"{data} has no gold/*-train.tsv files.")
    dev_paths = [path.with_name(path.name.replace("-train.tsv", "-dev.conllu")) for path in paths]
    if only != "duck" and (missing := [path for path in (*dev_paths, data / "raw") if not path.exists()]):
        raise UserError(f"{missing[0]} is missing, and best cannot be trained without it.")
    with Progress("Reading the gold") as progress:
        if only != "best":
            gold = _read(*paths, gold=True)
            for name in train_duck(gold):
                progress.stage = f"Fitted DUCK for {name}"
            train_hmm(gold)
        if only != "duck":
            pairs = zip(paths, dev_paths, strict=True)
            treebanks = Gold.of([(_read(path, gold=True), _read(dev, gold=True)) for path, dev in pairs])
            raw = Corpus(_read(data / "raw"))
            train(treebanks, raw, HEBREW, Recipe(), partial(setattr, progress, "stage"))


def _read(*paths: Path, gold: bool = False) -> list[Document]:
    reader = batch.Reader()
    documents = reader.read(paths, gold)
    reader.exit_if_failed()
    return documents
