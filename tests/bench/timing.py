"""Every page, API call and command, on the sample and on all raw text. `python -m tests.bench.timing`"""

import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

from tests.bench.common import DATA, median_and_p95, milliseconds, print_table, review_times, run_command
from tests.support.chromium import chromium
from tests.support.server import Server
from webapp.corpus.library.projects import open_project
from webapp.corpus.library.shelf import Shelf
from webapp.corpus.storage import jobs
from webapp.corpus.storage.database import Store
from webapp.languages import HEBREW

PAGES = [
    "/",
    "/bin",
    "/documents/{id}",
    "/documents/{id}/sweep",
    "/documents/{id}/evidence?at=9",
    "/review",
    "/weights",
    "/settings",
    "/search?stem=בית",
    "/search?stem=מרגולינה",
    "/search?prefix=ב",
    "/search/frequencies?of=stems",
    "/effect",
    "/effect/accuracy",
    "/effect/ladder?document={id}&at=9",
    "/effect/playground",
    "/lint",
    "/rulings",
    "/audit",
    "/releases",
    "/guidelines",
]
CALLS = [
    "documents",
    "documents/{id}",
    "queue?limit=1",
    "queue?limit=10",
    "weights",
    "search?stem=בית",
    "frequencies?of=stems",
    "releases",
    "export?format=tsv&document={id}",
]
KEY_TO_PAINT = """() => new Promise(done => {
    const start = performance.now(), place = document.querySelector('#item').dataset.place;
    document.body.dispatchEvent(new KeyboardEvent('keydown', {code: 'Enter', bubbles: true}));
    requestAnimationFrame(() => setTimeout(() => done(
        document.querySelector('#item').dataset.place === place ? null : performance.now() - start)));
})"""


def settle(space):
    while jobs.under_way(space):
        time.sleep(0.2)


def first_and_usual(work):
    first, *later = (milliseconds(work) for _ in range(6))
    return f"{statistics.median(later):.1f} ({first:.0f})"


def megabytes(server):
    """Resident in the server and its worker together."""
    pid = str(server.process.pid)
    listed = subprocess.run(
        ["ps", "-o", "rss=", "-p", pid, "--ppid", pid], capture_output=True, text=True, check=True
    )
    return sum(map(int, listed.stdout.split())) / 1024


def key_to_paint(server):
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"{server.url}/projects/default/review")
        page.wait_for_selector("#candidates li")
        times = []
        for _ in range(40):
            times.append(page.evaluate(KEY_TO_PAINT))
            page.wait_for_timeout(150)
    assert None not in times
    return times


def time_writes(client, document):
    token = next(
        each for each in client.get(f"documents/{document}")["tokens"] if len(each["candidates"]) > 1
    )
    target = {"document": document, "spans": [[token["start"], token["end"]]]}
    pieces = max((each["pieces"] for each in token["candidates"]), key=len)
    for name, path, body in (
        ("POST decisions", "decisions", {**target, "pieces": pieces}),
        ("POST remarks", "remarks", {**target, "kind": "unsure"}),
        ("POST edits, exclude", "edits", {**target, "kind": "exclude"}),
        ("POST edits, split", "edits", {**target, "kind": "split", "pieces": pieces}),
    ):
        doing, undoing = [], []
        for _ in range(5):
            doing.append(milliseconds(lambda: client.post(path, body)))  # noqa: B023
            undoing.append(milliseconds(lambda: client.post("undo", {})))
        yield f"`{name}`; its undo, ms", f"{statistics.median(doing):.1f}; {statistics.median(undoing):.1f}"


def time_server(data):
    space = open_project(Store(data).db)
    longest = max(Shelf(space).page("oldest", 10**6), key=lambda listing: listing.tokens)
    yield "Tokens in the longest document, which is ID below", f"{longest.tokens:,}"
    start = time.perf_counter()
    with Server(data) as server:
        client = server.client()
        client.get("/projects/default/")
        yield "Server ready, s", f"{time.perf_counter() - start:.2f}"
        settle(space)
        median, p95 = median_and_p95(review_times(client, 200)[0])
        yield "Save a choice and get the next: median; 95th percentile, ms", f"{median:.1f}; {p95:.1f}"
        median, p95 = median_and_p95(key_to_paint(server))
        yield "Key to next group painted in Chromium: the same", f"{median:.0f}; {p95:.0f}"
        for prefix, label, paths in (("/projects/default", "Page", PAGES), ("", "API", CALLS)):
            for path in paths:
                settle(space)
                url = prefix + quote(path.format(id=longest.id), safe="/?=&")
                yield f"{label} `{path.format(id='ID')}`, ms", first_and_usual(lambda: client.get(url))  # noqa: B023
        yield "Server and worker after all that, MB", f"{megabytes(server):.0f}"
        yield from time_writes(client, longest.id)


def measure(texts, folder):
    data = folder / "data"

    def command(line, *paths):
        seconds, memory = run_command(*line.split(), *paths)
        return f"`duck {re.sub(' --data$', '', line)}`, s", f"{seconds:.2f}" + f" ({memory:.0f} MB)" * (
            seconds > 2
        )

    yield command("--help")
    yield command("segment --format tsv", texts)
    yield command("evaluate", DATA / "gold/wiki-dev.conllu", "--context", texts)
    yield command("import", texts, "--data", data)
    yield from time_server(data)
    for line in (
        "export --format tsv",
        "export --format conllu",
        "export --gold-only",
        "weights",
        "weights --refit",
        "effect",
        "user list",
        "check",
    ):
        yield command(f"{line} --data", data)
    yield command("backup", folder / "backup", "--data", data)


if __name__ == "__main__":
    run_command("segment", HEBREW / "sample")  # Fills the cache.
    columns = []
    for texts in (HEBREW / "sample", DATA / "raw"):
        with tempfile.TemporaryDirectory() as folder:
            columns.append(dict(measure(texts, Path(folder))))
    print_table(
        ["", "Sample", "All of raw"], [[name, *(each[name] for each in columns)] for name in columns[0]]
    )
