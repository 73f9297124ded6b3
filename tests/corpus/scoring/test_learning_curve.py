from dataclasses import replace

from tests.support.simulation import weight_curve
from webapp.corpus.learned import weights
from webapp.corpus.library import projects


def test_confirming_one_treebank_raises_accuracy_on_another(space, shared):
    space = projects.configure(space, replace(space.settings, method="duck"))
    weights.reset(space, "untrained")
    gold = shared / "data/gold"
    first, last = weight_curve(
        space, gold / "wiki-dev.conllu", gold / "knesset-dev.conllu", stops=()
    ).values()
    assert last >= first + 5
