"""The worker's own process, so that its number crunching never holds up a request."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from duckseg.util.threads import spare_a_core
from webapp.corpus.storage import jobs, memory
from webapp.corpus.storage.database import StorageFault, Store

_IDLE = 0.05
_PAUSE_AFTER_FAULT = 2
_RECOVER_EVERY = 10


@contextmanager
def supervised_worker(store: Store) -> Iterator[None]:
    """Keeps a worker running, and starts another if it dies."""
    stopping = threading.Event()
    current: list[subprocess.Popen[bytes]] = []

    def supervise() -> None:
        # -P keeps the current folder off the import path. Its own session spares it the terminal's Ctrl+C.
        command = [sys.executable, "-P", "-m", __name__, str(store.folder)]
        while not stopping.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as process:
                current[:] = [process]
                process.wait()
            if not stopping.wait(0.2):
                with suppress(StorageFault), store.faults():
                    jobs.blame_crash(store.db)

    threading.Thread(target=supervise, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        for process in current:
            process.kill()


def _die_with_the_server() -> None:
    # The pipe closes however the server ends, even by kill -9. Every step is safe to cut short.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main(folder: Path) -> None:
    memory.share_between_threads()
    threading.Thread(target=_die_with_the_server, daemon=True).start()
    from webapp.corpus.worker.runner import Worker

    spare_a_core()
    store = Store(folder)
    store.db.work_in_bulk()
    with FileLock(folder / "worker.lock"):
        worker = Worker(store.db)
        worker.recover()
        recovered = time.monotonic()
        while True:
            try:
                with store.faults():
                    if worker.step():
                        continue
                    time.sleep(_IDLE)
                    # A `duck import` beside the server may have been killed meanwhile.
                    if time.monotonic() > recovered + _RECOVER_EVERY:
                        worker.recover()
                        memory.hand_back()
                        recovered = time.monotonic()
            except StorageFault as fault:
                logging.error("%s", fault)
                time.sleep(_PAUSE_AFTER_FAULT)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
