"""What another tool's cuts save. `python -m tests.bench.second_opinion [--dev] [peer] [hmm] [random]`

The simulated annotator follows the queue until an export is 99.5% right.
"""

import random
import sys
import tempfile
from pathlib import Path

from duckseg.model import shipped_model
from duckseg.text.document import pieces_of
from tests.bench import peer
from tests.bench.annotator import GOAL, as_tsv, goal
from tests.bench.common import print_table, run_command
from tests.support.annotator import Annotator, documents_of


def by_peer(documents):
    return ["|".join(pieces) for pieces in peer.segment(words_of(documents))]


def by_hmm(documents):
    lines = ("\n".join(f"{row[0]}\t{row[0]}" if len(row) == 2 else "" for row in rows) for rows in documents)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tokens.tsv")
        path.write_text("".join(f"# newdoc\n{each}\n" for each in lines), "utf-8")
        output = run_command("segment", "--method", "hmm", "--format", "tsv", path, keep_output=True).output
    return [row[1] for rows in documents_of(output) for row in rows if len(row) == 2]


def at_random(documents):
    chance, affixes = random.Random(0), shipped_model().affixes
    return ["|".join(pieces_of(word, chance.choice(affixes.options(word)))) for word in words_of(documents)]


TOOLS = {"peer": by_peer, "hmm": by_hmm, "random": at_random}


def words_of(documents):
    return [row[0] for rows in documents for row in rows if len(row) == 2]


def output_of(tool, documents):
    """The documents with the tool's pieces in place of the gold. A token that it changed stays whole."""
    barred = iter(TOOLS[tool](documents))

    def cut(word):
        pieces = next(barred)
        return [word, pieces if pieces.replace("|", "") == word else word]

    return [[cut(row[0]) if len(row) == 2 else row for row in rows] for rows in documents]


def trial(documents, **opinion):
    """The errors of an export at the start, and the decisions to the goal."""
    with tempfile.TemporaryDirectory() as folder:
        annotator = Annotator(Path(folder), documents, **opinion)
        errors = sum(each["true"] for each in annotator.errors().values())
        decisions, _ = goal(annotator)
    return f"{'never' if decisions is None else round(decisions)} ({errors})"


def main(arguments):
    split = "dev" if "--dev" in arguments else "test"
    tools, rows = [each for each in arguments if each != "--dev"] or ["peer", "random"], []
    for name in (f"wiki-{split}", f"medieval-{split}"):
        documents = documents_of(as_tsv(name))
        without = trial(documents)
        for tool in tools:
            output = output_of(tool, documents)
            rows.append(
                [name, tool, without, trial(documents, attached=output), trial(documents, own=output)]
            )
    header = [
        f"Decisions to {GOAL:.1%} (errors at the start)",
        "Tool",
        "Without",
        "Attached",
        "As the document",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main(sys.argv[1:])
