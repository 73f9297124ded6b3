"""One column of the table: its corpus, its figures, and the routes and commands that they cover."""

import time
from functools import cached_property

import click

from tests.bench.common import run_command
from webapp.cli import duck
from webapp.corpus.library.projects import open_project
from webapp.corpus.scoring import learning_report
from webapp.corpus.storage import jobs
from webapp.corpus.storage.database import Store

_SLOW_SECONDS = 2


class Column:
    def __init__(self, texts, folder):
        self.texts, self.folder, self.data = texts, folder, folder / "data"
        self.cells, self._timed = {}, set()

    def command(self, line, *more, **options):
        """`line` names the row. A slow command gets its peak memory and its longest silence too."""
        run = run_command(*line.split(), *more, on_terminal=True, **options)
        details = (
            f" ({run.megabytes:.0f} MB, silent {run.silence:.1f} s)" if run.seconds > _SLOW_SECONDS else ""
        )
        self.cells[f"`duck {line}`"] = f"{run.seconds:.2f} s{details}"
        self._timed |= {name for name in _commands(duck, "duck") if f"duck {line} ".startswith(f"{name} ")}

    def cover(self, method, path):
        self._timed.add(self._routes.bind("").match(path, method)[0])

    def untimed(self):
        return {
            *_commands(duck, "duck"),
            *(rule.endpoint for rule in self._routes.iter_rules()),
        } - self._timed

    def served(self, seconds):
        self.cells["`duck serve`, until its first page"] = f"{seconds:.2f} s"
        self._timed.add("duck serve")

    def wait_for_worker(self):
        """Waits until the worker has no job left and has learnt, and tells how many seconds that took."""
        start = time.perf_counter()
        while jobs.under_way(self.space) or learning_report.is_behind(self.space):
            time.sleep(0.02)
        return time.perf_counter() - start

    @cached_property
    def space(self):
        return open_project(Store(self.data).db)

    @cached_property
    def _routes(self):
        from webapp.views.app import create_app  # Only now, so as to stay small while commands are timed.

        return create_app(self.space.db.store).url_map


def _commands(command, name):
    if not isinstance(command, click.Group):
        return [name]
    context = click.Context(command)
    return [
        leaf
        for each in command.list_commands(context)
        for leaf in _commands(command.get_command(context, each), f"{name} {each}")
    ]
