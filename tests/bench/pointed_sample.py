"""Draws the words that `pointed.tsv` labels. `python -m tests.bench.pointed_sample`"""

import random
from collections import Counter

from duckseg.candidates.affixes import affixes_for
from duckseg.methods.ranker.vowels import has_points
from duckseg.text.document import Document
from duckseg.text.tokenizer import tokens_of
from tests.bench.common import DATA

SEED = 0
KINDS = {
    "scattered": (("raw/*/*.txt",), 500, 8),
    "modern": (("files/niqqud_basic_law_jerusalem.txt", "files/niqqud_wiki_cigar.txt"), 200, 100),
    "literary": (("older/raw/literature/*.txt", "older/raw/pointed_literature/*.txt"), 400, 2),
}
"""Each kind's files, how many words are drawn, and the most from one file."""
_OPENING = {"literary": 3000}
"""Only so many characters of these files are drawn from, or two epics would fill the sample."""


def drawn(kind):
    """Pointed words with several candidates. Files go to the two parts in turn, as they are first drawn."""
    (patterns, count, most), affixes, words = KINDS[kind], affixes_for(), []
    for path in sorted(path for pattern in patterns for path in DATA.glob(pattern)):
        text, start = path.read_text("utf-8"), 0
        for line in text.splitlines(keepends=True):
            if has_points(line) and start < _OPENING.get(kind, len(text)):
                for first, last in tokens_of(Document("", line)).spans():
                    if has_points(word := line[first:last]) and len(affixes.options(word)) > 1:
                        words.append((path.relative_to(DATA).as_posix(), start + first, start + last))
            start += len(line)
    random.Random(SEED).shuffle(words)
    taken, parts, sample = Counter(), {}, []
    for name, start, end in words:
        if taken[name] < most and len(sample) < count:
            taken[name] += 1
            sample.append((kind, parts.setdefault(name, ("dev", "test")[len(parts) % 2]), name, start, end))
    return sorted(sample, key=lambda each: each[2:])


if __name__ == "__main__":
    for kind in KINDS:
        for row in drawn(kind):
            print(*row, sep="\t")
