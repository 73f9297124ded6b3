"""`duck train` from end to end, on the first lines of the real data."""

from dataclasses import replace
from itertools import islice
from zipfile import ZipFile

from click.testing import CliRunner

import duckseg
from duckseg.context.language import frequencies
from duckseg.model import Model, shipped_model
from duckseg.text.document import VARIETIES
from duckseg.training import sources
from webapp.cli import duck

OWN_ADAPTER = Model.adapter
"""`tiny_encoder` gives every model one adapter, which would hide the tuned one."""


def copy_head(source, target):
    """Whole lines, and in CoNLL-U whole sentences."""
    end, characters = ("\n\n", 5000) if source.suffix == ".conllu" else ("\n", 1000)
    text = source.read_text("utf-8")
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text[:characters] + "".join(text[characters:].partition(end)[:2]), "utf-8")


def cut_data(data, folder):
    paths = {path for each in sources.sources_in(data).values() for path in each.paths}
    for path in [*(data / each for each in paths), *(data / "lexicons").iterdir()]:
        file = min(path.rglob("*.txt")) if path.is_dir() else path
        copy_head(file, folder / file.relative_to(data))


def shorten(monkeypatch, labels):
    """The lists that come with the package, and the fine-tuning, would take most of the time."""
    from duckseg.training.ranker import pipeline

    for path in sources.LABELS.iterdir():
        copy_head(path, labels / path.name)
    common = dict(islice(frequencies().items(), 3000))
    monkeypatch.setattr(sources, "LABELS", labels)
    monkeypatch.setattr("duckseg.training.ranker.raw_text.get_frequency_dict", lambda *_: common)
    monkeypatch.setattr("duckseg.training.varieties.frequencies", lambda: common)
    monkeypatch.setattr(pipeline, "_FINE_TUNING", replace(pipeline._FINE_TUNING, epochs=1))


def test_every_part_of_the_model_is_trained_anew(shared, tiny_encoder, tmp_path, monkeypatch):
    cut_data(shared / "data", tmp_path / "data")
    shorten(monkeypatch, tmp_path / "labels")
    start = shipped_model().with_files(tiny_encoder.files())
    monkeypatch.setattr("webapp.cli.train.shipped_model", lambda: start)
    monkeypatch.setattr(Model, "adapter", OWN_ADAPTER)
    arguments = ["train", str(tmp_path / "data"), "--out", str(tmp_path / "tiny.duck")]
    assert CliRunner().invoke(duck, arguments, catch_exceptions=False).exit_code == 0
    with ZipFile(tmp_path / "tiny.duck") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    untouched = {name for name in start.files if files[name] == start.files[name]}
    assert untouched == {"model.json", "affixes.json", "reranker.npz"}  # The last holds what projects learn.

    # Loading checks every part, and would refuse an adapter for the stand-in encoder.
    shipped_model().with_files({name: files[name] for name in files.keys() - tiny_encoder.files()}).save(
        tmp_path / "m"
    )
    for variety in VARIETIES:
        [token] = duckseg.load(tmp_path / "m", variety=variety).segment("והספר")
        assert token.pieces[0] == "ו"
