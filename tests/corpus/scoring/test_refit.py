from dataclasses import replace

import numpy as np
import pytest

from duckseg.formats.reading import read_paths
from tests.support.simulation import Treebank
from tests.support.store import import_all
from webapp.corpus.learned import weights
from webapp.corpus.library import projects
from webapp.corpus.review import queue
from webapp.corpus.scoring import refits
from webapp.corpus.scoring.scored import Scored
from webapp.corpus.text.copies import open_copy


@pytest.fixture
def space(space):
    return projects.configure(space, replace(space.settings, method="duck"))


def errors(treebank):
    return sum(not right for right, _ in treebank.outcomes().values())


@pytest.mark.parametrize("name", ["wiki-dev", "knesset-dev"])
def test_a_refit_on_the_queues_decisions_does_not_harm_the_rest(space, shared, name):
    treebank = Treebank(space, shared / f"data/gold/{name}.conllu")
    for item in queue.next_items(space.reopened(), 200):
        treebank.decide(item.copy.id, item.spans)
    before = errors(treebank)
    assert refits.refit_weights(space.reopened()).startswith("Refitted")
    assert errors(treebank) <= 1.01 * before  # Any refit flips a few close calls either way.


def test_a_refit_on_a_treebank_recovers_from_a_reset_and_learns_its_scheme(space, shared):
    path = shared / "data/older/gold/bible-dev-own-scheme.tsv"
    sources = (replace(each, variety="modern") for each in read_paths([path], gold=True))
    copies = [open_copy(space, id) for id in import_all(space, sources).documents]

    def wrong():
        scored = Scored(space.reopened(), [(copy, np.flatnonzero(copy.table.ambiguous)) for copy in copies])
        return int((scored.best != scored.gold_choices).sum())

    shipped = wrong()
    weights.reset(space, "untrained")
    refits.refit_weights(space.reopened())
    assert wrong() < 0.8 * shipped
