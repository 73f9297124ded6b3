"""A copy is a document ready to work in, as one annotator sees it."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from cachetools import LRUCache, cached

from duckseg.errors import Forbidden, NotFound, UserError
from duckseg.messages import Message
from duckseg.text.document import Break, Span
from duckseg.util.arrays import Ints, ranges
from webapp.corpus.storage import log
from webapp.corpus.storage.packing import positions_in
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, token_tables
from webapp.corpus.text.documents import SHARED, Header
from webapp.corpus.text.token_table import TokenTable

_CACHED_TOKENS = 3_000_000
_MOST_AROUND = 400
_LINE_BREAK = re.compile(r"[\r\n]\s*")


@dataclass(frozen=True, eq=False)
class Copy:
    """A document's text and token table. `annotator` is `SHARED`, or the person whose blind copy it is."""

    header: Header
    annotator: int
    text: str
    table: TokenTable

    @property
    def id(self) -> int:
        return self.header.id

    @property
    def author(self) -> int | None:
        """Whose log entries this copy shows. See `Header.author`."""
        return self.header.author(self.annotator)

    def __len__(self) -> int:
        return len(self.table.type)

    def spans(self, tokens: Ints) -> list[Span]:
        all_tokens = self.table.tokens
        return list(zip(all_tokens.starts[tokens].tolist(), all_tokens.ends[tokens].tolist(), strict=True))

    def words(self, tokens: Ints) -> list[str]:
        return [self.text[start:end] for start, end in self.spans(tokens)]

    def tokens_at(self, spans: Sequence[Span]) -> Ints:
        """The index of the token with each span."""
        for start, end in spans:
            if not 0 <= start < end <= len(self.text):
                raise UserError(
                    Message("The span {start}-{end} is outside the document.", start=start, end=end)
                )
        starts, ends = np.array(spans, np.int32).reshape(-1, 2).T
        tokens = positions_in(self.table.tokens.starts, starts)
        wrong = np.flatnonzero((tokens < 0) | (self.table.tokens.ends[tokens] != ends))
        if len(wrong):
            start, end = spans[wrong[0]]
            raise UserError(
                Message(
                    "The span {start}-{end} is not a token. Reload to see the tokens.", start=start, end=end
                )
            )
        return tokens

    def tokens_under(self, spans: Sequence[Span]) -> Ints:
        """The tokens that overlap any of the spans, in order."""
        starts, ends = np.array(spans, np.int32).reshape(-1, 2).T
        first = np.searchsorted(self.table.tokens.ends, starts, "right")
        return np.unique(
            ranges(first, np.maximum(np.searchsorted(self.table.tokens.starts, ends) - first, 0))
        )

    def token_near(self, offset: int) -> int:
        """The token at this offset, or the next one."""
        offset = min(max(offset, 0), len(self.text))
        return min(int(np.searchsorted(self.table.tokens.ends, np.int32(offset), "right")), len(self) - 1)

    def tokens_touched(self, steps: Sequence[log.Step]) -> Ints:
        """The tokens that overlap the spans of these log entries or drafts."""
        return self.tokens_under([span for step in steps for span in step.spans])

    def form_near(self, offset: int) -> int:
        """The form key of the token at this offset, or of the next one."""
        return int(self.table.forms[self.table.type[self.token_near(offset)]])

    def sentence_of(self, token: int) -> range:
        """The tokens of the sentence that holds this token."""
        first = self.table.sentence_first
        index = int(np.searchsorted(first, token, "right"))
        return range(int(first[index - 1]), int(first[index]))

    def sentence_starts(self, tokens: Ints) -> list[int]:
        """The offsets of those of the tokens that start a sentence."""
        opening = tokens[self.table.tokens.breaks[tokens] >= Break.SENTENCE]
        return [start for start, _ in self.spans(opening)]

    def around(self, token: int, width: int) -> tuple[str, str]:
        """Up to `width` tokens of text before and after a token."""
        tokens = self.table.tokens
        start, end = tokens.starts[max(0, token - width)], tokens.ends[min(len(self) - 1, token + width)]
        left, right = int(tokens.starts[token]), int(tokens.ends[token])
        before = self._unwrapped(max(int(start), left - _MOST_AROUND), left)
        return before, self._unwrapped(right, min(int(end), right + _MOST_AROUND))

    def _unwrapped(self, start: int, end: int) -> str:
        """A stretch of the text, with a space for each line break that ends no paragraph."""
        tokens, last = self.table.tokens, len(self) - 1

        def shown(gap: re.Match[str]) -> str:
            following = min(int(tokens.ends.searchsorted(np.int32(start + gap.end()), "right")), last)
            return gap[0] if tokens.breaks.item(following) == Break.PARAGRAPH else " "

        return _LINE_BREAK.sub(shown, self.text[start:end])

    def shaping_entries(self, space: Workspace) -> list[log.Entry]:
        return shaping_entries(space, self.header, self.annotator)


def shaping_entries(space: Workspace, header: Header, annotator: int) -> list[log.Entry]:
    """The entries that an annotator's token table depends on."""
    return log.standing(space.db, header.id, log.LABEL_KINDS, header.author(annotator))


def open_copy(space: Workspace, document: int) -> Copy:
    """The document as this person may see it."""
    header = documents.find(space, document)
    return copy_of(space, header, documents.annotator_for(space, header))


def open_to_change(space: Workspace, document: int) -> Copy:
    """Like `open_copy`, but refuses a document that others are annotating blind."""
    copy = open_copy(space, document)
    if copy.header.blind and copy.annotator == SHARED:
        raise Forbidden(
            Message("This document is being annotated blind by others. It opens when they have finished.")
        )
    return copy


def copy_of(space: Workspace, header: Header, annotator: int = SHARED) -> Copy:
    """That annotator's copy, cached. It does not check who is asking, as `open_copy` does."""
    with space.db.snapshot():
        stamp = token_tables.stamp(space.db, header.id, annotator)
        if stamp is None:
            raise NotFound(
                Message(
                    "The document '{title}' is not ready. If this lasts, run `duck check`.",
                    title=header.title,
                )
            )
        return Copy(header, annotator, *_contents(space, header, annotator, *stamp))


@cached(
    LRUCache(_CACHED_TOKENS, getsizeof=lambda contents: len(contents[1].type) + 100),
    key=lambda space, header, annotator, version, fingerprint: (version, token_tables.fingerprint(space)),
    lock=threading.Lock(),
)
def _contents(
    space: Workspace, header: Header, annotator: int, version: int, fingerprint: str
) -> tuple[str, TokenTable]:
    if fingerprint == token_tables.fingerprint(space):
        return documents.text_of(space.db, header.id), token_tables.load(space.db, header.id, annotator)
    # The settings or the model changed, and the worker has not reached this document yet.
    source = documents.source_of(space.db, header)
    [table], _ = token_tables.derive(space, [(source, shaping_entries(space, header, annotator))])
    return source.text, replace(table, version=version)
