"""Saving beside the released main, and how soon a lesson shows. `python -m tests.bench.responsiveness`"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.bench import released
from tests.bench.common import DATA, median_and_p95, print_table, review_times
from tests.support.server import DUCK, Server
from tests.support.varieties import all_modern
from webapp.corpus.library.projects import open_project
from webapp.corpus.storage.database import Store

ROUNDS, STEPS, OVERRULE_EVERY = 4, 100, 4
TOKENS = 100_000


def saving(folder):
    """The two servers take turns, so that a slow spell of the machine falls on both."""
    versions = {"Released": {"env": released.environment(), "cwd": folder}, "Now": {}}
    times = {name: [] for name in versions}
    for name, options in versions.items():
        command = [*DUCK, "import", DATA / "raw", "--data", folder / name]
        subprocess.run(command, capture_output=True, check=False, **options)  # It reports one duplicate.
    for _ in range(ROUNDS):
        for name, options in versions.items():
            with Server(folder / name, **options) as server:
                review_times(server.client(), 20, overrule_every=OVERRULE_EVERY)
                times[name] += review_times(server.client(), STEPS, overrule_every=OVERRULE_EVERY)[0]
    figures = {name: (*median_and_p95(each), statistics.mean(each)) for name, each in times.items()}
    rows = [[name, *(f"{value:.1f}" for value in each)] for name, each in figures.items()]
    rows.append(["Now ÷ released", *(f"{new / old:.2f}" for old, new in zip(*figures.values(), strict=True))])
    print_table(["Save and next on all of raw, ms", "Median", "95th percentile", "Mean"], rows)


def learning(folder):
    """From the free cut that teaches ד until the queue of the farthest document has words cut so."""
    words = " ".join(path.read_text("utf-8") for path in sorted((DATA / "older/raw/bavli").iterdir())).split(
        " "
    )
    all_modern(open_project(Store(folder / "aramaic").db))
    with Server(folder / "aramaic") as server:
        client = server.client()
        documents = [client.add(" ".join(words[at : at + 2000])) for at in range(0, TOKENS, 2000)]
        first = client.get(f"documents/{documents[0]}")
        spans = {
            first["text"][each["start"] : each["end"]]: [each["start"], each["end"]]
            for each in first["tokens"]
        }
        stored = lambda: client.get(f"documents?after={documents[-2]}")["items"][0]["errors"]  # noqa: E731
        seconds = []
        for word in ("דאמר", "דכתיב"):
            before = stored()
            client.post(
                "decisions", {"document": documents[0], "spans": [spans[word]], "pieces": ["ד", word[1:]]}
            )
            start = time.perf_counter()
            while stored() == before and time.perf_counter() < start + 60:
                time.sleep(0.05)
            seconds.append(f"{time.perf_counter() - start:.1f}")
        items = client.get(f"queue?limit=1000&document={documents[-1]}")["items"]
        taught = sum(any(each["pieces"][0] == "ד" for each in item["candidates"]) for item in items)
        tokens = client.get("documents?limit=1")["totals"]["tokens"]
    print_table(
        ["Tokens", "Seconds until the last document is rescored", "Groups there that offer ד"],
        [[f"{tokens:,}", ", ".join(seconds), taught]],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        learning(Path(folder))
        saving(Path(folder))
