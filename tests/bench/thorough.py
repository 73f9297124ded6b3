"""`thorough` beside `best` and the peer. `python -m tests.bench.thorough`, after `duck encoder`"""

from dataclasses import replace

import numpy as np

from duckseg.evaluation.scores import evaluate
from duckseg.pipeline import segment
from duckseg.text.document import Document, cuts_of
from duckseg.text.tokenizer import tokens_of
from duckseg.training.sources import model_labelled
from tests.bench import peer
from tests.bench.annotator import GOAL
from tests.bench.common import DATA, print_table, run_command
from tests.bench.segment import SEGMENT, TESTS, WIKIPEDIA, documents, percents

METHODS = ("best", "thorough")
ARTICLES = sorted(WIKIPEDIA[0].iterdir())[:24]


def homographs():
    found = []
    for line in (DATA.parent / "cases/homographs.tsv").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            sentence, reading = line.split("\t")[:2]
            document = Document(str(len(found)), sentence)
            document.tokens = tokens_of(document)
            span = document.tokens.spans()[document.tokens.words(sentence).index(reading.replace("|", ""))]
            document.gold[span] = cuts_of(reading.split("|"))
            found.append(document)
    return found


def outcomes(gold, method):
    """For each token with gold, the probability of the answer and whether it is wrong."""
    pairs = []
    for document, answer in zip(
        gold, segment([replace(each, gold={}) for each in gold], method), strict=True
    ):
        for token, span in enumerate(answer.tokens.spans()):
            if span in document.gold:
                cuts, probability = answer.ranked(token)[0]
                pairs.append((probability, cuts != document.gold[span]))
    return np.array(sorted(pairs, key=lambda pair: pair[0])).T


def decisions(gold, method):
    """Per 1,000 tokens, taking them one at a time, least sure first, with no learning."""
    _, is_wrong = outcomes(gold, method)
    left = is_wrong.sum() - np.append(0, is_wrong.cumsum())
    return f"{1000 * np.argmax(left <= (1 - GOAL) * len(is_wrong)) / len(is_wrong):.1f}"


def column(method, cases, words, peer_seconds):
    reports = [evaluate(documents(path), method) for path in TESTS]
    written = {
        line.partition("[")[2].partition("]")[0].replace("|", "")
        for line in model_labelled("homographs", "modern")
    }
    unwritten = [each for each in cases if each.text[slice(*next(iter(each.gold)))] not in written]
    (probability, is_wrong), (_, unwritten_wrong) = outcomes(cases, method), outcomes(unwritten, method)
    run = run_command(*SEGMENT, "--method", method, *ARTICLES)
    return {
        "Tokens right, %": percents(*(each["tokens"]["all"] for each in reports)),
        "Word F1": " / ".join(f"{each['words']['f1']:.2f}" for each in reports),
        "p ≥ 0.99: % right": percents(*(each["calibration"]["sure"] for each in reports)),
        "Decisions per 1,000 to 99.5%": " / ".join(decisions(documents(path), method) for path in TESTS),
        f"Homographs right, of {len(cases)}": f"{len(cases) - is_wrong.sum():.0f}",
        "Wrong with p ≥ 0.9; with p ≥ 0.99": "; ".join(
            f"{is_wrong[probability >= p].sum():.0f}" for p in (0.9, 0.99)
        ),
        f"On new words, of {len(unwritten)}": f"{len(unwritten) - unwritten_wrong.sum():.0f}",
        f"{len(words):,} tokens, whole process": f"{run.seconds:.1f} s, {run.megabytes:,.0f} MB",
        "Speed ÷ the peer's": f"{peer_seconds / run.seconds:.2f}",
    }


if __name__ == "__main__":
    words = [word for each in documents(*ARTICLES) for word in tokens_of(each).words(each.text)]
    seconds = run_command(program=peer.command(), text="\n".join(words)).seconds
    cases = homographs()
    columns = [column(method, cases, words, seconds) for method in METHODS]
    rows = ([name, *(each[name] for each in columns)] for name in columns[0])
    print_table(["wiki-test / knesset-test", *(f"`{each}`" for each in METHODS)], rows)
    print(f"The peer has {percents(peer.accuracy(cases))}% of the homographs right.")
