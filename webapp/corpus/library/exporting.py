"""A project's documents with their current scores and gold, for the writers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Literal

import numpy as np

from duckseg.candidates.segmented import Segmented
from duckseg.errors import NotFound
from duckseg.formats.writing import LeftOut, write
from duckseg.text.document import Break, Cuts
from duckseg.util.arrays import Floats, softmax, take_rows
from webapp.corpus.learned import gold
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.review import decisions
from webapp.corpus.review.rescoring import copies_in_batches
from webapp.corpus.scoring.scored import score_all
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, file_cuts
from webapp.corpus.text.copies import Copy, copy_of, open_copy
from webapp.corpus.text.documents import SHARED, Header

Need = Literal["nothing", "cuts", "probabilities"]
"""What the output takes from the model. For cuts alone, most tokens need no scoring."""
_MOST_CACHED_WORDS = 100_000
_SCORED_AT_ONCE = 30_000
"""Of one document's tokens. It bounds the memory that a long one takes in a request's thread."""


def export(
    space: Workspace,
    format: str,
    gold_only: bool = False,
    headers: Iterable[Header] | None = None,
    left_out: LeftOut | None = None,
    machine_cuts: bool = False,
) -> Iterator[str]:
    """One consistent state of the project, streamed. Blind documents show no one's choices.

    Undecided tokens keep the cuts that their file brought, unless `machine_cuts` asks for the model's.
    """
    left_out = left_out or LeftOut()

    def wanted() -> Iterator[Header]:
        for header in documents.live(space) if headers is None else headers:
            # JSON lines hold every document. In the other formats, one with no gold has nothing to write.
            if not gold_only or format == "jsonl" or gold.is_in(space.db, header.id):
                yield header
            else:
                left_out.sentences += copy_of(space, header).table.sentences

    need: Need = "nothing" if gold_only else "probabilities" if format == "jsonl" else "cuts"
    found = segmented(space, wanted(), need)
    if machine_cuts and not gold_only:
        found = (replace(each, file_cuts={}) for each in found)
    return write(format, found, marked=True, gold_only=gold_only, left_out=left_out)


def filtered(space: Workspace, category: str | None, title: str = "") -> list[Header] | None:
    """The documents that the Documents screen lists under this filter. None, for all, if there is none."""
    if category is None and not title:
        return None
    listed = DocumentList(space, category, title).page("oldest", limit=-1)
    if not listed:
        raise NotFound("No document has that category or title.")
    return documents.live_among(space, [each.id for each in listed])


def segmented(
    space: Workspace, headers: Iterable[Header] | None = None, need: Need = "probabilities"
) -> Iterator[Segmented]:
    """The shared copies."""
    with space.db.snapshot():
        space = space.reopened()
        options = lru_cache(_MOST_CACHED_WORDS)(space.affixes.options)
        for batch in copies_in_batches(
            space, documents.live(space) if headers is None else headers, only_shared=True
        ):
            for copy, probabilities in zip(batch, _probabilities(space, batch, need), strict=True):
                yield _segmented(space, copy, probabilities, options)


def as_seen(space: Workspace, document: int) -> Segmented:
    """The document as this person reviews it. In a blind one, their own choices stand in for gold."""
    copy = open_copy(space, document)
    return _segmented(space, copy, _probabilities(space, [copy], "probabilities")[0], space.affixes.options)


def _probabilities(space: Workspace, copies: Sequence[Copy], need: Need) -> list[Floats]:
    found: dict[Copy, Floats] = {}
    ambiguous = {}
    prior_may_do = need == "cuts" and space.settings.method == "best"
    voted_sql = "SELECT DISTINCT form FROM corpus_votes WHERE project = ?"
    voted = np.array(space.db.column(voted_sql, space.project) if prior_may_do else [], np.int64)
    for copy in copies:
        table = copy.table
        sizes = table.sizes[table.type]
        found[copy], is_open = np.repeat(1 / sizes, sizes), sizes > 1
        # Rejoining a file's own token weighs the probabilities of its parts.
        if prior_may_do and Break.GLUED not in table.tokens.breaks:
            prior = table.prior.astype(np.float64)
            found[copy] = softmax(space.blend.prior * prior, table.first)
            is_open &= ~space.blend.is_foregone(prior, table.first) | np.isin(table.forms, voted)[table.type]
        ambiguous[copy] = np.flatnonzero(is_open)
    for offset in range(0, 0 if need == "nothing" else max(map(len, ambiguous.values())), _SCORED_AT_ONCE):
        for scored in score_all(
            space, [(copy, ambiguous[copy][offset : offset + _SCORED_AT_ONCE]) for copy in copies]
        ):
            bounds = scored.batch.first[scored.first]
            for index, (copy, tokens) in enumerate(scored.selections):
                found[copy][take_rows(copy.table.first, tokens)[0]] = scored.shown[
                    bounds[index] : bounds[index + 1]
                ]
    return list(found.values())


def _segmented(
    space: Workspace, copy: Copy, probabilities: Floats, options_of: Callable[[str], tuple[Cuts, ...]]
) -> Segmented:
    table = copy.table
    words = table.tokens.words(copy.text)
    options = {word: options_of(word) for word in set(words)}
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
        table.tokens,
        words,
        [options[word] for word in words],
        table.first,
        probabilities,
        {token: verdict.cuts for token, verdict in verdicts.items() if verdict.cuts is not None},
        set(np.flatnonzero(table.excluded).tolist()),
        remarks,
        {token for token, verdict in verdicts.items() if verdict.state != "gold"},
        file_cuts={} if copy.annotator != SHARED else file_cuts.load(space.db, copy.header).cuts,
    )
