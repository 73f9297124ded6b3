"""The released main, unpacked in the cache folder, to run beside this checkout."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

COMMIT = "8982c9c"
ROOT = Path(__file__).parents[2]


@cache
def environment():
    """Under it, and outside the checkout, `import webapp` finds the released one, and `tests` this one."""
    folder = user_cache_path("duckseg") / f"released-{COMMIT}"
    if not (folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = ["git", "archive", COMMIT, "webapp", "templates", "static"]
        packed = subprocess.run(archive, cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "x", "-C", folder], input=packed, check=True)
        # What it needs and this checkout does not.
        packages = ["mammoth", "cobble", "pycm", "art"]
        install = ["pip", "install", "--quiet", "--no-deps", "--target", folder, *packages]
        subprocess.run([sys.executable, "-m", *install], check=True)
        (folder / "done").touch()
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}
