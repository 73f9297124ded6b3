"""The parts of training that need no PyTorch."""

import numpy as np
import pytest

from duckseg.context.corpus import Corpus
from duckseg.formats.reading import read_paths
from duckseg.methods.ranker.letters import Letters
from duckseg.methods.ranker.model import LostSpaceWeights
from duckseg.methods.ranker.points import PointedTokens
from duckseg.model import shipped_model
from duckseg.text.document import VARIETIES, Document, cuts_of
from duckseg.training.homographs import Homographs
from duckseg.training.points import train_points
from duckseg.training.ranker.conventions import hedged
from duckseg.training.ranker.labels import Gold
from duckseg.training.ranker.lost_spaces import fit_lost_spaces
from duckseg.training.ranker.readings import Readings
from duckseg.training.ranker.tags import Tag, tag_table
from duckseg.training.sources import affixes_of, model_labelled, sources_in


@pytest.fixture(scope="module")
def gold(shared):
    def read(name):
        return list(read_paths([shared / "data/gold" / name], True))

    return Gold.of([(read(f"{name}-train.tsv"), read(f"{name}-dev.conllu")) for name in ("knesset", "wiki")])


def test_the_shipped_lost_space_weights_are_those_that_train_and_dev_give(gold):
    ranker = shipped_model().rankers["modern"]
    fitted = fit_lost_spaces(ranker.lexicon, gold, np.ones(len(gold.choices), bool))
    assert fitted == pytest.approx(ranker.lost_spaces, rel=0.05)


def test_gold_with_no_lost_space_gives_weights_that_find_none(gold):
    assert (
        fit_lost_spaces(shipped_model().rankers["modern"].lexicon, gold, gold.choices >= 0)
        == LostSpaceWeights()
    )


def test_the_model_labelled_list_has_no_form_of_the_dev_gold(shared):
    dev = Corpus(list(read_paths(list((shared / "data/gold").glob("*-dev.conllu")), True)))
    readings = Readings(model_labelled("readings", "modern"), affixes_of("modern"))
    assert readings.marks(readings.vocabulary).sum() >= len(readings.vocabulary) > 0
    assert not readings.marks(dev.vocabulary).any()


@pytest.mark.parametrize("variety", VARIETIES)
def test_each_shipped_ranker_has_the_affixes_that_training_gives_it(variety):
    assert shipped_model().rankers[variety].affixes.lists == affixes_of(variety).lists


def test_the_rabbinic_list_has_candidates_only():
    readings = Readings(model_labelled("readings", "rabbinic"), affixes_of("rabbinic"))
    assert readings.marks(readings.vocabulary).sum() >= len(readings.vocabulary) > 10_000


def test_each_homograph_sentence_labels_one_token():
    homographs = Homographs.of(model_labelled("homographs", "modern"))
    assert set(np.bincount(homographs.corpus.document, homographs.choices >= 0)) == {1}
    assert 0.05 < homographs.is_dev.mean() < 0.15


def test_no_source_is_a_test_file_and_the_medieval_gold_is_never_trained_on(shared):
    sources = sources_in(shared / "data")
    assert list(sources) == list(VARIETIES)
    assert [path for each in sources.values() for path in each.paths if "-test" in path] == []
    for each in sources.values():
        trained = [
            *each.raw,
            *each.borrowed,
            *(path for pair in each.treebanks for path in pair[: 1 + each.trains_on_dev]),
        ]
        assert not any("medieval" in path for path in trained)


def test_a_folder_of_ones_own_treebank_trains_the_modern_ranker_alone(tmp_path):
    for name in ("gold/own-train.tsv", "gold/own-dev.conllu", "raw/a.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    [sources] = sources_in(tmp_path).values()
    assert sources.paths == ["gold/own-train.tsv", "gold/own-dev.conllu", "raw/a.txt"]


def test_a_form_has_the_tags_of_all_its_entries(tmp_path):
    entries = (
        "שתה\tשָׁתִינוּ\tV;1;PL;PST\nבן\tבנו\tN;SG;PSSD;PSS3S;MASC\nבנה\tבנו\tV;3;PL;PST\nבן\tהבן\tN;SG;DEF\n"
    )
    (tmp_path / "unimorph.tsv").write_text(entries, "utf-8")
    found = tag_table(tmp_path)[Letters(["שתינו", "בנו", "הבן"]).whole_keys()]
    assert found.tolist() == [Tag.PAST_VERB, Tag.PAST_VERB | Tag.POSSESSED, 0]


def test_points_learnt_on_some_words_cut_others():
    cut, whole = ["הַסֵּפֶר", "הַדֶּלֶת", "הַכֶּלֶב", "הַמֶּלֶךְ"], ["הִפְסִיק", "הִדְלִיק", "הִכְנִיס", "הִמְשִׁיךְ"]
    gold = [Document("", word, gold={(0, len(word)): (2,) * (word in cut)}) for word in cut + whole]
    unseen = Corpus([Document("", "הַבֶּגֶד הִבְטִיחַ")])
    scores = train_points(Corpus(gold), Corpus([])).evidence(PointedTokens.among(unseen, np.arange(2)))
    assert (scores[1::2] > scores[::2]).tolist() == [True, False]


def cut_against_whole(word, headwords):
    """How many times likelier the word's points are with its last letter cut off."""
    cut, whole = ["סִפְר|וֹ", "דַּרְכּ|וֹ", "רַגְל|וֹ", "אַרְצ|וֹ"], ["סָפְרוּ", "דָּרְכוּ", "רָקְדוּ", "גָּדְלוּ"]
    points = train_points(*(Corpus(list(map(with_gold, each))) for each in (cut + whole, headwords)))
    uncut, suffixed = points.evidence(PointedTokens.among(Corpus([Document("", word)]), np.arange(1)))
    return suffixed / uncut


def with_gold(pieces):
    word = pieces.replace("|", "")
    return Document("", word, gold={(0, len(word)): cuts_of(pieces.split("|"))})


def test_points_speak_less_for_a_suffix_once_headwords_end_so_too():
    alone = cut_against_whole("טַנְגּוֹ", [])
    assert 1 < cut_against_whole("טַנְגּוֹ", ["רַדְיוֹ", "סוֹלוֹ"]) < alone / 2
    assert cut_against_whole("טַנְגּוֹ", ["אֲגַדּוּ"]) == alone


def test_points_that_both_readings_are_known_with_say_nothing():
    assert cut_against_whole("דַּרְכּוֹ", []) > 10
    assert cut_against_whole("דַּרְכּוֹ", ["דַּרְכּוֹ"]) == 1


def test_a_word_that_modern_gold_keeps_whole_is_in_doubt_in_later_prose():
    batch = Corpus([Document("", "לעד")]).batch(np.arange(1))
    is_cut, is_whole = np.array([False, True]), np.array([True, False])
    assert hedged(is_cut * 1.0, batch, is_cut, is_whole) == pytest.approx([0.55, 0.45])
    assert hedged(is_cut * 1.0, batch, is_cut, is_cut) == pytest.approx([0, 1])
