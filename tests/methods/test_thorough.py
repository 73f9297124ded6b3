"""`thorough` in the library and the commands, with a tiny encoder but for the last test."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import duckseg
from duckseg.candidates.affixes import affixes_for, shipped_lists
from duckseg.context.corpus import Corpus
from duckseg.errors import UserError
from duckseg.methods.thorough import installation, loading
from duckseg.methods.thorough.adapter import BlendWeights
from duckseg.methods.thorough.blend import blended, reread
from duckseg.methods.thorough.conventions import under_lists
from duckseg.methods.thorough.passages import passages
from duckseg.pipeline import segment
from duckseg.text.document import Document, pieces_of
from tests.support.encoder import HOMOGRAPHS
from webapp.cli import duck

EVEN = BlendWeights(1.0, 1.0)


def doubts(text, **options):
    [result] = segment([Document("text", text)], **options)
    return np.array([1 - result.ranked(token)[0][1] for token in range(len(result.words))])


def test_it_changes_the_doubtful_tokens_alone_and_tells_how_far_it_is(tiny_encoder):
    told = []
    best = doubts(HOMOGRAPHS, method="best")
    thorough = doubts(HOMOGRAPHS, method="thorough", on_progress=lambda *counts: told.append(counts))
    assert told[0][0] == 0 and 0 < (best != thorough).sum() <= told[0][1] < len(best) / 2
    assert (best == thorough)[best < 0.001].all()


def test_other_varieties_keep_their_rankers_prior(tiny_encoder):
    documents = [Document(name, HOMOGRAPHS, variety=name) for name in ("rabbinic", "modern", "biblical")]
    pairs = zip(segment(documents, "best"), segment(documents, "thorough"), strict=True)
    assert [np.array_equal(a.probabilities, b.probabilities) for a, b in pairs] == [True, False, True]


def test_a_passage_stays_in_its_sentence_and_document_and_is_never_long():
    corpus = Corpus([Document("a", "ישבנו בצל. אכלנו בצל"), Document("b", "בצל " * 100)])
    found = list(passages(corpus, np.flatnonzero(corpus.form == corpus.form[1])))
    assert [each.forms for each in found[:2]] == [["ישבנו", "בצל", "."], ["אכלנו", "בצל"]]
    assert sum(len(each.asked) for each in found) == 102 and max(len(each.forms) for each in found) <= 40


def believing(reading):
    """An encoder that gives this reading 0.999."""

    def ask(asked):
        [[form]], [[options]] = ([getattr(each, name) for each in asked] for name in ("forms", "candidates"))
        is_it = np.array(["|".join(pieces_of(form, cuts)) == reading for cuts in options])
        assert is_it.any()
        return np.log(np.where(is_it, 0.999, 0.001 / (len(options) - 1)))

    return ask


def after_rereading(reading, lists):
    """By reading, starting from an even prior."""
    form, own = reading.replace("|", ""), affixes_for({**shipped_lists(), **lists})
    options = ["|".join(pieces_of(form, cuts)) for cuts in own.pattern(form).cuts]
    ask = under_lists(own, affixes_for(), believing(reading))
    prior = np.log(np.full(len(options), 1 / len(options)))
    found = np.exp(reread(Corpus([Document("", form)], own), np.array([0]), prior, ask, EVEN))
    assert found.sum() == pytest.approx(1, abs=1e-3)
    return dict(zip(options, found, strict=True))


@pytest.mark.parametrize(
    ("believed", "lists", "likeliest"),
    [
        ("בית|ם", {}, "בית|ם"),
        ("בית|ם", {"suffixes": []}, "ביתם"),
        ("ל|בית|ם", {"suffixes": []}, "ל|ביתם"),
        ("ל|כם", {"suffixes": []}, "לכם"),
        ("ו|ה|בית", {"prefixes": [["ו"], ["ב"]]}, "ו|הבית"),
    ],
)
def test_the_encoders_belief_goes_to_the_nearest_candidate_of_other_lists(believed, lists, likeliest):
    found = after_rereading(believed, lists)
    assert max(found, key=found.get) == likeliest
    assert found[likeliest] > (0.49 if believed == "ל|כם" else 0.99)


def test_a_prefix_that_the_encoder_never_saw_keeps_its_prior():
    found = after_rereading("טסת|י", {"prefixes": [["ט"]]})
    assert found["ט|סתי"] == pytest.approx(1 / len(found))
    assert found["טסתי"] < 0.01


def test_what_vowel_points_rule_out_stays_out():
    prior, encoder = np.log([0.6, 0.4, 1e-20]), np.log([1e-5, 1e-5, 1.0])
    assert np.exp(blended(prior, encoder, np.array([0, 3]), BlendWeights(0.6, 0.5)))[2] < 0.001


def test_a_passage_is_read_once_and_alike_in_any_company(tiny_encoder, monkeypatch):
    from duckseg.methods.thorough.network import Encoder

    corpus = Corpus([Document("", "קנינו בצל. ושתינו מים בצל העץ הגדול שבגינה. קנינו בצל.")])
    asked = list(passages(corpus, np.flatnonzero(corpus.vocabulary.sizes[corpus.form] > 1)))
    encoder = Encoder.trained(installation.home(), tiny_encoder)
    alone = np.concatenate([encoder.log_probabilities([each]) for each in asked])
    assert loading.load(tiny_encoder)(asked) == pytest.approx(alone, abs=1e-3)
    monkeypatch.setattr(Encoder, "forward", None)
    assert loading.load(tiny_encoder)(asked) == pytest.approx(alone, abs=1e-3)


def test_the_commands_the_library_and_spacy_agree(tiny_encoder, tmp_path):
    import spacy

    (tmp_path / "a.txt").write_text(HOMOGRAPHS, "utf-8")
    cut = duckseg.load(method="thorough").segment(HOMOGRAPHS)
    assert cut.marked() != duckseg.segment(HOMOGRAPHS).marked()
    assert run("segment", tmp_path / "a.txt", "--method", "thorough").stdout.strip() == cut.marked()
    config = {"nlp": {"tokenizer": {"@tokenizers": "duckseg.Tokenizer.v1", "method": "thorough"}}}
    words = [each.text for each in spacy.blank("he", config=config)(HOMOGRAPHS) if not each.is_space]
    assert words == [piece for token in cut for piece in token.pieces]
    lines = ("".join(f"{t.text}\t{'|'.join(t.pieces)}\n" for t in each.tokens) for each in cut.sentences)
    (tmp_path / "own.tsv").write_text("\n".join(lines), "utf-8")
    report = json.loads(run("evaluate", tmp_path / "own.tsv", "--method", "thorough", "--json").stdout)
    assert report["tokens"]["all"]["percent"] == 100 and report["warning"]


def run(*arguments):
    return CliRunner().invoke(duck, list(map(str, arguments)))


def test_without_the_encoder_it_says_how_to_get_it(no_encoder, tmp_path):
    with pytest.raises(UserError, match="duck encoder"):
        duckseg.load(method="thorough")
    (tmp_path / "a.txt").write_text("7", "utf-8")
    result = run("segment", tmp_path / "a.txt", "--method", "thorough")
    assert (result.exit_code, result.stdout) == (1, "") and "Run `duck encoder`" in result.stderr


def test_it_is_set_up_from_a_folder_that_has_the_right_files(tiny_encoder, monkeypatch, tmp_path):
    source = shutil.copytree(installation.home(), tmp_path / "source")
    monkeypatch.setenv("DUCK_ENCODER", str(tmp_path / "home"))
    weights = (source / "model.safetensors").read_bytes()
    (source / "model.safetensors").rename(source / "pytorch_model.bin")
    assert "has no model.safetensors" in run("encoder", "--from", source).stderr
    (source / "model.safetensors").write_bytes(weights[:-1])
    assert "model.safetensors from" in run("encoder", "--from", source).stderr
    assert not installation.is_set_up() and not list(installation.home().iterdir())
    (source / "model.safetensors").write_bytes(weights)
    assert "is ready" in run("encoder", "--from", source).stdout
    shutil.rmtree(source)
    assert installation.is_set_up() and not installation.wrong_files(installation.home())


def test_a_damaged_encoder_is_refused(tiny_encoder, monkeypatch, tmp_path):
    monkeypatch.setenv("DUCK_ENCODER", str(shutil.copytree(installation.home(), tmp_path / "home")))
    (tmp_path / "home/config.json").write_text("{}")
    with pytest.raises(UserError, match="is damaged"):
        duckseg.load(method="thorough").segment(HOMOGRAPHS)


def test_a_failed_download_names_the_cause(tiny_encoder, no_encoder, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    result = run("encoder")
    assert result.exit_code == 1 and "no route" in result.stderr and "--from" in result.stderr


def test_missing_packages_are_asked_of_pip(no_encoder, monkeypatch):
    listed = ["click>=8", "torch==2.13.0; extra == 'encoder'", "spacy; extra == 'spacy'"]
    commands = []
    monkeypatch.setattr(installation, "PACKAGES", ("a_package_that_is_missing",))
    monkeypatch.setattr("importlib.metadata.requires", lambda _: listed)
    monkeypatch.setattr(
        "subprocess.run", lambda command, **_: commands.append(command) or subprocess.CompletedProcess([], 1)
    )
    assert "pip could not install" in run("encoder").stderr
    assert [command[-2:] for command in commands] == [["--disable-pip-version-check", "torch==2.13.0"]]


OFFLINE = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
from webapp.cli import main
main()
"""


def test_the_real_encoder_tells_a_verb_from_a_noun_and_contacts_no_host():
    if os.environ.get("CI") and not installation.is_set_up():
        installation.download()
    if not installation.is_set_up():
        pytest.skip("needs the encoder, which `duck encoder` sets up")
    result = subprocess.run(
        [sys.executable, "-c", OFFLINE, "segment", "-", "--method", "thorough"],
        input="הוא אוהב את שמה. היא שמה את הספר על המדף.",
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.strip() == "הוא אוהב את שמ|ה. היא שמה את ה|ספר על ה|מדף."
