"""Resolving a dispute."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.text.document import Break, Span, pieces_of
from webapp.corpus.learned.labels import labels_on
from webapp.corpus.review import decisions, edits
from webapp.corpus.review.decisions import Choice, cuts_for
from webapp.corpus.storage import log
from webapp.corpus.storage.log import NO_REQUEST, Draft, Request, Said
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import opinions
from webapp.corpus.text.copies import open_to_change


def resolve(
    space: Workspace,
    document: int,
    span: Span,
    tokens: Sequence[Sequence[str]],
    opens: bool | Sequence[bool],
    excluded: bool = False,
    request: Request = NO_REQUEST,
) -> int:
    """In one action, makes the span these tokens with these pieces, or excludes it.

    `opens` says whether a sentence starts at each token. One value speaks of the first, and leaves the rest.
    """
    if repeated := log.action_with_key(space, request.key):
        return repeated
    copy = open_to_change(space, document)
    under = copy.tokens_under([span])
    old, text = copy.spans(under), copy.text[slice(*span)]
    if not old or (old[0][0], old[-1][1]) != span or any(a[1] != b[0] for a, b in pairwise(old)):
        raise UserError(Message("The tokens here have changed. Reload to see them."))
    words = pieces_of(text, cuts_for(text, ["".join(pieces) for pieces in tokens]))
    spans = list(pairwise(accumulate(map(len, words), initial=span[0])))
    shown = copy.sentence_starts(under)
    if isinstance(opens, bool):
        opens = [opens, *(start in shown for start, _ in spans[1:])]
    if len(opens) != len(spans):
        raise UserError(Message("`opens` is one value, or one for each token."))
    # The document's first token always starts a sentence.
    first = copy.table.tokens.starts[0]
    opening = [start for (start, _), each in zip(spans, opens, strict=True) if each or start == first]
    if excluded:
        drafts = [Draft(document, "exclude", {"spans": [span]}, "adjudicated")]
        for start, _ in spans:
            before = Break.SENTENCE if start in opening else Break.NONE
            drafts.append(Draft(document, "break", {"at": start, "break": int(before)}, "adjudicated"))
        return edits.reshape(space, copy, drafts, request)
    labels = labels_on(space.db, document, old)
    if (spans, opening) == (old, shown) and not any(
        opinions.disputed_edits(start, said) for (start, _), said in zip(old, labels, strict=True)
    ):
        choices = [Choice(document, *pair) for pair in zip(spans, tokens, strict=True)]
        return decisions.decide(space, choices, "adjudicated", request)
    # The model proposed nothing for tokens that it had not seen.
    said = [
        Said(*each, cuts_for(word, pieces)) for each, word, pieces in zip(spans, words, tokens, strict=True)
    ]
    drafts = [
        Draft(document, "tokens", {"spans": spans}, "adjudicated"),
        Draft(document, "choice", {"tokens": said, "opens": opening}, "adjudicated"),
    ]
    return edits.reshape(space, copy, drafts, request)
