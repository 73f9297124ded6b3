"""How documents and single sentences are classified, by a classifier that has not seen them.

python -m tests.bench.varieties
"""

import random
from collections import Counter

from duckseg.context.corpus import Corpus
from duckseg.formats.reading import read_paths
from duckseg.text.document import VARIETIES, Document
from duckseg.text.tokenizer import tokens_of
from duckseg.training.varieties import train_varieties
from tests.bench.common import DATA

SOURCES = {
    "modern": ["raw/*"],
    "rabbinic": [f"older/raw/{name}" for name in ("mishnah", "bavli", "mishneh_torah", "shulchan_arukh")],
    "biblical": ["older/gold/bible-train.tsv"],
    "literary": ["older/raw/literature"],
}
UNSEEN = [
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


def main(data):
    training, held_out = {}, {}
    for name, patterns in SOURCES.items():
        sets = read(data, patterns)
        training[name] = [each for own in sets.values() for i, each in enumerate(own) if i % 5 != 3]
        held_out |= {source: own[3::5] for source, own in sets.items()}
    classifier = train_varieties(training)
    print(f"{'':<22}documents, then sentences: {' / '.join(VARIETIES)}")
    for source, documents in (held_out | read(data, UNSEEN)).items():
        counts = (Counter(classifier.varieties(Corpus(each))) for each in (documents, sentences(documents)))
        print(f"{source:<22}", *(f"{' / '.join(str(c[name]) for name in VARIETIES):>18}" for c in counts))


if __name__ == "__main__":
    main(DATA)
