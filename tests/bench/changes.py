"""How many unchanged tokens a new version keeps, how many it misplaces, and how long the matching takes.

python -m tests.bench.changes
"""

import random
import time

import numpy as np

from duckseg.formats.reading import read_paths
from duckseg.text.changes import unchanged
from duckseg.text.document import Document
from duckseg.text.tokenizer import tokens_of
from tests.bench.common import DATA


def edited(tokens, share, longest, chance, stock):
    """Adds, drops or replaces up to `longest` tokens at that share of places. A new one has index -1.

    A replacement neither begins nor ends like what it replaces, since that part would be no change.
    """
    result, at = [], 0
    while at < len(tokens):
        if chance.random() < share:
            kind, start = chance.choice(("insert", "delete", "replace")), chance.randrange(len(stock))
            added = [] if kind == "delete" else stock[start : start + chance.randint(1, longest)]
            dropped = [] if kind == "insert" else tokens[at : at + chance.randint(1, longest)]
            if added and dropped and (added[0][1] == dropped[0][1] or added[-1][1] == dropped[-1][1]):
                result += dropped
            else:
                result += [(-1, *token[1:]) for token in added]
            at += len(dropped)
        result += tokens[at : at + 1]
        at += 1
    return result


def sentences(tokens):
    starts = [0, *(index for index, (_, _, opens) in enumerate(tokens) if opens and index)]
    return list(map(range, starts, [*starts[1:], len(tokens)]))


def measure(name, old, new):
    truth = np.full(len(old), -1)
    for place, (index, _, _) in enumerate(new):
        if index >= 0:
            truth[index] = place
    arguments = [token[1] for token in old], [token[1] for token in new], sentences(old), sentences(new)
    start = time.process_time()
    found = unchanged(*arguments)
    seconds = time.process_time() - start
    is_word = np.array([len(word) > 1 for _, word, _ in old])
    kept, wrong = (found == truth)[is_word & (truth >= 0)], ((found >= 0) & (found != truth))[is_word]
    print(f"| {name} | {len(old):,} | {kept.sum():,} of {len(kept):,} | {wrong.sum():,} | {seconds:.2f} s |")


def read(path, most):
    tokens = []
    for document in read_paths([path]):
        if isinstance(document, Document) and len(tokens) < most:
            own = tokens_of(document)
            tokens += zip(own.words(document.text), (own.breaks > 0).tolist(), strict=True)
    return [(index, *token) for index, token in enumerate(tokens[:most])]


def main():
    tokens = read(DATA / "raw", 200_000)
    text, stock, chance = tokens[:100_000], tokens[100_000:], random.Random(0)
    print("| Change | Tokens | Unchanged words found | Words misplaced | Time |\n|---|---|---|---|---|")
    measure("One word in 100", text, edited(text, 0.01, 1, chance, stock))
    measure("One word in 5", text, edited(text, 0.2, 1, chance, stock))
    measure("Phrases of up to 8 tokens", text, edited(text, 0.02, 8, chance, stock))
    measure("Passages of up to 100 tokens", text, edited(text, 0.002, 100, chance, stock))
    measure("Another text altogether", text, [(-1, *token[1:]) for token in stock])
    refrain = [(index, *text[index % 500][1:]) for index in range(len(text))]
    measure("One word in 1,000, in a page repeated", refrain, edited(refrain, 0.001, 1, chance, stock))


if __name__ == "__main__":
    main()
