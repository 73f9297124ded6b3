"""The Quality screen with all the raw text and much gold. `python -m tests.bench.quality [DATA_FOLDER]`"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np

from duckseg.formats.reading import read_paths
from duckseg.text.document import pieces_of
from tests.bench.common import DATA, milliseconds, print_table, run_command
from tests.support.quality import findings, release, sweep
from tests.support.server import Server
from tests.support.store import import_all
from webapp.corpus.learned import gold
from webapp.corpus.library.projects import open_project
from webapp.corpus.quality import audits, rulings
from webapp.corpus.review import decisions
from webapp.corpus.storage.database import FILE_NAME, Store
from webapp.corpus.text import documents
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker

GOLD_TOKENS = 100_000
SLIPS = 300
PAGES = ("", "lint", "rulings", "audit", "releases")


def plant_slips(space, ids):
    """Gives random ambiguous gold tokens another of their candidates."""
    chance, tokens = random.Random(0), []
    for copy in (open_copy(space, document) for document in ids):
        verdicts = gold.verdicts(space.db, copy).items()
        tokens += [(copy, token, verdict.cuts) for token, verdict in verdicts if copy.table.ambiguous[token]]
    slips = []
    for copy, token, cuts in chance.sample(tokens, SLIPS):
        [word], [span] = copy.words([token]), copy.spans([token])
        wrong = chance.choice([each for each in space.affixes.options(word) if each != cuts])
        slips.append(decisions.Choice(copy.id, span, pieces_of(word, wrong)))
    decisions.decide(space.reopened(), slips, "bulk")
    return {(each.document, int(key)) for each in slips for key in forms_at(space, each)}


def forms_at(space, choice):
    copy = open_copy(space, choice.document)
    return copy.table.forms[copy.table.type[copy.tokens_at([choice.span])]]


def catches(folder):
    """An upper bound if the shipped model has trained on the dev gold."""
    space = open_project(Store(folder).db)
    ids = import_all(space, read_paths(sorted(DATA.glob("gold/*-dev.conllu")), gold=True)).documents
    before = len(findings(space))
    slips = plant_slips(space, ids)
    caught = slips & {finding.key[1:] for finding in findings(space)}
    print_table(("Findings in the dev gold", "Planted slips", "Caught"), [(before, len(slips), len(caught))])


def timings(folder):
    if not (folder / FILE_NAME).exists():
        run_command("import", "--data", folder, DATA / "raw")
    space, swept, size = open_project(Store(folder).db), [], 0
    for header in documents.live(space):
        if size < GOLD_TOKENS and (tokens := len(open_copy(space, header.id))) < decisions.MOST_TOKENS:
            sweep(space, header.id)
            swept.append(header.id)
            size += tokens
    plant_slips(space, swept)
    for word in ("במהלך", "לכן", "ש|ל"):
        rulings.rule(space, word, "For the benchmark")
    Worker(space.db).finish()
    jobs = {
        "Checking all the gold": lambda: findings(space),
        "Drawing a sample": lambda: (audits.start(space, 400), Worker(space.db).finish()),
        "Making a release": lambda: release(space, "v1"),
    }
    print(f"{size:,} gold tokens\n")
    print_table(("Job", "s"), [(name, f"{milliseconds(job) / 1000:.1f}") for name, job in jobs.items()])
    with Server(folder) as server:
        get = server.client().get
        times = [
            [milliseconds(lambda page=page: get(f"/projects/default/{page}")) for page in PAGES]
            for _ in range(20)
        ]
    medians = np.median(times, axis=0)
    rows = [
        (page or "documents", f"{ms:.0f}", f"{ms / medians[0]:.1f}")
        for page, ms in zip(PAGES, medians, strict=True)
    ]
    print_table(("Page", "Median ms", "Against Documents"), rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        catches(Path(scratch, "dev"))
        timings(Path(sys.argv[1] if sys.argv[1:] else Path(scratch, "raw")))
