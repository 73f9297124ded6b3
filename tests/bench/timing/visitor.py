"""Someone at the server, whose every request becomes a row of the table."""

import json
import statistics
import time
from urllib.parse import quote, urlsplit

from werkzeug.test import EnvironBuilder

PAGES, API = "/projects/default/", "/api/projects/default/"
_REPEATS = 5
_SLOW_MILLISECONDS = 1000
_NOTABLE_JOB_SECONDS = 0.5


class Visitor:
    """Paths start at the project, or with `api/` at its API, or with `/` at the root.

    `{name}` in a path is filled in from `names`, and stands in the table as NAME.
    """

    def __init__(self, column, server, names):
        self.column, self.names = column, names
        self._connection, self._headers = server.client().connection, {}

    def look(self, *paths, note="", **options):
        """The median of five, and the first time in brackets."""
        for path in paths:
            self.column.wait_for_worker()
            times = [self.request("GET", path, **options)[0]]
            if times[0] < _SLOW_MILLISECONDS:
                times += [self.request("GET", path, **options)[0] for _ in range(_REPEATS)]
            usual = statistics.median(times[1:] or times)
            self.record("GET", path, note, f"{usual:.1f} ms ({times[0]:.0f})")

    def send(self, method, path, note="", **body):
        """Once, since it changes the project. Returns the answer, after any job that it started."""
        self.column.wait_for_worker()
        milliseconds, answer = self.request(method, path, **body)
        seconds = self.column.wait_for_worker()
        job = f", then a job of {seconds:.1f} s" if seconds > _NOTABLE_JOB_SECONDS else ""
        self.record(method, path, note, f"{milliseconds:.1f} ms{job}")
        return answer

    def post(self, path, note="", **fields):
        return self.send("POST", path, note, **{"json" if path.startswith("api/") else "data": fields})

    def fetch(self, path):
        return self.request("GET", path)[1]

    def record(self, method, path, note, cell):
        shown = path.format_map({name: name.upper() for name in self.names})
        self.column.cells[f"`{method} {shown}`{note and f', {note}'}"] = cell
        self.column.cover(method, urlsplit(self._url(path)).path)

    def request(self, method, path, fragment=False, **body):
        """The milliseconds until the last byte, and the answer: parsed if it is JSON, else bytes."""
        encoded = EnvironBuilder(method=method, **body).get_request()
        headers = self._headers | {"Content-Type": encoded.content_type or ""}
        headers |= {"HX-Request": "true"} if fragment else {}
        url, data = quote(self._url(path), safe="/?=&"), encoded.get_data()
        start = time.perf_counter()
        self._connection.request(method, url, data, headers)
        response = self._connection.getresponse()
        answer = response.read()
        milliseconds = (time.perf_counter() - start) * 1000
        is_turned_away = response.getheader("Location", "").startswith("/sign-in?")
        assert response.status < 400 and not is_turned_away, (method, url, response.status, answer[-2000:])
        if cookie := response.getheader("Set-Cookie"):
            self._headers["Cookie"] = cookie.partition(";")[0]
        is_json = response.getheader("Content-Type") == "application/json"
        return milliseconds, json.loads(answer) if is_json else answer

    def _url(self, path):
        path = path.format_map(self.names)
        if path.startswith("api/"):
            return API + path.removeprefix("api/")
        return path if path.startswith("/") else PAGES + path.removeprefix("./")
