"""`duck train` from end to end, on the first lines of the real data."""

import pytest

from duckseg.training import sources

pytest.importorskip("torch")


def copy_head(source, target, characters):
    """Whole lines, and in CoNLL-U whole sentences."""
    end = "\n\n" if source.suffix == ".conllu" else "\n"
    target.parent.mkdir(parents=True, exist_ok=True)
    text = source.read_text("utf-8")
    target.write_text(text[: text.find(end, characters) + len(end)] if text[characters:] else text, "utf-8")


def cut_data(data, folder, characters=3000):
    paths = {path for each in sources.sources_in(data).values() for path in each.paths}
    for path in [*(data / each for each in paths), *(data / "lexicons").iterdir()]:
        file = min(path.rglob("*.txt")) if path.is_dir() else path
        copy_head(file, folder / file.relative_to(data), characters * (4 if path.suffix == ".conllu" else 1))


def cut_labels(folder, characters=3000):
    for path in sources.LABELS.iterdir():
        copy_head(path, folder / path.name, characters)
    return folder
