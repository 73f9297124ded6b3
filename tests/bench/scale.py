"""The store from 1M to 10M tokens, and under 20 clients. `python -m tests.bench.scale`"""

import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.bench.common import DATA, median_and_p95, milliseconds, print_table, review_times, run_command
from tests.support.server import Server
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.library.projects import open_project
from webapp.corpus.storage.database import Store

RAW = DATA / "raw"
CLIENTS, SECONDS, RATE = 20, 10, 5


def write_corpus(folder, share):
    """That share of each category's raw files. Past the whole, they repeat under new first lines."""
    for category in sorted(RAW.iterdir()):
        files = sorted(category.iterdir())
        (folder / category.name).mkdir(parents=True)
        for number in range(round(len(files) * share)):
            path = files[int(number / min(share, 1)) % len(files)]
            (folder / category.name / f"{number}.txt").write_text(
                f"מסמך {number}\n{path.read_text('utf-8')}", "utf-8"
            )
    return folder


def measure(texts, data):
    importing, memory, *_ = run_command("import", texts, "--data", data)
    tokens = DocumentList(open_project(Store(data).db)).totals()[1].tokens
    disk = sum(path.stat().st_size for path in data.glob("duck.sqlite*"))
    exporting = run_command("export", "--format", "tsv", "--data", data).seconds
    with Server(data) as server:
        client = server.client()
        times, _ = review_times(client, 300)
        article = (DATA / "files/niqqud_wiki_cigar.txt").read_text("utf-8")
        adding = milliseconds(lambda: client.get(f"queue?limit=1&document={client.add(article)}")["items"][0])
    median, p95 = median_and_p95(times)
    return {
        "Tokens, millions": tokens / 1e6,
        "Import, s": importing,
        "Import, µs a token": importing / tokens * 1e6,
        "Import, peak MB": memory,
        "On disk, bytes a token": disk / tokens,
        "Export as TSV, µs a token": exporting / tokens * 1e6,
        "Save a choice and get the next, median ms": median,
        "The same, 95th percentile": p95,
        "Add a document until it is reviewable, ms": adding,
    }


def under_load(data, texts):
    """Each client reviews a document of its own while a large upload is being imported."""
    with Server(data) as server:
        client = server.client()
        listed = client.get("documents?limit=1000")["items"]
        own = [each["id"] for each in listed if each["tokens"] > 5000][:CLIENTS]
        upload = [f"-Ffile=@{path}" for path in sorted(texts.glob("knesset*/*"))]
        url = f"{server.url}/api/projects/default/documents"
        job = json.loads(
            subprocess.run(["curl", "-s", *upload, url], capture_output=True, check=True).stdout
        )["job"]

        def review(number):
            time.sleep(number / CLIENTS / RATE)
            return review_times(server.client(), SECONDS * RATE, 1 / RATE, f"&document={own[number]}")

        with ThreadPoolExecutor(CLIENTS) as pool:
            results = list(pool.map(review, range(CLIENTS)))
        still_importing = client.get(job)["state"] == "running"
        assert client.wait_for(job)["state"] == "done"
        for document, (_, made) in zip(own, results, strict=True):
            gold = client.gold(document)
            assert all(gold[tuple(span)] == body["pieces"] for body in made for span in body["spans"])
    times = [each for times, _ in results for each in times]
    median, p95 = median_and_p95(times)
    print_table(
        ["Decisions, none failed or lost", "Median ms", "95th percentile ms", "The import ran throughout"],
        [[len(times), f"{median:.1f}", f"{p95:.1f}", still_importing]],
    )


def main(folder):
    run_command("segment", DATA / "files/iso-8859-8.txt")  # Fills the language cache.
    segmenting = run_command("segment", "--format", "tsv", RAW).seconds
    small = measure(write_corpus(folder / "small", 0.25), folder / "small-data")
    whole = measure(RAW, folder / "whole-data")
    large = measure(write_corpus(folder / "large", 2.5), folder / "large-data")
    rows = [
        [name, *(f"{each[name]:.1f}" for each in (small, whole, large)), f"{large[name] / small[name]:.2f}"]
        for name in small
    ]
    print_table(["", "Small", "All of raw", "Large", "Large ÷ small"], rows)
    ratio = whole["Import, s"] / segmenting
    print(f"Import of all of raw ÷ `duck segment` on it ({segmenting:.1f} s): {ratio:.2f}\n")
    under_load(folder / "whole-data", folder / "large")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
