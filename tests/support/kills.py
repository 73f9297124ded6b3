"""Kills the server or its worker at random moments of real work, and checks that nothing was lost."""

import http.client
import os
import random
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress

from duckseg.languages import HEBREW
from tests.support.server import Server, run_duck
from webapp.corpus.library import maintenance
from webapp.corpus.library.projects import open_project
from webapp.corpus.storage import jobs
from webapp.corpus.storage.database import Store
from webapp.corpus.text import documents

SENTENCES = [
    line
    for path in sorted((HEBREW / "sample").rglob("*.txt"))
    for line in path.read_text("utf-8").split(". ")
]
BACKGROUND_JOBS = ("rescore", "refit-weights", "refit-model")


class Annotator:
    """Uploads and decides until the server dies, remembering all that was acknowledged."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.uploads, self.gold = {}, {}
        self.unanswered = None
        self.decisions = 0
        self.fault = None

    def work(self, client, stop):
        try:
            while not stop.is_set():
                self.upload(client) if self.random.random() < 0.02 or not self.uploads else self.decide(
                    client
                )
        except (OSError, http.client.HTTPException):
            pass
        except AssertionError as fault:
            self.fault = fault

    def upload(self, client):
        text = ". ".join(self.random.choices(SENTENCES, k=self.random.choice((10, 100, 1500))))
        self.uploads[client.post("documents", {"text": text})["job"]] = text

    def decide(self, client):
        """Like the page, it sends an unanswered decision again under the same key."""
        if self.unanswered is None:
            for item in client.get("queue?limit=1")["items"]:
                pieces = self.random.choice(item["candidates"][:2])["pieces"]
                key = str(self.decisions)
                self.unanswered = {
                    "document": item["document"],
                    "spans": item["spans"],
                    "pieces": pieces,
                    "key": key,
                }
        if body := self.unanswered:
            client.post("decisions", body)
            self.gold.setdefault(body["document"], {}).update(
                {tuple(span): body["pieces"] for span in body["spans"]}
            )
            self.unanswered = None
            self.decisions += 1


def kill_worker(server):
    found = subprocess.run(
        ["pgrep", "-P", str(server.process.pid)], capture_output=True, text=True, check=False
    )
    for worker in found.stdout.split():
        with suppress(ProcessLookupError):
            os.kill(int(worker), signal.SIGKILL)


def run_kills(data, kills, seed):
    """Returns how much of everything happened."""
    dice, annotator, tally = random.Random(seed), Annotator(seed), Counter()
    space = open_project(Store(data).db)
    server = Server(data).start()
    try:
        server.client().add(". ".join(SENTENCES))
        for _ in range(kills):
            if not {job.kind for job in jobs.under_way(space)} & set(BACKGROUND_JOBS):
                jobs.enqueue_once(space, dice.choice(BACKGROUND_JOBS))
            stop = threading.Event()
            thread = threading.Thread(target=annotator.work, args=(server.client(), stop))
            thread.start()
            time.sleep(dice.uniform(0.05, 1.5))
            victim = dice.choice(("server", "worker"))
            tally[f"{victim} kills"] += 1
            running = "SELECT kind FROM jobs WHERE state = 'running' ORDER BY stepped DESC LIMIT 1"
            tally.update(f"kills during {kind}" for kind in space.db.column(running))
            server.stop(kill=True) if victim == "server" else kill_worker(server)
            stop.set()
            thread.join()
            assert annotator.fault is None
            if victim == "server":
                server.start()
        _verify(server.client(), annotator, space)
    finally:
        server.stop()
    assert maintenance.damage(space.db) == []
    assert run_duck("check", "--data", data).stdout == "default: ok\n"
    return {**tally, "decisions": annotator.decisions, "documents": len(documents.live(space))}


def _verify(client, annotator, space):
    if annotator.unanswered:
        annotator.decide(client)
    for job, text in annotator.uploads.items():
        result = client.wait_for(job)
        assert (result["state"], result["errors"]) == ("done", [])
        assert documents.text_of(space.db, *result["documents"]) == text
    for document, gold in annotator.gold.items():
        assert client.gold(document) == gold
    assert space.db.value("SELECT count(*) FROM log") == annotator.decisions
    failed = space.db.rows("SELECT kind, result FROM jobs WHERE state = 'failed'")
    assert not failed, failed
