"""Practice: people cut tokens that are already gold. It touches neither the log, the gold nor the model."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duckseg.errors import Conflict, NotFound, UserError
from duckseg.messages import Message
from duckseg.text.document import Span, pieces_of
from duckseg.text.forms import form_of
from webapp.corpus.quality import rulings
from webapp.corpus.review import precedents
from webapp.corpus.review.decisions import cuts_for
from webapp.corpus.scoring.scored import score
from webapp.corpus.storage.packing import cuts_text, parse_cuts, positions_in
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy, open_copy

MOST_QUESTIONS = 30
"""A policy: about ten minutes for a newcomer."""
_MOST_WEIGHED = 5_000
_CONTEXT_TOKENS = 30
_LONG_PIECE = 4
"""A policy: a token with two pieces of this many letters is taken for two words that lost their space."""
# The answer is the gold as it is now, so a question whose token has lost its gold drops out.
_QUESTIONS = "practice_questions CROSS JOIN gold USING (document, start, end)"
_ANSWERS = f"{_QUESTIONS} CROSS JOIN practice_answers USING (document, start)"


class Score(NamedTuple):
    answered: int = 0
    right: int = 0


class Exercise(NamedTuple):
    """A document that is set for practice, with each person's score."""

    document: int
    title: str
    questions: int
    scores: dict[int, Score]


class Question(NamedTuple):
    """A token to cut. The candidates are in the affix lists' order, which gives nothing away."""

    start: int
    before: str
    word: str
    after: str
    candidates: list[list[str]]


class Outcome(NamedTuple):
    """A question that has been answered."""

    question: Question
    answer: list[str]
    gold: list[str]


def add(space: Workspace, document: int) -> None:
    """Sets a document's hardest gold tokens as questions, the same for everyone."""
    with space.db.snapshot():
        spans = _hardest(space, open_copy(space, document))
    if not spans:
        raise UserError(
            Message("This document has no gold that needed a choice, so there is nothing to ask.")
        )
    with space.db.write():
        if space.db.value(f"SELECT 1 FROM {_QUESTIONS} WHERE document = ?", document):
            raise Conflict(Message("This document is already set for practice."))
        remove(space, document)
        space.db.run_many(
            "INSERT INTO practice_questions VALUES (?, ?, ?)", [(document, *span) for span in spans]
        )


def _hardest(space: Workspace, copy: Copy) -> list[Span]:
    """One token for each cut of each form: those with a ruling, then those that the model least expects."""
    rows = space.db.rows(
        "SELECT min(start), end, form, cuts FROM gold WHERE document = ? GROUP BY form, form_cuts LIMIT ?",
        *(copy.id, _MOST_WEIGHED),
    )
    table, ruled = copy.table, {ruling.form for ruling in rulings.listed(space)}
    tokens = positions_in(table.tokens.starts, np.array([row[0] for row in rows], np.int32))
    asked = {
        token: (start, end, form, cuts)
        for token, (start, end, form, cuts) in zip(tokens.tolist(), rows, strict=True)
        if token >= 0 and (cuts or form in ruled or table.ambiguous[token])
        if form in ruled or not _is_fused(copy.text[start:end], cuts)
    }
    if not asked:
        return []
    # The priors, unlike the live scores, have not learnt from this very gold.
    scored, (priors, first) = score(space, copy, list(asked)), table.priors_of(np.array(list(asked)))
    ranked = []
    for place, (start, end, form, cuts) in enumerate(asked.values()):
        by_cuts = dict(zip(scored.options(place), priors[first[place] : first[place + 1]], strict=False))
        ranked.append((form not in ruled, by_cuts.get(parse_cuts(cuts), -np.inf), start, end))
    return [(start, end) for *_, start, end in sorted(ranked)[:MOST_QUESTIONS]]


def _is_fused(word: str, cuts: str) -> bool:
    """No model expects such a token, so it would come first, though it teaches nothing about affixes."""
    return sum(len(form_of(piece)) >= _LONG_PIECE for piece in pieces_of(word, parse_cuts(cuts))) > 1


def remove(space: Workspace, document: int) -> None:
    """Takes a document out of practice, with everyone's answers."""
    space.db.run(
        "DELETE FROM practice_questions"
        " WHERE document = (SELECT id FROM documents WHERE id = ? AND project = ?)",
        *(min(document, 2**62), space.project),
    )


def exercises(space: Workspace) -> list[Exercise]:
    scores: dict[int, dict[int, Score]] = defaultdict(dict)
    for document, person, *counts in space.db.rows(
        f"SELECT document, person, count(*), sum(answer = cuts) FROM {_ANSWERS}"
        " WHERE project = ? GROUP BY 1, 2",
        space.project,
    ):
        scores[document][person] = Score(*counts)
    rows = space.db.rows(
        f"SELECT id, title, count(*) FROM {_QUESTIONS} CROSS JOIN documents ON id = document"
        " WHERE documents.project = ? AND documents.state = 'live' GROUP BY id ORDER BY id",
        space.project,
    )
    return [Exercise(document, title, count, scores[document]) for document, title, count in rows]


def exercise(space: Workspace, document: int) -> Exercise:
    for each in exercises(space):
        if each.document == document:
            return each
    raise NotFound(Message("This document is not set for practice."))


def next_question(space: Workspace, document: int) -> Question | None:
    """This person's first unanswered token, in the text's order."""
    row = space.db.row(
        f"SELECT start, end FROM {_QUESTIONS} WHERE document = ?1 AND start NOT IN"
        " (SELECT start FROM practice_answers WHERE document = ?1 AND person = ?2) ORDER BY start LIMIT 1",
        *(document, space.person),
    )
    return _question(space, open_copy(space, document), *row) if row else None


def outcomes(space: Workspace, document: int, person: int) -> list[Outcome]:
    """A person's answers beside the gold, in the text's order."""
    copy, found = open_copy(space, document), []
    for start, end, *both in space.db.rows(
        f"SELECT start, end, answer, cuts FROM {_ANSWERS} WHERE document = ? AND person = ? ORDER BY start",
        *(document, person),
    ):
        question = _question(space, copy, start, end)
        found.append(Outcome(question, *(pieces_of(question.word, parse_cuts(cuts)) for cuts in both)))
    return found


def _question(space: Workspace, copy: Copy, start: int, end: int) -> Question:
    word, (before, after) = copy.text[start:end], copy.around(copy.token_near(start), _CONTEXT_TOKENS)
    return Question(
        start,
        before,
        word,
        after,
        [pieces_of(word, cuts) for cuts in space.affixes_in(copy.table.variety).options(word)],
    )


def answer(space: Workspace, document: int, start: int, pieces: Sequence[str]) -> None:
    """Records this person's answer. Their first one stands, since the gold is shown after it."""
    with space.db.write():
        copy = open_copy(space, document)
        end = space.db.value(
            f"SELECT end FROM {_QUESTIONS} WHERE document = ? AND start = ?", document, start
        )
        if end is None:
            raise NotFound(Message("That token is not asked in practice."))
        space.db.run(
            "INSERT OR IGNORE INTO practice_answers VALUES (?, ?, ?, ?)",
            *(document, start, space.person, cuts_text(cuts_for(copy.text[start:end], pieces))),
        )


def described(space: Workspace, document: int, question: Question) -> list[precedents.Described]:
    """What the candidates mean. The project's own precedent is left out, since it is the answer."""
    return precedents.without_gold(space, open_copy(space, document), question.candidates)
