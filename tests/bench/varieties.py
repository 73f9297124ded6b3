"""How documents and single sentences are classified, by a classifier that has not seen them.

    python -m tests.bench.varieties [classifier] [errors]

`errors` sets the first range of errors left beside the truth, for each dev file read as its own variety.
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from duckseg.context.corpus import Corpus
from duckseg.formats.reading import read_paths
from duckseg.text.document import VARIETIES, Document
from duckseg.text.tokenizer import tokens_of
from duckseg.training.sources import CLASSIFIED
from duckseg.training.varieties import train_varieties
from tests.bench.common import DATA, print_table
from tests.support.annotator import Annotator, documents_of, unpointed

UNSEEN = [
    "gold/*-train.tsv",
    "gold/*-dev.conllu",
    "older/gold/*-dev.tsv",
    "older/gold/mishnaic-train.tsv",
    "older/raw/pointed_literature",
]
MOST_SENTENCES = 500


def read(data, patterns):
    paths = [path for pattern in patterns for path in sorted(data.glob(pattern))]
    return {path.stem: [each for each in read_paths([path]) if isinstance(each, Document)] for path in paths}


def sentences(documents):
    spans = [
        (each.text, tokens.starts[run.start], tokens.ends[run.stop - 1])
        for each in documents
        for tokens in [tokens_of(each)]
        for run in tokens.sentences()
        if len(run) >= 4
    ]
    chosen = random.Random(0).sample(spans, min(MOST_SENTENCES, len(spans)))
    return [Document("", text[start:end]) for text, start, end in chosen]


def classifier(data):
    training, held_out = {}, {}
    for name, patterns in CLASSIFIED.items():
        sets = read(data, [each for each in patterns if each not in UNSEEN])
        training[name] = [each for own in sets.values() for i, each in enumerate(own) if i % 5 != 3]
        held_out |= {source: own[3::5] for source, own in sets.items()}
    trained = train_varieties(training)
    print(f"{'':<22}documents, then sentences: {' / '.join(VARIETIES)}")
    for source, documents in (held_out | read(data, UNSEEN)).items():
        counts = (Counter(trained.varieties(Corpus(each))) for each in (documents, sentences(documents)))
        print(f"{source:<22}", *(f"{' / '.join(str(c[name]) for name in VARIETIES):>18}" for c in counts))


def errors(data):
    bible, medieval = (
        (data / f"older/gold/{name}-dev.tsv").read_text("utf-8") for name in ("bible", "medieval")
    )
    rows = []
    for name, text in {"bible-dev": bible, "unpointed": unpointed(bible), "medieval-dev": medieval}.items():
        with tempfile.TemporaryDirectory() as folder:
            found = Annotator(Path(folder), documents_of(text), lambda _: "all", variety="").errors()["all"]
        rows.append(
            [name, str(found["true"]), f"{found['shown']:.0f}", "{:.0f}–{:.0f}".format(*found["range"])]
        )
    print_table(["Errors left", "True", "Expected", "Range"], rows)


if __name__ == "__main__":
    for trial in (classifier, errors):
        if trial.__name__ in sys.argv or not sys.argv[1:]:
            trial(DATA)
