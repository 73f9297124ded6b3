"""Search over all the raw text, through waitress. `python -m tests.bench.search [DATA_FOLDER]`"""

import re
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

import numpy as np

from tests.bench.common import DATA, milliseconds, print_table, run_command
from tests.support.server import Server
from webapp.corpus.storage.database import FILE_NAME, Store

PAGES = {
    "Common stem": "?stem=של",
    "Common stem, by the words after": "?stem=בית&order=after",
    "Rare stem": "?stem=חציל",
    "Prefix": "?prefix=ה",
    "Prefix, by the words before, far in": "?prefix=ה&order=before&offset=200000",
    "Every machine cut, by doubt": "?status=machine&order=doubt",
    "Every machine cut, by the words after": "?status=machine&order=after",
    "List of forms": "/frequencies?of=forms",
    "List of stems": "/frequencies?of=stems",
    "List of prefixes": "/frequencies?of=prefixes",
}


def measure(folder, path):
    """Milliseconds for the first search of a new server, later, and after a bulk decision; peak megabytes."""
    listing, page = "/projects/default/", f"/projects/default/search{quote(path, safe='/?=&')}"
    with Server(folder) as server:
        client, process = server.client(), Path(f"/proc/{server.process.pid}")

        def busy():
            return sum(int(each.read_text().split()[0]) for each in process.glob("task/*/schedstat")) / 1e6

        def time(url):
            """By the clock, and on the processor: the two differ when the machine is busy."""
            before = busy()
            return milliseconds(lambda: client.get(url)), busy() - before

        time(listing)  # The page that a browser opens on.
        first = time(page)
        later, baseline = (np.median([time(url) for _ in range(7)], 0) for url in (page, listing))
        hits = client.get("search?status=machine&order=doubt")["items"]
        choices = [{name: hit[name] for name in ("document", "span", "pieces")} for hit in hits]
        action = client.post("decisions", {"choices": choices, "how": "bulk"})["id"]
        decided = time(page)
        client.request("DELETE", f"decisions/{action}")
        peak = re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())
    times = [f"{clock:.0f} ({processor:.0f})" for clock, processor in (first, later, decided)]
    return [*times, f"{later[1] / baseline[1]:.1f}", int(peak[1]) // 1024]


def main(folder):
    if not (folder / FILE_NAME).exists():
        run_command("import", "--data", folder, DATA / "raw")
    header = ["Page", "First, ms (CPU)", "Later", "After a decision", "Later ÷ Documents page", "Peak MB"]
    print_table(header, [[name, *measure(folder, path)] for name, path in PAGES.items()])
    db = Store(folder).db
    tokens = db.value("SELECT sum(tokens) FROM token_tables")
    sizes = [db.value("SELECT sum(pgsize) FROM dbstat WHERE name LIKE ?", name) for name in ("search%", "%")]
    print_table(["Tokens", "Index, bytes a token", "Store"], [[tokens, *(round(n / tokens) for n in sizes)]])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
