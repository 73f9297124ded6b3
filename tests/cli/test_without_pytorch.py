"""Only `thorough`, and training `best`, need PyTorch."""

import subprocess
import sys

from duckseg.model import Model

MAIN = "from webapp.cli import main; main()"
HIDDEN = "import sys; sys.modules['torch'] = None; "
REPORTED = "import atexit, sys; atexit.register(lambda: print('torch' in sys.modules, file=sys.stderr)); "


def duck(setup, *arguments):
    command = [sys.executable, "-c", setup + MAIN, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_the_default_method_imports_no_pytorch(tmp_path):
    (tmp_path / "a.txt").write_text("ישבנו בבית ירושליםהיא", "utf-8")
    result = duck(REPORTED, "segment", tmp_path / "a.txt")
    assert "ב|בית ירושלים|היא" in result.stdout
    assert result.stderr.splitlines()[-1] == "False"


def test_training_best_says_how_to_install_it_before_reading_anything(tmp_path):
    result = duck(HIDDEN, "train", tmp_path, "--out", tmp_path / "new.duck")
    assert result.returncode
    assert 'pip install ".[train]"' in result.stderr
    assert "Traceback" not in result.stderr


def test_duck_trains_without_it(tmp_path):
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/tiny-train.tsv").write_text("ישבנו\tישבנו\nבבית\tב|בית\n.\t.\n" * 5, "utf-8")
    result = duck(HIDDEN, "train", tmp_path, "--only", "duck", "--out", tmp_path / "new.duck")
    assert result.returncode == 0, result.stderr
    assert Model.load(tmp_path / "new.duck").hmm.forms == {"ישבנו", "בבית", "."}


def test_thorough_says_how_to_set_it_up(tmp_path):
    (tmp_path / "a.txt").write_text("ישבנו בצל", "utf-8")
    result = duck(HIDDEN, "segment", tmp_path / "a.txt", "--method", "thorough")
    assert result.returncode == 1
    assert "Run `duck encoder`" in result.stderr and "Traceback" not in result.stderr
