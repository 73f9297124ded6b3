"""`best` on older Hebrew, beside the peer trained on the same gold. `python -m tests.bench.older`"""

import tempfile
from pathlib import Path

from duckseg.evaluation.scores import evaluate
from duckseg.formats.reading import read_paths
from duckseg.text.document import Document
from duckseg.text.tokenizer import tokens_of
from tests.bench import peer
from tests.bench.common import DATA, print_table
from tests.bench.segment import percents
from tests.support.annotator import unpointed


def gold(name, change=str):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "gold.tsv")
        path.write_text(change((DATA / f"older/gold/{name}.tsv").read_text("utf-8")), "utf-8")
        return list(read_paths([path], gold=True))


def literary():
    documents = []
    for line in Path(__file__).with_name("literary.tsv").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, start, end, offsets = line.split("\t")
            text = (DATA / "older/raw/literature" / name).read_text("utf-8")[int(start) : int(end)]
            document, cuts = Document(name, " ".join(text.split())), set(map(int, offsets.split()))
            document.tokens = tokens_of(document)
            for first, last in document.tokens.spans():
                document.gold[first, last] = tuple(n for n in range(1, last - first) if first + n in cuts)
            documents.append(document)
    return documents


def row(name, documents):
    report = evaluate(documents, words=False)
    right, calibration = report["tokens"]["all"], report["calibration"]
    modern = evaluate(documents, words=False, variety="modern")["tokens"]["all"]
    return (
        name,
        f"{sum(len(each.gold) for each in documents):,}",
        ", ".join(f"{count} {variety}" for variety, count in report["varieties"].items()),
        *map(percents, (right, modern, peer.accuracy(documents, "all"))),
        f"{percents(calibration['sure'])}; {calibration['sure_coverage_percent']:.1f}",
    )


if __name__ == "__main__":
    sets = {
        "`bible-test`": gold("bible-test"),
        "The same, unpointed": gold("bible-test", unpointed),
        "`mishnaic-test`": gold("mishnaic-test"),
        "`medieval-test`": gold("medieval-test"),
        "Literary, model-labelled": literary(),
    }
    header = (
        "% right",
        "Tokens",
        "Documents read as",
        "`best`",
        "Read as modern",
        "Peer",
        "p ≥ 0.99: right; of tokens",
    )
    print_table(header, (row(*each) for each in sets.items()))
