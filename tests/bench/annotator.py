"""The weights' learning curve, and the decisions needed for 99.5%. `python -m tests.bench.annotator`"""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from tests.bench.common import DATA, print_table
from tests.support.simulation import Treebank, by_the_queue, in_reading_order, weight_curve
from webapp.corpus.learned import weights
from webapp.corpus.library import projects
from webapp.corpus.review import queue
from webapp.corpus.storage.database import Store

GOAL = 99.5
RATES = (0, 5, 10, 15, 20, 25, 30, 45, 60, 100)
"""Decisions per 1,000 tokens."""


def curve_of(treebank, steps, accuracy):
    """The accuracy at each rate, and the rate at which it first reached the goal."""
    curve, reached, made = {0: accuracy()}, None, 0
    for taken in steps:
        made += taken
        rate = 1000 * made / treebank.size
        due = [each for each in RATES if each <= rate and each not in curve]
        # Beyond the table, looking less often only rounds the result up.
        if due or (reached is None and (rate <= RATES[-1] or made % 10 == 0)):
            now = accuracy()
            curve.update(dict.fromkeys(due, now))
            reached = reached or (rate if now >= GOAL else None)
        if reached and len(curve) == len(RATES):
            break
    return [*(f"{curve[rate]:.2f}" for rate in RATES), f"{reached:.1f}" if reached else "never"]


def without_learning(treebank):
    """The queue as it stood at first, each decision mending only the tokens that it showed."""
    right = {place: is_right for place, (is_right, _) in treebank.outcomes().items()}

    def steps():
        for item in queue.next_items(treebank.space, treebank.size):
            answers = Counter(treebank.answer(item.copy.id, span) for span in item.spans)
            right.update({(item.copy.id, span): True for span in item.spans if (item.copy.id, span) in right})
            yield 1 + len(item.spans) - max(answers.values())

    return curve_of(treebank, steps(), lambda: 100 * sum(right.values()) / len(right))


def main(db):
    space = projects.create(db, "weights")
    space = projects.configure(space, replace(space.settings, method="duck"))
    weights.reset(space, "untrained")
    stops = (10, 30, 100, 300, 1000, 3000)
    curve = weight_curve(space, DATA / "gold/wiki-dev.conllu", DATA / "gold/knesset-dev.conllu", stops)
    print_table(
        ["Decisions on wiki-dev", *curve],
        [["Right of knesset-dev's ambiguous", *(f"{each:.1f}" for each in curve.values())]],
    )

    rows = []
    for name in ("wiki-test", "knesset-test"):
        for order, steps in (
            ("queue", by_the_queue),
            ("no learning", None),
            ("reading order", in_reading_order),
        ):
            treebank = Treebank(projects.create(db, f"{name} {order}"), DATA / f"gold/{name}.conllu")
            figures = (
                curve_of(treebank, steps(treebank), treebank.accuracy)
                if steps
                else without_learning(treebank)
            )
            rows.append([f"{name}, {order}", *figures])
    print_table(["Decisions per 1,000 tokens", *RATES, f"To {GOAL}%"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Store(Path(folder)).db)
