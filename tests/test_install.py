"""Installed outside the checkout, DUCK does the main job and keeps its data outside the environment."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import Server
from tests.support.store import SHADE

ROOT = Path(__file__).parents[1]
# spaCy comes first, and so has to find the tokenizer by its entry point.
USE = """
import spacy
nlp = spacy.blank("he", config={"nlp": {"tokenizer": {"@tokenizers": "duckseg.Tokenizer.v1"}}})
print(len(nlp("לירושלים")))
import duckseg
print(len(duckseg.segment("לירושלים").tokens[0].pieces))
print(duckseg.__file__)
"""


def pip(*arguments):
    offline = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *offline], check=True)


def wheel(folder):
    pip("wheel", ROOT, "--wheel-dir", folder)
    return next(folder.glob("duckseg-*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_imports_and_serves(tmp_path, source):
    site = tmp_path / "site"
    pip("install", source(tmp_path), "--target", site)
    environment = {**os.environ, "PYTHONPATH": str(site), "XDG_DATA_HOME": str(tmp_path / "home")}
    environment.pop("DUCK_DATA", None)
    used = subprocess.run(
        [sys.executable, "-c", USE],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert used.stdout.splitlines() == ["2", "2", str(site / "duckseg/__init__.py")], used.stderr
    assert (site / "duckseg/py.typed").exists()
    with Server(None, [sys.executable, site / "bin/duck"], cwd=tmp_path, env=environment) as server:
        client = server.client()
        document = client.add(SHADE)
        client.post("decisions", {"document": document, "spans": [[6, 9]], "pieces": ["ב", "צל"]})
        assert "בצל\tב|צל\tgold" in client.get("export?format=tsv")
        assert 'data-state="gold"' in client.get(f"/projects/default/documents/{document}")
        assert "הוספת מסמכים" in server.client(headers={"Accept-Language": "he"}).get("/projects/default/")
        assert "htmx" in client.get("/static/vendor/htmx-4.0.2.min.js")
    assert (tmp_path / "home/duckseg/duck.sqlite").exists()
    assert not list(site.rglob("*.sqlite"))
