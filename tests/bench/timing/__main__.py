"""Every page, API call and command in one table, on the sample and on all the raw text.

    python -m tests.bench.timing [--sample] [--train]

It fails if a route or a command was left out. `--sample` takes that column alone. `--train` adds
`duck train`, which is slow.
"""

import argparse
import tempfile
from pathlib import Path

from duckseg.languages import HEBREW
from tests.bench.common import DATA, print_table, run_command
from tests.bench.timing import alone, commands, team
from tests.bench.timing.column import Column


def main(corpora, with_training):
    run_command("segment", HEBREW / "sample")  # Fills the cache.
    with tempfile.TemporaryDirectory() as scratch:
        columns = [Column(texts, Path(scratch, name)) for name, texts in corpora.items()]
        # Commands go first: a child's peak memory is never reported below its parent's.
        for column in columns:
            commands.measure(column)
        if with_training:
            commands.train(columns[-1])
        for column in columns:
            alone.measure(column)
            team.measure(column)
            commands.measure_accounts(column)
        print_table(
            ["", *corpora],
            [[row, *(each.cells.get(row, "") for each in columns)] for row in columns[-1].cells],
        )
        if missing := set().union(*(each.untimed() for each in columns)) - {"duck train", "duck encoder"}:
            raise SystemExit(f"Not timed: {', '.join(sorted(missing))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", action="store_true")
    parser.add_argument("--train", action="store_true")
    options = parser.parse_args()
    main(
        {"Sample": HEBREW / "sample"} | ({} if options.sample else {"All of raw": DATA / "raw"}),
        options.train,
    )
