"""RFTokenizer, the peer, trained on our training gold in an environment of its own."""

import subprocess
import sys

from platformdirs import user_cache_path

from duckseg.text.document import pieces_of
from duckseg.text.forms import form_cuts, form_of
from tests.bench.common import DATA
from tests.support.annotator import unpointed

HOME = user_cache_path("duckseg-peer")
_PYTHON = HOME / "venv/bin/python"
_TRAINING = {"modern": ["gold/*-train.tsv"], "all": ["gold/*-train.tsv", "older/gold/*-train.tsv"]}
_REQUIREMENTS = [
    "xgboost-cpu==3.2.0",
    "numpy==2.4.6",
    "pandas==3.1.2",
    "scikit-learn==1.9.1",
    "scipy==1.17.1",
]

# Pipes in the input would be taken for cuts. Batches of this size are as fast as any, in less memory.
_SEGMENT = """
import sys
from rftokenizer import RFTokenizer
peer = RFTokenizer(sys.argv[1])
tokens = sys.stdin.read().replace("|", "¦").splitlines()
for start in range(0, len(tokens), 10_000):
    print(*peer.rf_tokenize(tokens[start : start + 10_000]), sep="\\n")
"""


def command(gold="modern"):
    """Reads a token a line, and writes its pieces joined by `|`. It is installed and trained on first use."""
    if not _PYTHON.exists():
        HOME.mkdir(parents=True, exist_ok=True)
        _run(sys.executable, "-m", "venv", HOME / "venv")
        _run(_PYTHON, "-m", "pip", "install", "-q", *_REQUIREMENTS)
        _run(_PYTHON, "-m", "pip", "install", "-q", "--no-deps", "rftokenizer==3.0.0")
    if not (HOME / f"{gold}.rft").exists():
        paths = [path for pattern in _TRAINING[gold] for path in sorted(DATA.glob(pattern))]
        lines = (line for path in paths for line in path.read_text("utf-8").splitlines() if "\t" in line)
        (HOME / "train.tab").write_text(unpointed("\n".join(lines)) + "\n", "utf-8")
        package = next(HOME.glob("venv/lib/*/site-packages/rftokenizer"))
        data = [
            "-l",
            package / "data/heb.lex",
            "-f",
            package / "data/heb.frq",
            "-c",
            package / "data/heb.conf",
        ]
        _run(_PYTHON, package / "tokenize_rf.py", "-t", "-m", gold, "-p", "0", *data, "train.tab")
    return [_PYTHON, "-X", "utf8", "-c", _SEGMENT, HOME / f"{gold}.rft"]


def segment(words, gold="modern"):
    done = subprocess.run(command(gold), input="\n".join(words).encode(), stdout=subprocess.PIPE, check=True)
    return [line.split("|") for line in done.stdout.decode().splitlines()]


def accuracy(documents, gold="modern"):
    """As a share of a report. The peer is given the tokens without their points."""
    tokens = [
        (form_of(word), form_cuts(word, each.gold.get(span, ())), span in each.gold)
        for each in documents
        for span in each.tokens.spans()
        for word in [each.text[slice(*span)]]
    ]
    answers = zip(segment([form for form, *_ in tokens], gold), tokens, strict=True)
    right = [answer == pieces_of(form, cuts) for answer, (form, cuts, is_gold) in answers if is_gold]
    return {"percent": 100 * sum(right) / len(right)}


def _run(*command):
    subprocess.run(command, cwd=HOME, stdout=sys.stderr, check=True)
