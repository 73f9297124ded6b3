"""`best` on pointed words outside the Bible, beside the released main. `python -m tests.bench.pointed [dev]`

The `test` part is for reporting only: never tune on it or read its errors.
"""

import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from duckseg.evaluation.report import SURE
from duckseg.pipeline import segment
from duckseg.text.document import Document
from duckseg.text.forms import form_cuts
from tests.bench import released
from tests.bench.common import DATA, print_table
from tests.support.annotator import unpointed

KINDS = {
    "scattered": "Pointed words in unpointed modern text",
    "modern": "Fully pointed modern text",
    "literary": "Literature",
}
_AROUND = 600
"""So many characters on each side of a word are read with it."""
_RELEASED = """
import json, sys
from webapp.engine.document import Document
from webapp.engine.methods import segment
texts, starts = json.load(sys.stdin)
answers = segment([Document("", text) for text in texts])
print(json.dumps([each.ranked(list(each.tokens.starts).index(at))[0] for each, at in zip(answers, starts)]))
"""


class Word(NamedTuple):
    kind: str
    before: str
    text: str
    after: str
    cuts: tuple[int, ...]
    """Among its letters."""


def words_of(part):
    read, words = cache(lambda name: (DATA / name).read_text("utf-8")), []
    for line in Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            kind, own_part, name, start, end, cuts = line.split("\t")
            if own_part == part and cuts != "?":
                text, start, end = read(name), int(start), int(end)
                before, after = text[max(start - _AROUND, 0) : start], text[end : end + _AROUND]
                cuts = tuple(map(int, re.findall(r"\d+", cuts)))
                words.append(Word(kind, before, text[start:end], after, cuts))
    return words


def passages(words):
    return [each.before + each.text + each.after for each in words], [len(each.before) for each in words]


def answers(words):
    """Each word's likeliest cuts, and their probability."""
    texts, starts = passages(words)
    found = segment([Document("", text) for text in texts])
    return [
        each.ranked(list(each.tokens.starts).index(at))[0] for each, at in zip(found, starts, strict=True)
    ]


def released_answers(words):
    command, given = [sys.executable, "-P", "-c", _RELEASED], json.dumps(passages(words)).encode()
    done = subprocess.run(
        command, input=given, env=released.environment(), stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout)


def results(words, answer):
    """For each word: its kind, whether it is cut right, and whether the answer is sure."""
    return [
        (word.kind, form_cuts(word.text, tuple(cuts)) == word.cuts, probability >= SURE)
        for word, (cuts, probability) in zip(words, answer(words), strict=True)
    ]


def cell(rows):
    sure = [is_right for _, is_right, is_sure in rows if is_sure]
    return f"{sum(not is_right for _, is_right, _ in rows)}; {sure.count(False)} of {len(sure)}"


if __name__ == "__main__":
    words = words_of("dev" if "dev" in sys.argv else "test")
    stripped = [Word(kind, *map(unpointed, texts), cuts) for kind, *texts, cuts in words]
    columns = results(stripped, answers), results(words, released_answers), results(words, answers)
    table = []
    for name, kinds in [*((name, [kind]) for kind, name in KINDS.items()), ("All", KINDS)]:
        own = [[row for row in column if row[0] in kinds] for column in columns]
        table.append((name, len(own[0]), *map(cell, own)))
    print_table(
        ("Errors; errors among answers with p ≥ 0.99", "Words", "Points removed", "Released", "Now"), table
    )
