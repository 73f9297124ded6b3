"""Each command as a whole process, with a terminal for its standard error."""

from duckseg.methods.thorough import installation
from tests.bench.common import DATA
from tests.bench.timing import changes
from tests.support.team import PASSWORD

TREEBANK = DATA / "gold/wiki-dev.conllu"
ON_THE_STORE = (
    "export --format tsv",
    "export --format conllu",
    "export --format tei",
    "export --format vertical",
    "export --gold-only",
    "weights",
    "effect",
    "check",
)


def measure(column):
    store, with_gold = ("--data", column.data), ("--data", column.folder / "treebank")
    column.command("--help")
    column.command("segment --format tsv", column.texts)
    if installation.is_set_up():  # Or it would download the encoder unasked.
        column.command("encoder")
    column.command("evaluate --context", column.texts, TREEBANK)
    column.command("import", column.texts, *store)
    for line in ON_THE_STORE:
        column.command(line, *store)
    changes.commands(column, store)
    column.command("import --update", column.texts, *store)
    column.command("backup", column.folder / "backup", *store)
    column.command("project export", column.folder / "whole.duckproject", *store)
    column.command("project import", column.folder / "whole.duckproject", "--data", column.folder / "moved")
    column.command("import --gold", TREEBANK, *with_gold)
    column.command("weights --refit", *with_gold)
    column.command("effect --json", *with_gold)
    column.command("model export", column.folder / "own.duck", *with_gold)
    column.command("segment --model", column.folder / "own.duck", column.texts)


def measure_accounts(column):
    for line, *more in (
        ("add", "Noa"),
        ("list",),
        ("role", "Noa", "owner"),
        ("password", "Noa"),
        ("token", "Noa"),
        ("remove", "Noa"),
        ("restore", "Noa"),
    ):
        column.command(f"user {line}", *more, "--data", column.data, text=PASSWORD)


def train(column):
    column.command("train", DATA, "--out", column.folder / "trained.duck")
