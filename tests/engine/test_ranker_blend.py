import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from duckseg.context.corpus import Corpus
from duckseg.context.levels import LEVELS
from duckseg.methods.duck import duck
from duckseg.methods.duck.in_corpus import duck_over
from duckseg.methods.ranker import Blend, Signals, prior, refit
from duckseg.model import shipped_model
from duckseg.text.document import Document
from duckseg.util.arrays import argmax, softmax


def signals_of(*texts, weights=None):
    corpus = Corpus([Document(str(number), text) for number, text in enumerate(texts)])
    evidence = duck_over(corpus, np.arange(len(corpus)), LEVELS)
    scores = evidence.scores((weights or shipped_model().duck.weights)(corpus.vocabulary.affixes, LEVELS))
    return corpus, Signals(
        evidence.batch,
        prior(shipped_model().ranker, corpus),
        scores,
        np.zeros(len(scores)),
        np.zeros(len(scores)),
    )


def probabilities(signals, blend=None):
    return softmax((blend or shipped_model().blend).scores(signals), signals.batch.first)


def chance_of_the_second(of_the_network, here=(0, 0), elsewhere=(0, 0)):
    _, signals = signals_of("בצל")
    network = np.log([1 - of_the_network, of_the_network])
    votes = {"document_votes": np.array(here, float), "corpus_votes": np.array(elsewhere, float)}
    return probabilities(replace(signals, prior=network, duck=np.zeros(2), **votes))[1]


def test_one_vote_in_the_document_overrules_the_network():
    assert chance_of_the_second(1e-5) < 0.001
    assert chance_of_the_second(1e-5, here=(0, 1)) > 0.5


def test_a_convention_wins_across_the_corpus():
    assert chance_of_the_second(0.2, elsewhere=(0, 1)) > 0.5 > chance_of_the_second(1e-5, elsewhere=(0, 1))
    assert chance_of_the_second(1e-5, elsewhere=(0, 2)) > 0.5


def test_votes_do_not_revive_what_the_points_rule_out():
    assert chance_of_the_second(1e-6, here=(0, 1)) < 0.01


def test_mixed_votes_leave_it_to_the_sentence():
    assert chance_of_the_second(0.02, elsewhere=(3, 6)) < 0.2
    assert chance_of_the_second(0.98, elsewhere=(6, 3)) > 0.8


def test_a_weight_update_alone_moves_another_form():
    corpus, signals = signals_of("ישבתי ואכלתי בצל. הצל היה קריר. בשורה אחת. השורה ארוכה.")
    evidence = duck_over(corpus, np.arange(len(corpus)), LEVELS)
    weights = shipped_model().duck.weights(corpus.vocabulary.affixes, LEVELS)
    decided, other = corpus.words.index("בצל"), list(corpus.word).index(corpus.words.index("בשורה"))
    choices = np.where(corpus.word == decided, 0, -1)
    after = replace(signals, duck=evidence.scores(weights + evidence.step(weights, choices)))
    uncut = signals.batch.first[other]
    assert probabilities(after)[uncut] > probabilities(signals)[uncut]


def test_untrained_weights_do_no_harm():
    text = "המשטרה והשוטרים שמרו על הסדר במשך שלושה ימים, והמפגינים שבו לבתיהם בשלום."
    (_, fitted), (_, reset) = (
        signals_of(text),
        signals_of(text, weights=lambda a, _: duck.untrained_weights(a)),
    )
    assert np.abs(probabilities(fitted) - probabilities(reset)).max() < 0.1


def project_that_never_cuts_a_suffix():
    texts = [
        f"הם מכרו את {a} ואת {b}, וגם את {c}."
        for a in ("ביתם", "ספרו", "דירתה")
        for b in ("חנותם", "רכושו")
        for c in ("אדמתה", "שמו")
    ]
    corpus, signals = signals_of(*texts)
    has_suffix = corpus.vocabulary.suffix_length[signals.batch.candidate] > 0
    return corpus, signals, argmax(signals.prior - 100 * has_suffix, signals.batch.first)


def test_refit_learns_a_convention_for_an_affix():
    corpus, signals, choices = project_that_never_cuts_a_suffix()
    result = refit(shipped_model().blend, signals, choices, corpus.document)
    assert result.kept
    assert result.after < result.before
    assert result.blend.affixes["-ם"] < 0 < result.blend.duck
    assert Blend(**json.loads(json.dumps(asdict(result.blend)))) == result.blend


def test_refit_drops_what_does_not_carry_to_other_documents():
    corpus, signals = signals_of("בצל " * 20, "בצל " * 20)
    signals = replace(signals, prior=np.zeros(80), duck=np.zeros(80))
    result = refit(shipped_model().blend, signals, corpus.document.astype(int), corpus.document)
    assert (result.kept, result.blend) == (False, shipped_model().blend)
    assert result.after > result.before


@pytest.mark.parametrize("labelled", [0, 5])
def test_refit_waits_for_enough_gold(labelled):
    corpus, signals, choices = project_that_never_cuts_a_suffix()
    choices[labelled:] = -1
    assert not refit(shipped_model().blend, signals, choices, corpus.document).kept
