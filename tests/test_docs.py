"""The manual's commands run, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from duckseg.languages import HEBREW
from tests.support.server import DUCK, Server, run_duck

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The set-up scripts and installing have tests of their own, and the example host does not exist.
NOT_RUN = re.compile(r"^(\./scripts/|python|pip)|example\.org")
# These rewrite the shipped files or need a download, so only their options are checked.
ONLY_PARSED = re.compile(r"^duck (train|encoder)|--rebuild-shipped|--method thorough")


def commands_of(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    lines = (re.sub(r"\s+# .*", "", line) for block in blocks for line in block.splitlines())
    return [line for line in lines if line and not NOT_RUN.search(line)]


@pytest.fixture
def desk(tmp_path):
    """A folder with the files that the manual names."""
    shutil.copytree(HEBREW / "sample", tmp_path / "corpus")
    guessed = run_duck("segment", "-", "--format", "conllu", input="ישבנו בצל. הכלב ישן בצל.").stdout
    (tmp_path / "gold.conllu").write_text(re.sub("Segmentation=\\w+", "Segmentation=gold", guessed), "utf-8")
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_the_commands_run(page, desk):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": desk, "env": {**os.environ, "PATH": path, "DUCK_DATA": str(desk / "data")}}
    with Server(desk / "served") as server:
        variables = []
        for command in commands_of(page):
            command = command.replace("http://127.0.0.1:8000", server.url)
            if re.match(r"\w+=\S+$", command):
                variables.append(command)
            elif command.startswith("duck serve"):
                with Server(None, DUCK, shlex.split(command)[2:], **options) as shown:
                    assert shown.client().request("GET", "documents")[0] in (200, 401)
            else:
                script = "\n".join([*variables, command + " --help" * bool(ONLY_PARSED.search(command))])
                password = b"a long enough password\n" * 2
                done = subprocess.run(
                    ["bash", "-eo", "pipefail", "-c", script],
                    input=password,
                    capture_output=True,
                    check=False,
                    **options,
                )
                assert done.returncode == 0, (command, done.stderr.decode())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in readme] == []
