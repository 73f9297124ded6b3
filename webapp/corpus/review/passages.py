"""A document a part at a time, scored for the screen."""

import time
from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from duckseg.messages import Message, about
from duckseg.text.document import Break, Span, pieces_of
from duckseg.util.arrays import Ints
from webapp.corpus.learned import gold
from webapp.corpus.review import decisions, groups
from webapp.corpus.scoring.scored import Scored, score
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import second_opinions
from webapp.corpus.text.copies import Copy

_PART = 400
_REMARKS = {"note": Message("note"), "typo": Message("typo"), "unsure": Message("unsure")}
_SHADES = (0.01, 0.1, 0.3)
_SHORTEST_RUN = 10
"""Seconds of work before a speed means anything."""
_LONGEST_PAUSE = 120
_RECENT_ENTRIES = 200


class ShownToken(NamedTuple):
    """A token as Read and Sweep draw it."""

    start: int
    end: int
    gap: str
    """The text since the token before."""
    form: str
    state: str
    """gold, unsure, disputed, excluded, machine, or settled for a token that cannot be cut."""
    pieces: list[str]
    candidates: list[tuple[list[str], float]]
    shade: int
    """The doubt about it, from 0 for next to none to 3."""
    opens: bool
    """Whether it starts a sentence."""
    remarks: list[str]
    needs_choice: bool
    """Whether it is neither settled nor excluded, decided or not."""
    group: int | None = None
    """The same for the undecided tokens that are shown together."""

    def runs_on_from(self, before: "ShownToken") -> bool:
        """Whether the two would look like one word, as after a split."""
        return not self.gap and (before.form[-1:] + self.form[:1]).isalnum()


Sentence = list[ShownToken]


@dataclass(frozen=True)
class Passage:
    """One part of a document, by paragraph and sentence. Its `number` counts from 0."""

    number: int
    offsets: list[int]
    """Where each of the document's parts starts in its text."""
    paragraphs: list[list[Sentence]]
    hides_suggestion: bool


def _part_starts(copy: Copy) -> Ints:
    """Parts begin with a sentence, unless one runs on for a whole part."""
    marks = np.arange(0, max(len(copy) - _PART // 4, 1), _PART)
    sentences = copy.table.sentence_first
    following = sentences[np.searchsorted(sentences, marks)]
    starts = np.where(following - marks < _PART, following, marks)
    return np.unique(starts[starts < len(copy)])


def offset_of_part(copy: Copy, number: int) -> int:
    """Where a part starts in the text. Here parts are numbered from 1, as in URLs."""
    starts = _part_starts(copy)
    return int(copy.table.tokens.starts[starts[min(number, len(starts)) - 1]])


def passage_at(space: Workspace, copy: Copy, offset: int) -> Passage:
    """The part of the document that holds this offset."""
    starts = _part_starts(copy)
    number = int(np.searchsorted(starts, copy.token_near(offset), "right")) - 1
    tokens = range(starts[number], starts[number + 1] if number + 1 < len(starts) else len(copy))
    breaks = copy.table.tokens.breaks[tokens.start : tokens.stop].tolist()
    paragraphs: list[list[Sentence]] = []
    scored = score(space, copy, tokens)
    for before, token in zip(breaks, _shown(scored, copy, tokens), strict=True):
        if before == Break.PARAGRAPH or not paragraphs:
            paragraphs.append([[]])
        elif before == Break.SENTENCE:
            paragraphs[-1].append([])
        paragraphs[-1][-1].append(token)
    return Passage(
        number, copy.table.tokens.starts[starts].tolist(), paragraphs, scored.scorer.hides_suggestion
    )


def _shown(scored: Scored, copy: Copy, tokens: range) -> list[ShownToken]:
    remarks = remark_lines(scored.space, copy)
    from_file = second_opinions.readings(scored.space.db, copy, scored.token)
    forms = scored.batch.vocabulary.forms
    shown: list[ShownToken] = []
    for place, (start, end) in enumerate(copy.spans(np.asarray(tokens))):
        word, verdict = copy.text[start:end], scored.verdicts.get(place)
        candidates = [(pieces_of(word, cuts), round(p, 4)) for cuts, p in scored.ranked([place])]
        needs_choice = bool(copy.table.needs_choice[tokens[place]])
        state, pieces = "machine" if needs_choice else "settled", candidates[0][0]
        if copy.table.excluded[tokens[place]]:
            state, pieces = "excluded", [word]
        elif verdict:
            state, pieces = verdict.state, pieces if verdict.cuts is None else pieces_of(word, verdict.cuts)
        notes = remarks.get((start, end), [])
        if state not in ("gold", "excluded"):
            notes += (_told(each) for each in from_file[tokens[place]] if each.pieces != pieces)
        gap = copy.text[shown[-1].end : start] if shown else ""
        form = forms[scored.batch.form[place]]
        # With one candidate the model has no doubt, but the project's experience may.
        doubt = scored.risk[place] if needs_choice and len(candidates) == 1 else 1 - candidates[0][1]
        shade = 0 if scored.scorer.hides_suggestion else bisect(_SHADES, doubt)
        opens = copy.table.tokens.breaks[tokens[place]] >= Break.SENTENCE
        shown.append(
            ShownToken(start, end, gap, form, state, pieces, candidates, shade, opens, notes, needs_choice)
        )
    waiting = np.flatnonzero([token.state == "machine" for token in shown])
    for number, group in enumerate(
        groups.shown_together(scored, waiting, copy.words(waiting + tokens.start))
    ):
        for place in group:
            shown[place] = shown[place]._replace(group=number)
    return shown


def remark_lines(space: Workspace, copy: Copy) -> dict[Span, list[str]]:
    """The remarks on each token, as they are shown beside it."""
    return {
        span: [about(_REMARKS[entry.kind], entry.body["text"]) for entry in entries]
        for span, entries in decisions.remarks(space, copy).items()
    }


def _told(reading: second_opinions.Reading) -> str:
    pieces = "|".join(reading.pieces)
    if reading.is_own:
        return Message("The file has {pieces}", pieces=pieces)
    return Message("{file} has {pieces}", file=reading.file, pieces=pieces)


def file_readings(space: Workspace, copy: Copy, token: int) -> list[second_opinions.Reading]:
    """The files' cuts of a token, while it is not gold."""
    tokens = np.array([token])
    readings = second_opinions.readings(space.db, copy, tokens)[token]
    verdict = gold.verdicts(space.db, copy, tokens).get(token) if readings else None
    return [] if verdict and verdict.state == "gold" else readings


def gold_tokens(space: Workspace, copy: Copy) -> int:
    """How many of the copy's tokens are decided, and neither unsure nor disputed."""
    sql = "SELECT total(tokens) FROM document_votes WHERE document = ? AND annotator = ?"
    return int(space.db.value(sql, copy.id, copy.annotator))


def first_unswept(space: Workspace, copy: Copy) -> int:
    """The offset of the first token that has no verdict and is not excluded, or 0."""
    decided = space.db.column(
        "SELECT start FROM verdicts WHERE document = ? AND annotator = ?", copy.id, copy.annotator
    )
    starts = copy.table.tokens.starts[~copy.table.excluded]
    return int(next(iter(starts[~np.isin(starts, decided)]), 0))


def tokens_per_hour(space: Workspace) -> int | None:
    """This person's speed over the last hour, without pauses. None after too little work."""
    rows = space.db.rows(
        "SELECT time, json_array_length(body, '$.tokens') FROM standing"
        " WHERE project = ? AND person = ? AND kind = 'choice' AND how != 'imported'"
        " AND document NOT IN (SELECT document FROM old_versions) ORDER BY id DESC LIMIT ?",
        *(space.project, space.person, _RECENT_ENTRIES),
    )
    recent = sorted((row for row in rows if row[0] > time.time() - 3600), key=lambda row: -row[0])
    steps = [(later - earlier, tokens) for (later, tokens), (earlier, _) in pairwise(recent)]
    steps = [step for step in steps if step[0] < _LONGEST_PAUSE]
    seconds = sum(gap for gap, _ in steps)
    return round(sum(tokens for _, tokens in steps) / seconds * 3600) if seconds >= _SHORTEST_RUN else None
