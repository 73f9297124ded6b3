"""What the benchmarks share."""

import os
import pty
import statistics
import subprocess
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from tests.support.server import DUCK

DATA = Path(__file__).resolve().parents[3] / "shared/data"


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


class Run(NamedTuple):
    seconds: float
    megabytes: float
    """At its peak, which is never reported below this process's own."""
    silence: float
    """The most seconds in which it wrote nothing to standard error."""
    output: str


def run_command(*arguments, program=DUCK, text="", keep_output=False, on_terminal=False, cwd=None):
    """Measures a whole process, with `text` as its input. `on_terminal` is for its standard error."""
    screen, errors = pty.openpty() if on_terminal else os.pipe()
    with TemporaryFile() as source, TemporaryFile() as output:
        source.write(text.encode())
        source.seek(0)
        moments, shown = [time.perf_counter()], b""
        with subprocess.Popen(
            [*program, *map(str, arguments)],
            stdin=source,
            stdout=output if keep_output else subprocess.DEVNULL,
            stderr=errors,
            cwd=cwd,
            env=os.environ | {"TERM": "xterm"},
        ) as process:
            os.close(errors)
            with suppress(OSError):  # Where a pipe ends, a terminal fails.
                while chunk := os.read(screen, 65536):
                    moments.append(time.perf_counter())
                    shown = shown[-2000:] + chunk
            _, status, usage = os.wait4(process.pid, 0)
            moments.append(time.perf_counter())
        os.close(screen)
        # The raw text has a duplicate, which an import reports as it goes on.
        if status and not (b"Error: " in shown and b"a duplicate of" in shown):
            raise SystemExit(f"{process.args} failed:\n{shown.decode(errors='replace')}")
        output.seek(0)
        silence = max(later - earlier for earlier, later in pairwise(moments))
        return Run(moments[-1] - moments[0], usage.ru_maxrss / 1024, silence, output.read().decode())


def milliseconds(work):
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def median_and_p95(values):
    return statistics.median(values), statistics.quantiles(values, n=20)[-1]


def review_times(client, steps, pause=0.05, where="", overrule_every=0):
    """Milliseconds to save a choice and get the next item, and the choices made."""
    times, made = [], []
    [item] = client.get(f"queue?limit=1{where}")["items"]
    for step in range(1, steps + 1):
        overrules = overrule_every and step % overrule_every == 0
        body = {
            "document": item["document"],
            "spans": item["spans"],
            "pieces": item["candidates"][: 2 if overrules else 1][-1]["pieces"],
        }
        start = time.perf_counter()
        client.post("decisions", body)
        [item] = client.get(f"queue?limit=1{where}")["items"]
        times.append((time.perf_counter() - start) * 1000)
        made.append(body)
        time.sleep(max(0, pause - times[-1] / 1000))
    return times, made
