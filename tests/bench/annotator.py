"""A simulated annotator, beside the released main.

`python -m tests.bench.annotator [halves] [goal] [schemes]`
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.bench import released
from tests.bench.common import DATA, print_table
from tests.support import schemes
from tests.support.annotator import HALVES, Annotator, documents_of, unpointed

OLDER = ("bible-test", "bible-dev-own-scheme", "mishnaic-test", "medieval-test")
MODERN = ("wiki-test", "knesset-test")
STOPS = (0, 100, 200, 300, 600)
GOAL = 0.995


def halves(annotator):
    """The errors in each half at each stop, while only one half is reviewed."""
    figures = []
    for stop in STOPS:
        annotator.review(stop, learn_every=10)
        figures.append(annotator.errors())
    return figures


def goal(annotator):
    """The decisions after which all of the text is right enough, between two looks by interpolation."""
    made, excess = 0, None
    while True:
        counted = annotator.errors().values()
        tokens = sum(each["tokens"] for each in counted)
        now = sum(each["true"] for each in counted) - (1 - GOAL) * tokens
        if now <= 0:
            return made + (annotator.decisions - made) * (excess / (excess - now) if excess else 0), tokens
        made, excess = annotator.decisions, now
        annotator.review(made + max(20, made // 10), category="", learn_every=max(10, made // 20))
        if annotator.decisions == made:
            return None, tokens


def as_tsv(name):
    if not name.startswith(("wiki", "knesset")):
        return unpointed((DATA / f"older/gold/{name}.tsv").read_text("utf-8"))
    from duckseg.formats.reading import read_paths
    from duckseg.text.document import pieces_of

    lines = []
    for document in read_paths([DATA / f"gold/{name}.conllu"], gold=True):
        lines.append("# newdoc")
        for span, before in zip(document.tokens.spans(), document.tokens.breaks, strict=True):
            word = document.text[slice(*span)]
            lines += [""] * bool(before > 0) + [f"{word}\t{'|'.join(pieces_of(word, document.gold[span]))}"]
    return "\n".join(lines)


def other_schemes():
    """Text that the model knows well, cut under conventions that it does not know."""
    cutting_more = schemes.cutting_more(schemes.infinitives_in(DATA / "gold/wiki-test.conllu"))
    return {
        "wiki-test, infinitives and 8 frozen words cut": schemes.recut(as_tsv("wiki-test"), cutting_more),
        "knesset-test, prepositions whole": schemes.recut(
            as_tsv("knesset-test"), schemes.with_whole_prepositions
        ),
        "bible-dev-own-scheme, pointed": (DATA / "older/gold/bible-dev-own-scheme.tsv").read_text("utf-8"),
    }


def run(trial, texts, environment=None):
    """Each text in a process of its own, so that it can be the released main's."""

    def one(tsv):
        command = [sys.executable, "-P", "-m", __spec__.name, "--child", trial]
        done = subprocess.run(
            command, input=tsv.encode(), env=environment, stdout=subprocess.PIPE, check=True
        )
        return json.loads(done.stdout)

    with ThreadPoolExecutor(2) as pool:
        return dict(zip(texts, pool.map(one, texts.values()), strict=True))


def print_halves(now, before):
    rows, removed = [], {"now": [], "before": []}
    for name in now:
        row = [name]
        for version, figures in (("before", before), ("now", now)):
            errors = [each["untouched"]["true"] for each in figures[name]]
            share = 100 - 100 * errors[STOPS.index(300)] / errors[0]
            removed[version] += [share] * (name in OLDER)
            row += [", ".join(map(str, errors)), f"{share:.1f}"]
        rows.append(row)
    if removed["now"]:
        means = (f"{sum(removed[each]) / len(OLDER):.1f}" for each in ("before", "now"))
        rows.append(["Mean of the older four", *(cell for mean in means for cell in ("", mean))])
    stops = ", ".join(map(str, STOPS))
    print_table(
        [f"Untouched errors after {stops}", "Released", "% removed by 300", "Now", "% removed by 300"], rows
    )


def print_estimates(now):
    rows, checks = [], []
    for name, stops in now.items():
        for half in HALVES:
            figures = [each[half] for each in stops]
            cells = ("{true}: {shown:.0f} ({range[0]:.0f}–{range[1]:.0f})".format(**each) for each in figures)
            rows.append([f"{name}, {half}", *cells])
            for true, shown, (low, high) in (
                (each["true"], each["shown"], each["range"]) for each in figures[1:]
            ):
                is_near = abs(true - shown) <= 15
                within = (is_near or shown / factor <= true <= shown * factor for factor in (1.5, 1.2))
                checks.append([*within, low <= true <= high])
    print_table(["True: shown (range), after", *STOPS], rows)
    totals = [f"{sum(column)} of {len(checks)}" for column in zip(*checks, strict=True)]
    print_table(
        ["From 100 on: within 1.5 times or 15 tokens", "Within 1.2 times or 15", "In the range"], [totals]
    )


def print_goal(now, before):
    def cell(decisions, tokens):
        return "never" if decisions is None else f"{decisions:.0f} ({1000 * decisions / tokens:.1f})"

    rows = []
    for name in now:
        ratio = f"{now[name][0] / before[name][0]:.2f}" if now[name][0] and before[name][0] else ""
        rows.append([name, cell(*before[name]), cell(*now[name]), ratio])
    print_table([f"Decisions to {GOAL:.1%} (per 1,000 tokens)", "Released", "Now", "Now ÷ released"], rows)


def main(trials):
    for trial in trials:
        texts = other_schemes() if trial == "schemes" else {name: as_tsv(name) for name in (*OLDER, *MODERN)}
        now, before = (run(trial, texts, each) for each in (None, released.environment()))
        if trial == "goal":
            print_goal(now, before)
        else:
            print_halves(now, before)
            print_estimates(now)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        with tempfile.TemporaryDirectory() as folder:
            documents, trial = documents_of(sys.stdin.buffer.read().decode()), sys.argv[2]
            annotator = Annotator(Path(folder), documents, variety="" if trial == "schemes" else "modern")
            print(json.dumps((goal if trial == "goal" else halves)(annotator)))
    else:
        main(sys.argv[1:] or ["halves", "goal", "schemes"])
