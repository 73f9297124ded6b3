"""How often the right candidate has a meaning or a precedent. `python -m tests.bench.meanings`

The table is built without the dev files. An affix's role alone does not count as a meaning.
"""

from collections import Counter

import duckseg
from duckseg.candidates.affixes import affixes_for
from duckseg.meanings.candidate import meaning_of
from duckseg.text.forms import form_cuts, form_of
from duckseg.training.meanings.building import DEV, build
from tests.bench.common import DATA, print_table
from tests.bench.segment import documents

DOUBT = 0.01
"""From here on, Read shades a token."""


def doubtful(gold, method):
    """Each doubtful token's form and gold cuts."""
    segmentations = duckseg.load(method=method).segment_all(each.text for each in gold)
    for document, segmentation in zip(gold, segmentations, strict=True):
        for token in segmentation:
            cuts = document.gold.get((token.start, token.end))
            if cuts is not None and 1 - token.p >= DOUBT:
                yield form_of(token.text), form_cuts(token.text, cuts)


def row(tokens, table):
    found = Counter()
    for form, cuts in tokens:
        meaning = meaning_of(form, cuts, affixes_for(), table)
        has_meaning = bool(meaning.senses or meaning.in_bible)
        has_precedent = any(each.times for each in meaning.precedents)
        found.update(meaning=has_meaning, precedent=has_precedent, either=has_meaning or has_precedent)
    return f"{len(tokens):,}", *(f"{100 * count / len(tokens):.1f}" for count in found.values())


def rows(table):
    gold = {name: documents(DATA / name) for name in DEV.values()}
    for method in ("best", "duck"):
        tokens = {name: list(doubtful(each, method)) for name, each in gold.items()}
        tokens["All"] = [token for each in tokens.values() for token in each]
        yield from ((method, name.split("/")[-1], *row(each, table)) for name, each in tokens.items())


if __name__ == "__main__":
    header = ["Doubted by", "File", "Tokens", "Meaning, %", "Precedent, %", "Either, %"]
    print_table(header, rows(build(DATA, with_dev=False)))
