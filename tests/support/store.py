"""Short ways to fill and inspect a store in tests."""

import time

from duckseg.text.document import Document, pieces_of
from webapp.corpus.learned import gold
from webapp.corpus.library.importing import Report, import_items
from webapp.corpus.review import decisions
from webapp.corpus.review.decisions import Choice
from webapp.corpus.scoring import learning_report
from webapp.corpus.scoring.scored import score
from webapp.corpus.storage import jobs
from webapp.corpus.text.copies import open_copy

ONION = "קניתי בצל בשוק. הבצל היה חריף, ובצל חריף טוב למרק.\nקצצתי בצל אחד וטיגנתי את הבצל בשמן."
SHADE = "ישבנו בצל העץ. הצל היה קריר, ולא יצאנו מהצל עד הערב.\nגם הכלב שכב בצל ונרדם."


def import_all(space, items):
    report = Report()
    for _ in import_items(space, items, report):
        pass
    return report


def add(space, text, title="document", **fields):
    report = import_all(space, [Document(title, text, title, **fields)])
    assert not report.errors
    return report.documents[0]


def spans_of(space, document, word):
    copy = open_copy(space, document)
    return [(start, end) for start, end in copy.table.tokens.spans() if copy.text[start:end] == word]


def choose(space, document, reading, occurrence=0, how="single", **options):
    """Decides one occurrence of a word given with its cuts, as in "ב|צל"."""
    span = spans_of(space, document, reading.replace("|", ""))[occurrence]
    return decisions.decide(space.reopened(), [Choice(document, span, reading.split("|"))], how, **options)


def verdicts_of(space, document):
    """By start offset: the reading of each gold token, and the state of each other one with a verdict."""
    copy = open_copy(space, document)
    spans = copy.table.tokens.spans()
    return {
        spans[token][0]: "|".join(pieces_of(copy.text[slice(*spans[token])], verdict.cuts))
        if verdict.state == "gold"
        else verdict.state
        for token, verdict in gold.verdicts(space.db, copy).items()
    }


def probability(space, document, reading, occurrence=0):
    space, word = space.reopened(), reading.replace("|", "")
    copy = open_copy(space, document)
    tokens = copy.tokens_at([spans_of(space, document, word)[occurrence]])
    return {"|".join(pieces_of(word, cuts)): p for cuts, p in score(space, copy, tokens).ranked([0])}[reading]


def await_worker(space):
    """Until a server's worker has done its jobs, and learnt from the latest changes."""
    deadline = time.monotonic() + 60
    while jobs.under_way(space) or learning_report.is_behind(space):
        assert time.monotonic() < deadline
        time.sleep(0.05)
