"""Lists where an export differs from the files that its documents came from."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from duckseg.candidates.segmented import Segmented
from duckseg.formats.spreadsheet import csv_bytes
from duckseg.text.document import Break, Cuts, Span, Tokens, pieces_of
from duckseg.text.references import labels_at
from webapp.corpus.learned.labels import labels_on
from webapp.corpus.library import exporting
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, file_cuts
from webapp.corpus.text.documents import Header

COLUMNS = ("document", "reference", "start", "end", "change", "in the file", "now", "by", "before", "after")
_CONTEXT = 40
_Change = tuple[Span, str, str, str]
"""One of the file's tokens, what has changed about it, and how that was and is."""


def as_csv(space: Workspace, headers: Iterable[Header] | None = None) -> bytes:
    """A row for each change to a document that came with cuts. Blind work is not listed."""
    with space.db.snapshot():
        wanted = documents.live(space) if headers is None else headers
        by_name = {
            each.name: each
            for each in wanted
            if not each.blind and file_cuts.own_name(space.db, each.id) is not None
        }
        exported = exporting.segmented(space, by_name.values(), "cuts")
        return csv_bytes(
            COLUMNS, (row for now in exported for row in _rows(space, by_name[now.document.id], now))
        )


def _rows(space: Workspace, header: Header, now: Segmented) -> Iterator[tuple[object, ...]]:
    changes, text = list(_changes(now.with_own_tokens(), now.file_cuts)), now.document.text
    spans = [span for span, *_ in changes]
    names = dict(space.db.rows("SELECT id, name FROM people"))
    columns = (
        labels_at(now.document.references, [start for start, _ in spans]),
        labels_on(space.db, header.id, spans),
    )
    for ((start, end), *change), reference, labels in zip(changes, *columns, strict=True):
        people = ", ".join(dict.fromkeys(names[label.person] for label in labels))
        around = (
            " ".join(each.split())
            for each in (text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT])
        )
        yield header.name, reference, start, end, *change, people, *around


def _changes(now: Segmented, own_cuts: Mapping[Span, Cuts | None]) -> Iterator[_Change]:
    source, text = now.document, now.document.text
    index, was_excluded = {span: token for token, span in enumerate(now.tokens.spans())}, set(source.excluded)
    own = source.tokens or now.tokens

    def barred(span: Span, cuts: Cuts | None) -> str:
        return "|".join(pieces_of(text[slice(*span)], cuts or ()))

    for span, before in zip(own.spans(), own.breaks.tolist(), strict=True):
        cuts, token = own_cuts.get(span), index.get(span)
        if token is None:
            spans = ((each, _span(now.tokens, each)) for each in _under(now.tokens, span))
            yield (
                span,
                "tokens",
                barred(span, cuts),
                " ".join(barred(at, now.cuts(each)) for each, at in spans),
            )
            continue
        if now.cuts(token) != cuts and (cuts is not None or token in now.gold):
            yield span, "cuts", barred(span, cuts), barred(span, now.cuts(token))
        if (span in was_excluded) != (token in now.excluded):
            yield span, "excluded", *_yes_and_no(span in was_excluded)
        if (before >= Break.SENTENCE) != (now.tokens.breaks[token] >= Break.SENTENCE):
            yield span, "starts a sentence", *_yes_and_no(before >= Break.SENTENCE)


def _span(tokens: Tokens, token: int) -> Span:
    return int(tokens.starts[token]), int(tokens.ends[token])


def _under(tokens: Tokens, span: Span) -> range:
    start, end = np.array(span, np.int32)
    return range(tokens.ends.searchsorted(start, "right"), tokens.starts.searchsorted(end))


def _yes_and_no(was_so: bool) -> tuple[str, str]:
    return ("yes", "no") if was_so else ("no", "yes")
