import json
from dataclasses import asdict

import pytest
import regex

from duckseg.errors import UserError
from duckseg.text.document import Document
from tests.support.store import add, import_all
from webapp.corpus.library import exporting, projects
from webapp.corpus.review import filters, queue
from webapp.corpus.storage.settings import SPEAKER_LABELS, Settings
from webapp.corpus.text.line_patterns import checked_pattern, matching_lines

QUOTATION = 'הוא אמר: "' + "ישבנו בצל העץ הגדול " * 150 + '", ואז קם.\nאמר "שלום"\nשורה רגילה בבית.'
SLOW, SLOW_WITH_LOOK_AHEAD = r'"(\w|\w\w| )+"$', r'"(\w|\w\w| )+"(?=$)'
HUGE = ["((א{1000}){1000}){1000}", "(?=א)((א{1000}){1000}){1000}", "(?x)(?=א)(א{1 000}) {1 000}"]
LINES = ['היו"ר דנה:', "<< דובר >> משה", "שָׁלוֹם", "עמוד 12", "Page 3", "-----", "דברים", "דבר אחד"]


def excluded(space):
    tokens = json.loads("".join(exporting.export(space, "jsonl")))["tokens"]
    return sum(token["status"] == "excluded" for token in tokens)


@pytest.mark.parametrize(
    "pattern",
    [
        SPEAKER_LABELS,
        *[
            r"^\w+$",
            r"\bדבר\b",
            r"^\p{Hebrew}+\s\d+\Z",
            r"^\<\<",
            r"^[[:alpha:]]+$",
            r"^(?!.*[א-ת])",
            r"(.)\1{4}",
            r"(?i)^page",
        ],
        *[r"^\u05d3", r"^.{,5}$", r"^היו\"ר", r"^\w++ם|^-"],
    ],
)
def test_a_pattern_means_what_it_does_in_python(pattern):
    text = "\n".join(LINES)
    found = [text[start:end] for start, end in matching_lines(text, False, pattern)]
    assert found == [line for line in LINES if regex.search(pattern, line)] != []


def test_a_pattern_that_would_backtrack_for_ever_gives_its_lines(space):
    space = projects.configure(space, Settings(excluded_lines=[SLOW]))
    add(space, QUOTATION)
    assert excluded(space) == 4
    assert queue.next_items(space, 1, filters.Filter())


@pytest.mark.parametrize("pattern", [*HUGE, "(?=א)" + "(" * 30 + "א" + ")+" * 30, r"\w" * 20_000])
def test_a_huge_pattern_is_refused(pattern):
    with pytest.raises(UserError, match="too large"):
        checked_pattern(pattern)


def test_a_pattern_that_is_slow_on_the_projects_text_is_refused(space):
    add(space, QUOTATION)
    with pytest.raises(UserError, match="takes too long"):
        projects.configure(space, Settings(excluded_lines=[SLOW_WITH_LOOK_AHEAD]))


@pytest.mark.parametrize("pattern", [SLOW_WITH_LOOK_AHEAD, HUGE[0]])
def test_a_stored_pattern_that_fails_is_reported_and_stops_nothing(space, pattern):
    settings = Settings(excluded_lines=[pattern, "^שורה"])
    space.db.run("UPDATE projects SET settings = ?", json.dumps(asdict(settings)))
    report = import_all(space, [Document("a", QUOTATION, "a")])
    assert pattern in report.notes[0]
    assert excluded(space) == 4
    assert queue.next_items(space.reopened(), 1, filters.Filter())
