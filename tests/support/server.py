"""A real `duck serve` on a free loopback port, and a small client for its API."""

import http.client
import json
import re
import subprocess
import sys
import time
from itertools import count, takewhile
from urllib.parse import quote

DUCK = [sys.executable, "-m", "webapp"]


def run_duck(*arguments, through=(), **options):
    command = [*through, *DUCK, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


class Client:
    """One kept-alive connection."""

    def __init__(self, port, project="default", headers=None):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.base = f"/api/projects/{quote(project)}/"
        self.headers = headers or {}

    def request(self, method, path, body=None):
        """The status and the body: parsed if it is JSON, else text."""
        url = path if path.startswith("/") else self.base + path
        data = None if body is None else json.dumps(body).encode()
        self.connection.request(method, url, data, {"Content-Type": "application/json", **self.headers})
        response = self.connection.getresponse()
        text = response.read().decode()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(text) if is_json else text

    def get(self, path):
        return self._succeed("GET", path)

    def post(self, path, body):
        return self._succeed("POST", path, body)

    def _succeed(self, method, path, body=None):
        status, answer = self.request(method, path, body)
        assert status < 300, (status, answer)
        return answer

    def wait_for(self, job):
        deadline = time.monotonic() + 120
        while (state := self.get(job))["state"] in ("queued", "running"):
            assert time.monotonic() < deadline, state
            time.sleep(0.02)
        return state

    def wait_for_all(self):
        """The final state of every job so far, in a store with one project."""
        jobs = takewhile(lambda job: self.request("GET", job)[0] == 200, map("jobs/{}".format, count(1)))
        return [self.wait_for(job)["state"] for job in jobs]

    def add(self, text, **fields):
        """Adds a document, and returns its id."""
        [document] = self.wait_for(self.post("documents", {"text": text, **fields})["job"])["documents"]
        return document

    def gold(self, document):
        """The document's gold pieces by span."""
        tokens = self.get(f"documents/{document}")["tokens"]
        return {(token["start"], token["end"]): token["gold"] for token in tokens if token["gold"]}


class Server:
    def __init__(self, data, duck=DUCK, arguments=(), **options):
        self.arguments = arguments
        self.data, self.duck, self.options = data, duck, options
        self.port = 0
        self.process = None

    def start(self):
        """A restart takes the same port, so that open pages find it again."""
        where = ["--data", str(self.data)] if self.data else []
        command = [*self.duck, "serve", "--port", str(self.port), *where, *self.arguments]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **self.options)
        announcement = self.process.stdout.readline()
        assert "http://" in announcement, "the server did not start"
        self.port = int(re.search(r":(\d+)/", announcement)[1])
        return self

    def stop(self, kill=False):
        self.process.kill() if kill else self.process.terminate()
        self.process.wait()
        self.process.stdout.close()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def client(self, project="default", headers=None):
        return Client(self.port, project, headers)
