"""A simulated annotator, who follows the queue through the API and answers from a gold file.

It uses nothing but the API, the store and the worker, so it also runs against the released main.
"""

import io
import json
import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate, pairwise

from webapp.corpus.library import projects
from webapp.corpus.storage.database import Store
from webapp.corpus.worker.runner import Worker
from webapp.views.app import create_app

API = "/api/projects/default"
HALVES = ("reviewed", "untouched")


def unpointed(text):
    return "".join(letter for letter in text if unicodedata.category(letter) != "Mn")


def documents_of(tsv):
    """A TSV of tokens and pieces as documents, each a list of rows. An empty row ends a sentence."""
    parts = re.split(r"^# newdoc.*\n", tsv, flags=re.MULTILINE)
    rows = (
        [line.split("\t")[:2] for line in part.split("\n") if not line.startswith("# ")] for part in parts
    )
    return [each for each in rows if any(len(row) == 2 for row in each)]


class Annotator:
    def __init__(
        self,
        folder,
        documents,
        half_of=lambda number: HALVES[number % 2],
        own=None,
        attached=None,
        variety="modern",
    ):
        """Uploads the tokens alone. `half_of` gives each document's category.

        `own` and `attached` are the documents as a tool cuts them, to upload instead or afterwards.
        Read as modern, older text is one that the ranker has not seen, so it measures learning.
        """
        store = Store(folder)
        space = projects.open_project(store.db)
        if hasattr(space.settings, "variety"):  # The released main has only the modern ranker.
            projects.configure(space, replace(space.settings, variety=variety))
        self.client, self.worker, self.decisions = create_app(store).test_client(), Worker(store.db), 0
        self._upload("text.tsv", own or [[row[:1] * len(row) for row in rows] for rows in documents], half_of)
        if attached:
            self._upload("tool.tsv", attached, half_of)
        self._cuts, self._texts = {}, {}
        for listed, rows in zip(self.get("documents?limit=1000")["items"], documents, strict=True):
            document, pieces = (
                self.get(f"documents/{listed['id']}"),
                [row[1] for row in rows if len(row) == 2],
            )
            self._texts[listed["id"]] = document["text"]
            self._cuts[listed["id"]] = {
                token["start"] + cut
                for token, barred in zip(document["tokens"], pieces, strict=True)
                for cut in list(accumulate(map(len, barred.split("|"))))[:-1]
                if barred != "|"
            }

    def _upload(self, name, documents, half_of):
        lines = []
        for number, rows in enumerate(documents):
            lines += [f"# newdoc id = {number}", f"# meta::domain = {half_of(number)}"]
            lines += ("\t".join(row) if len(row) == 2 else "" for row in rows)
        self.client.post(f"{API}/documents", data={"file": (io.BytesIO("\n".join(lines).encode()), name)})
        self.worker.finish()

    def get(self, path):
        return self.client.get(f"{API}/{path}").json

    def answer(self, document, start, end):
        bounds = [start, *(at for at in range(start + 1, end) if at in self._cuts[document]), end]
        return [self._texts[document][a:b] for a, b in pairwise(bounds)]

    def decide(self, document, spans, pieces):
        body = {"document": document, "spans": spans, "pieces": pieces}
        assert self.client.post(f"{API}/decisions", json=body).status_code == 201

    def review(self, decisions, category="reviewed", learn_every=5):
        """Answers until that many items of the queue are done in all. An item counts as one decision."""
        while self.decisions < decisions and (
            items := self.get(f"queue?limit=1&category={category}")["items"]
        ):
            by_answer, document = defaultdict(list), items[0]["document"]
            for span in items[0]["spans"]:
                by_answer[tuple(self.answer(document, *span))].append(span)
            for pieces, spans in by_answer.items():
                self.decide(document, spans, pieces)
            self.decisions += 1
            if self.decisions % learn_every == 0:
                self.worker.finish()
        self.worker.finish()

    def errors(self):
        """By category: the tokens, those that an export gets wrong, and the errors that the project shows."""
        found = defaultdict(lambda: {"tokens": 0, "true": 0, "shown": 0})
        exported = self.client.get(f"{API}/export?format=jsonl").text.splitlines()
        for listed, line in zip(self.get("documents?limit=1000")["items"], exported, strict=True):
            for token in json.loads(line)["tokens"]:
                found[listed["category"]]["tokens"] += 1
                pieces = token["gold"] or token.get("file") or token["candidates"][0]["pieces"]
                found[listed["category"]]["true"] += pieces != self.answer(
                    listed["id"], token["start"], token["end"]
                )
            found[listed["category"]]["shown"] += listed["errors"]
        for category, figures in found.items():
            totals = self.get(f"documents?limit=1&category={category}").get("totals", {})
            figures["range"] = totals.get("errors_range")
        return dict(found)
