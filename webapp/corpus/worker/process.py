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

import psutil
from filelock import FileLock

from duckseg.util.threads import spare_a_core
from webapp.corpus.storage import jobs, memory
from webapp.corpus.storage.database import StorageFault, Store

LOCK_NAME = "worker.lock"
_IDLE = 0.05
_PAUSE_AFTER_FAULT = 2
_RECOVER_EVERY = 10
_OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)


@contextmanager
def supervised_worker(store: Store) -> Iterator[None]:
    """Keeps a worker running, and starts another if it dies."""
    stopping = threading.Event()
    current: list[subprocess.Popen[bytes]] = []

    def supervise() -> None:
        # -P keeps the current folder off the import path.
        command = [sys.executable, "-P", "-m", __name__, str(store.folder)]
        while not stopping.is_set():
            # Its own session, or on Windows its own group, spares it the terminal's Ctrl+C.
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, start_new_session=True, creationflags=_OWN_GROUP
            ) as process:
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
    """Standard input is a pipe that closes however the server ends, even by kill -9."""
    # On Windows a waiting read blocks every other use of its file, and SciPy's libraries look at standard
    # input as they load. So the pipe moves to a descriptor that nothing else knows.
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())

    def wait() -> None:
        os.read(pipe, 1)
        os._exit(0)  # Every step is safe to cut short.

    threading.Thread(target=wait, daemon=True).start()


def main(folder: Path) -> None:
    """Works on the data folder until the server ends."""
    memory.share_between_threads()
    _die_with_the_server()
    from webapp.corpus.worker.runner import Worker

    spare_a_core()
    # The same for the encoder. PyTorch reads this when it is imported.
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (psutil.cpu_count(logical=False) or 1) - 1)))
    store = Store(folder)
    store.db.work_in_bulk()
    with FileLock(folder / LOCK_NAME):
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
