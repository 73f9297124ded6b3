"""An installed DUCK under Windows Python, in Wine. It is run by hand: see docs/development/platforms.md."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from duckseg.languages import HEBREW
from tests.formats.test_pdf import line, pdf
from tests.support.server import Server
from tests.support.store import ONION, SHADE
from tests.test_install import ROOT, wheel


def prepare(folder, environment):
    """Windows Python with DUCK's requirements, kept from run to run."""
    python, stamp, requirements = folder / "python", folder / "installed", ROOT / "requirements.txt"
    if not python.exists():
        create = ["micromamba", "create", "-qy", "-p", python, "-c", "conda-forge", "--platform", "win-64"]
        subprocess.run([*create, "python=3.11"], check=True)  # 3.12 calls a function that Wine 8 lacks.
        subprocess.run(["winecfg", "-v", "win10"], env=environment, check=True)
    # Wine 8 lacks this library of Windows 10, from which code written in Rust takes random bytes.
    exports = folder / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n", "ascii")
    library = folder / "prefix/drive_c/windows/system32/bcryptprimitives.dll"
    if not library.exists():
        subprocess.run(["x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", library, exports], check=True)
    if not stamp.exists() or stamp.read_bytes() != requirements.read_bytes():
        host_pip = [sys.executable, "-m", "pip", "--quiet"]
        subprocess.run([*host_pip, "wheel", "--wheel-dir", folder, "docopt"], check=True)  # It has no wheel.
        target = ["--target", python / "Lib/site-packages", "--upgrade", "--no-compile"]
        wheels = ["--platform=win_amd64", "--python-version=3.11", "--only-binary=:all:", "-f", folder]
        subprocess.run([*host_pip, "install", *target, *wheels, "-r", requirements, "colorama"], check=True)
        stamp.write_bytes(requirements.read_bytes())
    return python / "python.exe"


class Windows:
    """DUCK's wheel in a virtual environment, as the README has it."""

    def __init__(self, folder, venv, wheel):
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PIP_"))},
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "ucrtbase=n,b",  # NumPy needs the real C runtime.
        }
        # Under Wine, Python starts only if its standard streams are pipes.
        self.options = {"env": self.environment, "stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.duck = ["wine", venv / "Scripts/duck.exe"]
        python = prepare(folder, self.environment)
        self._run(["wine", python, "-m", "venv", "--system-site-packages", "--without-pip", venv])
        install = ["-m", "pip", "install", "--no-deps", "--no-index", wheel]
        self._run(["wine", venv / "Scripts/python.exe", *install])

    def run(self, *arguments, **options):
        """A command's output, or with another `status` than 0, its message."""
        return self._run([*self.duck, *map(str, arguments)], **options)

    def _run(self, command, text="", status=0):
        done = subprocess.run(
            command, input=text.encode(), capture_output=True, env=self.environment, timeout=600, check=False
        )
        assert done.returncode == status, done.stderr.decode()
        assert b"Traceback" not in done.stderr
        return (done.stderr if status else done.stdout).decode()

    def server(self, data):
        return Server(data, self.duck, **self.options)


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    folder = Path(os.environ.get("DUCK_WINE", ROOT / ".venv/wine")).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return Windows(folder, tmp_path_factory.mktemp("venv"), wheel(tmp_path_factory.mktemp("wheel")))


@pytest.fixture
def data(tmp_path):
    return tmp_path / "הנתונים שלי"


def wait_until(is_done):
    deadline = time.monotonic() + 120
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def processes(data, word=""):
    """Those whose command has this data folder, and the word."""
    commands = {each: " ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"])}
    return [each for each, line in commands.items() if str(data) in line.replace("\\", "/") and word in line]


def test_the_main_job(windows, data):
    with windows.server(data) as server:
        client = server.client()
        documents = [client.add(text) for text in (ONION, SHADE)]
        decided = {}
        for item in client.get("queue?limit=25")["items"]:
            document, pieces = item["document"], item["candidates"][0]["pieces"]
            client.post("decisions", {"document": document, "spans": item["spans"], "pieces": pieces})
            decided |= {(document, start): pieces for start, _ in item["spans"]}
        assert client.request("POST", "/projects/default/weights/refit")[0] == 303
        assert set(client.wait_for_all()) == {"done"}
        assert any("scipy" in file.path for each in processes(data, "worker") for file in each.memory_maps())
        later = client.add("אחרי הלימוד ישבנו בצל.")
        for page in (f"documents/{later}", "review", "search?stem=%D7%A6%D7%9C", "effect", "weights", "lint"):
            assert "<main" in client.get(f"/projects/default/{page}")
        words = [["אחרי"], ["ה", "לימוד"], ["ישבנו"], ["ב", "צל"], ["."]]
        choices = [
            {"document": later, "span": [token["start"], token["end"]], "pieces": pieces}
            for token, pieces in zip(client.get(f"documents/{later}")["tokens"], words, strict=True)
        ]
        client.post("decisions", {"choices": choices, "how": "sweep"})
        assert client.wait_for(client.post("releases", {"name": "v1"})["job"])["state"] == "done"
        windows.run("backup", data.parent / "גיבוי", "--data", data)
        assert "is in use" in windows.run("serve", "--data", data / "other", "--port", server.port, status=1)
        assert "already serving" in windows.run("serve", "--data", data, "--port", 0, status=1)
        assert not list((data / "uploads").iterdir())

        server.stop(kill=True)
        wait_until(lambda: not processes(data))
        exported = server.start().client().get("export?format=jsonl&gold_only=1")
        for process in processes(data, " serve "):  # Ctrl+C reaches Python and the launchers before it.
            process.send_signal(signal.SIGINT)
        wait_until(lambda: not processes(data))
        assert "Traceback" not in server.process.stderr.read()
    assert decided
    assert decided == {
        (document, token["start"]): token["gold"]
        for document, record in zip(documents, exported.splitlines(), strict=False)
        for token in json.loads(record)["tokens"]
        if token["gold"]
    }
    assert windows.run("check", "--data", data.parent / "גיבוי") == "default: ok\n"


def test_files_and_pipes_keep_their_hebrew_and_their_line_ends(windows, data, tmp_path):
    assert windows.run("segment", "-", text="ישבנו בבית.\r\nשלום.\n") == "ישבנו ב|בית.\r\nשלום.\n"
    (tmp_path / "מסמך.pdf").write_bytes(pdf(line(".לצב ונבשי", 700)))
    windows.run("import", HEBREW / "sample", tmp_path / "מסמך.pdf", "--data", data)
    exported = windows.run("export", "--format", "jsonl", "--data", data)
    records = {each["title"]: each for each in map(json.loads, exported.splitlines())}
    assert "\r" not in exported
    assert (records["מסמך"]["text"], records["שמן מהכרם"]["category"]) == ("ישבנו בצל.", "בישול")

    command = [*windows.duck, "export", "--format", "jsonl", "--data", data]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **windows.options) as export:
        export.stdout.close()
        assert export.stderr.read().decode() == ""


def test_a_pdf_that_unpacks_without_end_is_stopped(windows, tmp_path):
    (tmp_path / "bomb.pdf").write_bytes(pdf(line("א" * 100, 700) * 1_000_000))
    assert "too much time or memory" in windows.run("segment", tmp_path / "bomb.pdf", status=1)
