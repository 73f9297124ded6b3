"""Accuracy and speed of segmentation beside the peer's, as the tables of docs/development/accuracy.md.

    python -m tests.bench.segment [peer] [methods] [levels] [links]

With no argument it prints them all. The first run installs and trains the peer in the user's cache folder.
"""

import sys
from functools import cache

from duckseg.context.levels import LEVELS
from duckseg.evaluation.scores import evaluate
from duckseg.formats.reading import Problem, read_paths
from duckseg.methods.thorough import installation
from duckseg.pipeline import METHODS
from tests.bench import peer
from tests.bench.common import DATA, print_table, run_command

WIKIPEDIA = (DATA / "raw/wikipedia_articles", DATA / "raw/wikipedia_excerpts")
TESTS = (DATA / "gold/wiki-test.conllu", DATA / "gold/knesset-test.conllu")
SEGMENT = ("segment", "--format", "tsv")
SENTENCE = ["ישבתי", "ואכלתי", "בצל", "."]


@cache
def documents(*paths):
    results = list(read_paths(paths, gold=paths[0].parent.name == "gold"))
    for problem in (each for each in results if isinstance(each, Problem)):
        print(f"Left out {problem}", file=sys.stderr)
    return [each for each in results if not isinstance(each, Problem)]


def table(title, header, rows):
    print(f"\n### {title}\n")
    print_table(header, rows)


def percents(*shares):
    return " / ".join(f"{share['percent']:.2f}" for share in shares)


def against_peer():
    program = peer.command()
    # Timed first: a child's peak memory is never reported below its parent's. The median skips a cold cache.
    our_start = sorted(run_command(*SEGMENT, "-", text=" ".join(SENTENCE)).seconds for _ in range(5))[2]
    peer_start = sorted(run_command(program=program, text="\n".join(SENTENCE)).seconds for _ in range(5))[2]
    seconds, memory, _, output = run_command(*SEGMENT, *WIKIPEDIA, keep_output=True)
    words = [line.partition("\t")[0] for line in output.split("\n") if "\t" in line]
    peer_seconds, peer_memory, *_ = run_command(program=program, text="\n".join(words), keep_output=True)
    reports = [evaluate(documents(path)) for path in TESTS]
    calibrations = [report["calibration"] for report in reports]
    unlabelled = evaluate(documents(TESTS[0]), "self-trained", LEVELS, documents(*WIKIPEDIA), words=False)
    rows = [
        (
            "Tokens exactly right, %",
            percents(*(report["tokens"]["all"] for report in reports)),
            percents(*(peer.accuracy(documents(path)) for path in TESTS)),
        ),
        ("Word F1 from raw text", " / ".join(f"{report['words']['f1']:.2f}" for report in reports), ""),
        ("Answers with p ≥ 0.99: % right", percents(*(each["sure"] for each in calibrations)), ""),
        (
            "Answers with p ≥ 0.99: % of tokens",
            " / ".join(f"{each['sure_coverage_percent']:.2f}" for each in calibrations),
            "",
        ),
        (
            f"Raw Wikipedia, {len(words):,} tokens, whole process",
            f"{seconds:.1f} s, {peer_seconds / seconds:.1f} times as fast",
            f"{peer_seconds:.1f} s",
        ),
        ("Its peak memory", f"{memory:.0f} MB", f"{peer_memory:.0f} MB"),
        ("One sentence from a cold start", f"{our_start:.2f} s", f"{peer_start:.2f} s"),
        (
            "`self-trained` on wiki-test, prefixes alone: % of ambiguous / all",
            percents(unlabelled["prefixes"]["ambiguous"], unlabelled["prefixes"]["all"]),
            "",
        ),
    ]
    table("Beside the peer", ("wiki-test / knesset-test", "DUCK", "RFTokenizer"), rows)


def every_method():
    def row(method, unknown_words=False):
        reports = [
            evaluate(documents(path), method, LEVELS, documents(*WIKIPEDIA), unknown_words, words=False)
            for path in TESTS
        ]
        shares = [
            ("tokens", "all"),
            ("tokens", "ambiguous"),
            ("tokens", "unknown"),
            ("prefixes", "ambiguous"),
        ]
        name = f"`{method}{' --unknown-words' * unknown_words}`"
        return name, *(percents(*(report[measure][kind] for report in reports)) for measure, kind in shares)

    header = ("wiki-test / knesset-test", "All", "Ambiguous", "Unknown", "Prefixes alone, ambiguous")
    methods = [each for each in METHODS if each != "thorough" or installation.is_set_up()]
    table("Every method", header, [*map(row, methods), row("duck", True), row("best", True)])


def by_level(title, scored, context, measures, ladder):
    def row(name, levels):
        reports = {method: evaluate(scored, method, levels, context, words=False) for method in measures}
        return name, *(percents(*reports[method][measure].values()) for method, measure in measures.items())

    rows = [row(f"up to {level}", LEVELS[: LEVELS.index(level) + 1]) for level in ladder]
    header = (
        "all / ambiguous / unknown",
        *(f"`{method}`, {measure}" for method, measure in measures.items()),
    )
    table(title, header, [*rows, row("language alone", ("language",))])


def every_level():
    measures = {"published": "prefixes", "self-trained": "prefixes", "duck": "prefixes", "best": "tokens"}
    by_level(
        "What each level adds, on wiki-test", documents(TESTS[0]), documents(*WIKIPEDIA), measures, LEVELS
    )


def on_links():
    measures = dict.fromkeys(("published", "self-trained", "duck", "best"), "links")
    pages = documents(*sorted((DATA / "wiki").rglob("*.wikitext")))
    by_level("On wiki-links", pages, (), measures, ("document", "corpus", "language"))


PARTS = {"peer": against_peer, "methods": every_method, "levels": every_level, "links": on_links}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
