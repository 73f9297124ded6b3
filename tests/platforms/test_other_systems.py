"""What Windows and macOS need, as far as Linux can show it. `wine.py` tries the rest."""

import errno
import mimetypes
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from packaging.requirements import Requirement

from tests.support.store import SHADE
from webapp.cli.progress import Progress
from webapp.corpus.library import uploads
from webapp.corpus.storage import jobs
from webapp.corpus.worker.runner import Worker
from webapp.views.app import create_app

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_worker_waits_on_no_standard_input_and_still_dies_with_the_server(server):
    server.client().add(SHADE)
    [worker] = psutil.Process(server.process.pid).children()
    assert Path(f"/proc/{worker.pid}/fd/0").readlink() == Path(os.devnull)
    server.process.kill()
    # The worker shares the server's standard output, which ends when both have.
    server.process.communicate(timeout=30)


def test_static_files_keep_their_types_whatever_the_registry_says(store, monkeypatch):
    expected = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".woff2": "font/woff2"}
    mimetypes.init()
    for ending in expected:
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    client = create_app(store).test_client()
    for path in (ROOT / "static").rglob("*.*"):
        with client.get(f"/{path.relative_to(ROOT).as_posix()}") as answer:
            assert answer.mimetype == ("text/plain" if path.suffix == ".txt" else expected[path.suffix])


@pytest.mark.parametrize(
    ("work", "seconds", "status"),
    [
        ("time.sleep(0.1)", 60, 0),
        ("kept = b'x' * 400_000_000; time.sleep(30)", 60, 1),
        ("while time.process_time() < 20: pass", 1, 1),
    ],
)
def test_a_parser_is_limited_where_the_system_sets_no_limits(work, seconds, status):
    script = [
        "import psutil, sys, time",
        "from duckseg.formats.common import isolation",
        "sys.platform, isolation.MAX_PARSER_MEMORY = 'darwin', 300_000_000",
        f"isolation._limit({seconds})",
        work,
    ]
    done = subprocess.run([sys.executable, "-c", "\n".join(script)], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (status, b"")


def test_an_upload_that_cannot_be_deleted_yet_stops_no_work(space, store, monkeypatch):
    def in_use(path, **_):
        raise PermissionError(errno.EACCES, "The file is being used by another process", path)

    job, worker = uploads.submit_text(space, SHADE), Worker(space.db)
    [file] = (store.folder / "uploads").iterdir()
    os.utime(file, (0, 0))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", in_use)
        worker.finish()
        worker.recover()
    assert (jobs.get(space, job).state, file.exists()) == ("done", True)
    worker.recover()
    assert not file.exists()


def test_a_closed_pipe_on_windows_is_a_broken_pipe(monkeypatch):
    def closed(_):
        raise OSError(errno.EINVAL, "Invalid argument")

    with Progress("Writing", hidden=True) as progress, monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys.stdout, "write", closed)
        with pytest.raises(BrokenPipeError):
            progress.write(["text"])


def test_python_3_14_gets_a_wiki_parser_that_builds_with_no_compiler():
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    choices = [Requirement(line) for line in lines if line.startswith("mwparserfromhell")]
    [chosen] = [each for each in choices if each.marker.evaluate({"python_version": "3.14"})]
    assert list(chosen.specifier.filter(["0.7.0", "0.7.1", "0.7.2"])) == ["0.7.0"]
