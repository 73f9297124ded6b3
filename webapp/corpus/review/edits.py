"""Splitting and joining tokens and sentences, and excluding text. The text itself never changes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.text.document import Break, Span, pieces_of
from webapp.corpus.learned.labels import any_by_another, labels_on
from webapp.corpus.review.actions import Change, commit
from webapp.corpus.review.decisions import cuts_for
from webapp.corpus.storage import log
from webapp.corpus.storage.log import NO_REQUEST, Draft, Request
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, opinions, revising
from webapp.corpus.text.copies import Copy, open_to_change
from webapp.corpus.text.line_patterns import checked_pattern, matching_lines


def edit(
    space: Workspace,
    kind: str,
    document: int,
    spans: Sequence[Span] = (),
    pieces: Sequence[str] = (),
    pattern: str = "",
    request: Request = NO_REQUEST,
    may_overrule: bool = False,
) -> int:
    """Makes one of these kinds of edit, as one action.

    split: the token becomes a token for each piece. join: the token and the next become one.
    split-sentence, join-sentence: a sentence does, or no longer does, start at the token.
    exclude, include: the tokens that start within the spans; or, with -lines, the lines that match.

    An edit that goes against a colleague opens a dispute. With `may_overrule` it is an adjudication.
    """
    if repeated := log.action_with_key(space, request.key):
        return repeated
    copy = open_to_change(space, document)
    if kind.endswith("-lines"):
        spans = matching_lines(copy.text, copy.header.wrapped, checked_pattern(pattern))
        if not spans:
            raise UserError(Message("No line of this document matches {pattern}", pattern=pattern))
        kind = kind.removesuffix("-lines")
    if not spans:
        raise UserError(Message("An edit needs a span."))
    if kind in log.EXCLUSION_KINDS:
        if not all(0 <= start < end <= len(copy.text) for start, end in spans):
            raise UserError(Message("A span is outside the document."))
        draft = Draft(document, kind, {"spans": spans})
    else:
        token = int(copy.tokens_at(spans[:1])[0])
        is_on_sentence = kind.endswith("-sentence")
        draft = (
            _sentence_edit(space, copy, kind, token)
            if is_on_sentence
            else _token_edit(copy, kind, token, pieces)
        )
    if may_overrule and not copy.header.blind and _meets_a_colleague(space, copy, draft):
        draft = replace(draft, how="adjudicated")
    return reshape(space, copy, [draft], request)


def reshape(space: Workspace, copy: Copy, drafts: Sequence[Draft], request: Request = NO_REQUEST) -> int:
    """Commits drafts that may change the copy's tokens or exclusions, and returns the action's id."""
    table = revising.with_drafts(space, copy, drafts)
    tokens = copy.tokens_touched(drafts)
    return commit(space, [Change(copy, drafts, tokens, table=table)], request)


def _meets_a_colleague(space: Workspace, copy: Copy, draft: Draft) -> bool:
    spans = copy.spans(copy.tokens_touched([draft]))
    return any(any_by_another(space, labels) for labels in labels_on(space.db, copy.id, spans))


def _token_edit(copy: Copy, kind: str, token: int, pieces: Sequence[str]) -> Draft:
    (start, end), *following = copy.spans(np.arange(token, min(token + 2, len(copy))))
    if kind == "split":
        word = copy.text[start:end]
        cuts = cuts_for(word, pieces)
        if not cuts:
            raise UserError(Message("Put a cut where the token should be split."))
        bounds = accumulate(map(len, pieces_of(word, cuts)), initial=start)
        return Draft(copy.id, "tokens", {"spans": list(pairwise(bounds))})
    if not following:
        raise UserError(Message("This is the document's last token."))
    if any(character.isspace() for character in copy.text[end : following[0][0]]):
        raise UserError(
            Message("Only tokens with no space between them can be joined. Mark a stray space as a typo.")
        )
    return Draft(copy.id, "tokens", {"spans": [(start, following[0][1])]})


def _sentence_edit(space: Workspace, copy: Copy, kind: str, token: int) -> Draft:
    if token == 0:
        raise UserError(Message("This is the document's first token."))
    [span], opens = copy.spans(np.array([token])), kind == "split-sentence"
    [labels] = labels_on(space.db, copy.id, [span], copy.author)
    is_disputed = "sentence" in opinions.disputed_edits(span[0], labels)
    if opens == (copy.table.tokens.breaks[token] >= Break.SENTENCE) and not is_disputed:
        raise UserError(
            Message("A sentence already starts here.") if opens else Message("No sentence starts here.")
        )
    return Draft(copy.id, "break", {"at": span[0], "break": int(Break.SENTENCE if opens else Break.NONE)})


def lines_excluded_by(space: Workspace, patterns: Sequence[str]) -> Counter[str]:
    """What these patterns would exclude throughout the project: each line, and how often."""
    found, patterns = Counter[str](), [checked_pattern(pattern) for pattern in patterns]
    for header in documents.live(space) if patterns else ():
        text = documents.text_of(space.db, header.id)
        spans = {span for pattern in patterns for span in matching_lines(text, header.wrapped, pattern)}
        found.update(" ".join(text[start:end].split())[:100] for start, end in sorted(spans))
    return found
