"""A project's documents with their current scores and gold, for the writers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Literal

import numpy as np
from more_itertools import flatten

from duckseg.candidates.segmented import Segmented
from duckseg.errors import NotFound
from duckseg.formats.sheets import places
from duckseg.formats.writing import LeftOut, write
from duckseg.messages import Message
from duckseg.text.document import Cuts
from duckseg.util.arrays import Floats, Ints, firsts
from webapp.corpus.learned import gold
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.review import decisions
from webapp.corpus.review.rescoring import copies_in_batches
from webapp.corpus.scoring.scored import score_in_parts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, file_cuts, versions
from webapp.corpus.text.copies import Copy, copy_of, open_copy
from webapp.corpus.text.documents import SHARED, Header

Need = Literal["nothing", "cuts", "probabilities"]
"""What the output takes from the model. For cuts alone, most tokens need no witnesses."""
_Part = tuple[list[str], list[tuple[Cuts, ...]], Ints, Floats]
"""Some tokens' words, candidates, numbers of candidates and probabilities."""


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
    if format == "tsv" and not gold_only:
        return _with_places(space, found)
    return write(format, found, marked=True, gold_only=gold_only, left_out=left_out)


def _with_places(space: Workspace, found: Iterable[Segmented]) -> Iterator[str]:
    """TSV that can be edited and uploaded as a sheet."""
    for each in found:
        own = each.with_own_tokens()
        yield from write("tsv", [own], marked=True)
        yield places.as_comments(version_key(space, own), own)


def version_key(space: Workspace, segmented: Segmented) -> str:
    """The `versions.key_of` a document that `segmented` has just given."""
    source = segmented.document
    document = space.db.value(
        "SELECT id FROM documents WHERE project = ? AND name = ?", space.project, source.id
    )
    return versions.key_of(space.db, document, source.text)


def filtered(space: Workspace, category: str | None, title: str = "") -> list[Header] | None:
    """The documents that the Documents screen lists under this filter. None, for all, if there is none."""
    if category is None and not title:
        return None
    listed = DocumentList(space, category, title).page("oldest", limit=-1)
    if not listed:
        raise NotFound(Message("No document has that category or title."))
    return documents.live_among(space, [each.id for each in listed])


def segmented(
    space: Workspace, headers: Iterable[Header] | None = None, need: Need = "probabilities"
) -> Iterator[Segmented]:
    """The documents (by default, all) as everyone sees them, scored, from one state of the project."""
    with space.db.snapshot():
        space = space.reopened()
        wanted = documents.live(space) if headers is None else headers
        for batch in copies_in_batches(space, wanted, only_shared=True):
            yield from _scored_copies(space, batch, need)


def as_seen(space: Workspace, document: int) -> Segmented:
    """The document as this person reviews it. In a blind one, their own choices stand in for gold."""
    return next(_scored_copies(space, [open_copy(space, document)], "probabilities"))


def _scored_copies(space: Workspace, copies: Sequence[Copy], need: Need) -> Iterator[Segmented]:
    parts: dict[Copy, list[_Part]] = {copy: [] for copy in copies}
    # Rejoining a file's own token weighs the probabilities of its parts.
    only_winners = need == "cuts" and not any(copy.table.has_glued_parts for copy in copies)
    for scored in score_in_parts(space, [(copy, np.arange(len(copy))) for copy in copies]):
        batch, vocabulary = scored.batch, scored.batch.vocabulary
        if need == "nothing" or scored.scorer.hides_suggestion:
            probabilities: Floats = 1 / batch.sizes[batch.token]
        else:
            probabilities = scored.probabilities_for(only_winners)
        words = scored.words_at(np.arange(len(scored)))
        options = list(map(cache(vocabulary.options), batch.form.tolist(), words))
        for (copy, _), (start, end) in zip(scored.selections, pairwise(scored.first.tolist()), strict=True):
            own = words[start:end]
            own_probabilities = probabilities[batch.first[start] : batch.first[end]]
            parts[copy].append((own, options[start:end], batch.sizes[start:end], own_probabilities))
    return (_segmented(space, copy, parts.pop(copy)) for copy in copies)


def _segmented(space: Workspace, copy: Copy, parts: Sequence[_Part]) -> Segmented:
    table = copy.table
    words, options, sizes, probabilities = zip(*parts, strict=True)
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
        list(flatten(words)),
        list(flatten(options)),
        firsts(np.concatenate(sizes)),
        np.concatenate(probabilities),
        {token: verdict.cuts for token, verdict in verdicts.items() if verdict.cuts is not None},
        set(np.flatnonzero(table.excluded).tolist()),
        remarks,
        {token for token, verdict in verdicts.items() if verdict.state != "gold"},
        file_cuts={} if copy.annotator != SHARED else file_cuts.load(space.db, copy.header).cuts,
        variety=table.variety,
    )
