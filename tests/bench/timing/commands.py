"""Each command as a whole process, with a terminal for its standard error."""

import shutil
from pathlib import Path

import webapp
from tests.bench.common import DATA
from tests.support.team import PASSWORD

TREEBANK = DATA / "gold/wiki-dev.conllu"
ON_THE_STORE = (
    "export --format tsv",
    "export --format conllu",
    "export --gold-only",
    "weights",
    "effect",
    "check",
)


def measure(column):
    store, with_gold = ("--data", column.data), ("--data", column.folder / "treebank")
    column.command("--help")
    column.command("segment --format tsv", column.texts)
    column.command("evaluate --context", column.texts, TREEBANK)
    column.command("import", column.texts, *store)
    for line in ON_THE_STORE:
        column.command(line, *store)
    column.command("backup", column.folder / "backup", *store)
    column.command("import --gold", TREEBANK, *with_gold)
    column.command("weights --refit", *with_gold)
    column.command("effect --json", *with_gold)


def measure_accounts(column):
    for line, *more in (
        ("add", "Noa"),
        ("list",),
        ("role", "Noa", "owner"),
        ("password", "Noa"),
        ("token", "Noa"),
        ("remove", "Noa"),
    ):
        column.command(f"user {line}", *more, "--data", column.data, text=PASSWORD)


def train(column, *options):
    """Training rewrites the shipped models, so it runs from a copy."""
    shutil.copytree(Path(webapp.__file__).parent, column.folder / "package/webapp")
    column.command("train", DATA, *options, cwd=column.folder / "package")
