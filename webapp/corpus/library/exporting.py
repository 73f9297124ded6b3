"""A project's documents with their current scores and gold, for the writers."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from webapp.corpus.learned import gold
from webapp.corpus.review import decisions
from webapp.corpus.review.rescoring import copies_in_waves
from webapp.corpus.scoring.scored import score_all
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.copies import Copy, copy_of, open_copy
from webapp.corpus.text.documents import Header
from webapp.engine.arrays import Floats, take_rows
from webapp.engine.segmented import Segmented
from webapp.formats.writing import LeftOut, write

_SCORED_AT_ONCE = 30_000
"""Of one document's tokens. It bounds the memory that a long one takes in a request's thread."""


def export(
    space: Workspace,
    format: str,
    gold_only: bool = False,
    headers: Iterable[Header] | None = None,
    left_out: LeftOut | None = None,
) -> Iterator[str]:
    """One consistent state of the project, streamed. Blind documents show no one's choices."""
    left_out = left_out or LeftOut()

    def wanted() -> Iterator[Header]:
        for header in documents.live(space) if headers is None else headers:
            # JSON lines hold every document. In the other formats, one with no gold has nothing to write.
            if not gold_only or format == "jsonl" or gold.is_in(space.db, header.id):
                yield header
            else:
                left_out.sentences += copy_of(space, header).layout.sentences

    found = segmented(space, wanted(), gold_only)
    return write(format, found, marked=True, gold_only=gold_only, left_out=left_out)


def segmented(
    space: Workspace, headers: Iterable[Header] | None = None, unscored: bool = False
) -> Iterator[Segmented]:
    """The shared copies. `unscored` leaves the candidates equally likely, for output with no machine cuts."""
    with space.db.snapshot():
        space = space.reopened()
        for wave in copies_in_waves(
            space, documents.live(space) if headers is None else headers, only_shared=True
        ):
            for copy, probabilities in zip(wave, _probabilities(space, wave, unscored), strict=True):
                yield _segmented(space, copy, probabilities)


def as_seen(space: Workspace, document: int) -> Segmented:
    """The document as this person reviews it. In a blind one, their own choices stand in for gold."""
    copy = open_copy(space, document)
    return _segmented(space, copy, _probabilities(space, [copy], False)[0])


def _probabilities(space: Workspace, copies: Sequence[Copy], unscored: bool) -> list[Floats]:
    found, ambiguous = {}, {}
    for copy in copies:
        sizes = copy.layout.sizes[copy.layout.type]
        found[copy] = np.repeat(1 / sizes, sizes)
        ambiguous[copy] = np.flatnonzero(sizes > 1)
    for offset in range(0, 0 if unscored else max(map(len, ambiguous.values())), _SCORED_AT_ONCE):
        for scored in score_all(
            space, [(copy, ambiguous[copy][offset : offset + _SCORED_AT_ONCE]) for copy in copies]
        ):
            bounds = scored.batch.first[scored.first]
            for index, (copy, tokens) in enumerate(scored.selections):
                found[copy][take_rows(copy.layout.first, tokens)[0]] = scored.shown[
                    bounds[index] : bounds[index + 1]
                ]
    return list(found.values())


def _segmented(space: Workspace, copy: Copy, probabilities: Floats) -> Segmented:
    layout = copy.layout
    words = layout.tokens.words(copy.text)
    options = {word: space.affixes.options(word) for word in set(words)}
    verdicts = gold.verdicts(space.db, copy)
    remarks = {
        token: {"Provenance": verdict.how} if verdict.state == "gold" else {"Review": verdict.state}
        for token, verdict in verdicts.items()
    }
    for span, entries in decisions.remarks(space, copy).items():
        token = copy.token_near(span[0])
        for entry in entries:
            if entry.kind == "typo" and copy.spans(np.array([token])) == [span]:
                remarks.setdefault(token, {})["CorrectForm"] = entry.body["text"]
    return Segmented(
        documents.source_of(space.db, copy.header),
        layout.tokens,
        words,
        [options[word] for word in words],
        layout.first,
        probabilities,
        {token: verdict.cuts for token, verdict in verdicts.items() if verdict.cuts is not None},
        set(np.flatnonzero(layout.excluded).tolist()),
        remarks,
        {token for token, verdict in verdicts.items() if verdict.state != "gold"},
    )
