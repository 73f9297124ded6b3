"""What accounts and blindness add to a decision, with all the raw text in a project.

An argument names a data folder to copy in place of importing the text.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

from tests.bench.common import DATA, median_and_p95, milliseconds, print_table, review_times, run_command
from tests.support.server import Server
from tests.support.team import PASSWORD, Team, bearer
from webapp.corpus.library.projects import open_project
from webapp.corpus.storage import jobs
from webapp.corpus.storage.database import Store
from webapp.corpus.team import assignments
from webapp.corpus.text import documents

ROUNDS, STEPS = 10, 25


def cookie(server, name):
    connection = server.client().connection
    form = urlencode({"name": name, "password": PASSWORD})
    connection.request("POST", "/sign-in", form, {"Content-Type": "application/x-www-form-urlencoded"})
    return {"Cookie": connection.getresponse().getheader("Set-Cookie").partition(";")[0]}


def decisions(clients):
    """The clients take turns, so that a busy moment of the machine hits all alike."""
    times = {name: [] for name in clients}
    for _ in range(ROUNDS):
        for name, (client, where) in clients.items():
            times[name] += review_times(client, STEPS, where=where)[0]
    first = statistics.median(next(iter(times.values())))
    figures = {name: median_and_p95(each) for name, each in times.items()}
    print_table(
        ("Saving a choice and getting the next", "Median ms", "95th percentile", "Ratio"),
        [
            (name, f"{median:.1f}", f"{p95:.1f}", f"{median / first:.2f}")
            for name, (median, p95) in figures.items()
        ],
    )


def wait_for_jobs(space):
    while any(job.kind in ("assign", "lift") for job in jobs.under_way(space)):
        time.sleep(0.1)


def main(alone, folder):
    shutil.copytree(alone, folder)
    team = Team.of(open_project(Store(folder).db))
    with Server(alone) as without, Server(folder) as server:
        one, session = (without.client(), ""), server.client(headers=cookie(server, "Avi"))
        token = server.client(headers=bearer(team.bat))
        decisions({"No accounts": one, "Signed in": (session, ""), "API token": (token, "")})

        order = assignments.Order([team.avi.person, team.bat.person], 0.2, 1)
        asking = milliseconds(lambda: assignments.assign(team.owner, order))
        job = milliseconds(lambda: wait_for_jobs(team.owner))
        headers = documents.live(team.owner)
        blind = [header.id for header in headers if header.blind]
        print(
            f"Assigning {len(headers)} documents, {len(blind)} blind:"
            f" {asking:.0f} ms, then a job of {job / 1000:.1f} s\n"
        )
        longest = max(blind, key=lambda each: len(documents.text_of(team.owner.db, each)))
        where = f"&document={longest}"
        decisions({"No accounts, one document": (one[0], where), "The same, blind": (session, where)})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        imported = Path(scratch, "alone")
        if len(sys.argv) > 1:
            shutil.copytree(sys.argv[1], imported)
        else:
            run_command("import", DATA / "raw", "--data", imported)
        main(imported, Path(scratch, "team"))
