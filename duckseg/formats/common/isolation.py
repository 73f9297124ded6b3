"""Runs a parser in a process of its own, where a small file could make it take any time or memory."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from duckseg.errors import TooLarge, UserError
from duckseg.formats.limits import MAX_PARSER_MEMORY
from duckseg.messages import Message, message_of, packed, unpacked

Result = TypeVar("Result")
_BUSY_MACHINE = 6
"""How much longer than its processor time we wait for the parser."""
_WATCH_EVERY = 0.02


def isolated(function: Callable[[bytes], Result], data: bytes, seconds: int) -> Result:
    """`function(data)`, by way of JSON, within that much processor time."""
    command = [sys.executable, "-m", __name__, function.__module__, function.__name__, str(seconds)]
    try:
        child = subprocess.run(
            command,
            input=data,
            capture_output=True,
            timeout=_BUSY_MACHINE * seconds,
            cwd=Path(__file__).parents[3],  # `-m` imports from there, so it must not be the user's folder.
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            check=True,
        )
    except subprocess.SubprocessError:
        raise TooLarge(
            Message("reading it takes too much time or memory; if it is sound, save it as text")
        ) from None
    result: Result
    result, error = json.loads(child.stdout, object_hook=unpacked)
    if error:
        raise UserError(error)
    return result


def _limit(seconds: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (MAX_PARSER_MEMORY, MAX_PARSER_MEMORY))
    else:  # Windows has no such limits, and macOS none on memory.
        import psutil

        def watch(process: psutil.Process) -> None:
            while process.memory_info().rss < MAX_PARSER_MEMORY and time.process_time() < seconds:
                time.sleep(_WATCH_EVERY)
            os._exit(1)

        threading.Thread(target=watch, args=[psutil.Process()], daemon=True).start()


def _serve(module: str, name: str, seconds: str) -> None:
    function = getattr(import_module(module), name)
    _limit(int(seconds))
    try:
        json.dump([function(sys.stdin.buffer.read()), None], sys.stdout)
    except UserError as error:
        json.dump([None, packed(message_of(error))], sys.stdout)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
