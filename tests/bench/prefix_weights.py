"""How DUCK's prefix weights learn from 0.5. `python -m tests.bench.prefix_weights`"""

import tempfile
from dataclasses import replace
from pathlib import Path

from tests.bench.common import DATA, print_table
from tests.support.simulation import weight_curve
from webapp.corpus.learned import weights
from webapp.corpus.library import projects
from webapp.corpus.storage.database import Store


def main(db):
    space = projects.create(db, "weights")
    space = projects.configure(space, replace(space.settings, method="duck"))
    weights.reset(space, "untrained")
    stops = (10, 30, 100, 300, 1000, 3000)
    curve = weight_curve(space, DATA / "gold/wiki-dev.conllu", DATA / "gold/knesset-dev.conllu", stops)
    print_table(
        ["Decisions on wiki-dev", *curve],
        [["Right of knesset-dev's ambiguous", *(f"{each:.1f}" for each in curve.values())]],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Store(Path(folder)).db)
