"""What translation costs, in processor time: at the start, and between a choice and the next."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import flask  # noqa: F401 (so that it is not counted with Flask-Babel)

from tests.support.store import ONION, add, spans_of
from webapp.corpus.library.projects import open_project
from webapp.corpus.storage.database import Store

HOME, API = "/projects/default", "/api/projects/default"


def milliseconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - start)


def main(folder):
    print(f"Importing Flask-Babel: {milliseconds(__import__, 'flask_babel'):.0f} ms")
    from webapp.views.app import create_app

    store = Store(folder)
    space = open_project(store.db)
    document, client = add(space, ONION), create_app(store).test_client()
    choice = {"document": document, "spans": spans_of(space, document, "בצל")[:1], "pieces": ["בצל"]}

    def page(headers):
        assert client.get(f"{HOME}/review", headers=headers).status_code == 200

    def save_and_next(headers):
        assert client.post(f"{API}/decisions", json=choice, headers=headers).status_code < 300
        assert client.get(f"{API}/queue?limit=1", headers=headers).status_code == 200

    asking = {code: {"Accept-Language": code, "X-Language": code} for code in ("en", "he")}
    page(asking["en"])
    print(f"The first page in Hebrew: {milliseconds(page, asking['he']):.0f} ms")
    for work in (page, save_and_next):
        rounds = [[milliseconds(work, headers) for headers in asking.values()] for _ in range(100)]
        english, hebrew = map(median, zip(*rounds, strict=True))
        print(f"{work.__name__}: {english:.2f} ms in English, {hebrew:.2f} in Hebrew")


if __name__ == "__main__":
    with TemporaryDirectory() as data:
        main(Path(data))
