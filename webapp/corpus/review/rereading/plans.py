"""Which of a document's tokens the encoder is to reread, and how far it has come with them."""

from functools import cached_property

import numpy as np
from cachetools import LRUCache, cached

from duckseg.context.corpus import Corpus
from duckseg.methods.thorough import blend
from duckseg.methods.thorough.blend import Ask
from duckseg.methods.thorough.passages import Passage, passages
from duckseg.text.document import Document
from duckseg.util.arrays import Ints, firsts, take_rows
from webapp.corpus.scoring import rereadings
from webapp.corpus.scoring.rereadings import Rereading
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy

_BAND = 4
"""A policy: one visit to a document reads only passages within this factor of its most doubtful one. The
rest wait for other documents' greater doubts."""
_CACHED_TOKENS = 2_000_000


class Plan:
    """A copy's doubtful tokens, which are those that `duck segment` asks about, with the answers so far."""

    def __init__(self, space: Workspace, copy: Copy) -> None:
        self.space, self.copy = space, copy
        doubtful = blend.doubtful(copy.table.prior, copy.table.first)
        self.tokens = doubtful if copy.table.variety == blend.VARIETY else doubtful[:0]
        self._prior, self._first = copy.table.priors_of(self.tokens)
        self._doubt = 1 - np.exp(np.maximum.reduceat(self._prior, self._first[:-1]))
        self._is_read = np.zeros(len(self.tokens), bool)
        self._keys = np.zeros(len(self.tokens), np.int64)
        self._answers = np.zeros(len(self._prior), np.float32)
        if len(self.tokens) and (stored := rereadings.load(space, copy, space.model.adapter.version)):
            self._keep(stored)

    @property
    def top(self) -> float:
        """The ranker's greatest doubt about a token that is yet to be reread, or 0."""
        return float(self._doubt.max(initial=0, where=~self._is_read))

    def read(self, ask: Ask, most: int) -> tuple[Ints, int]:
        """Rereads the most doubtful passages that are left. Returns their tokens, and how many they were."""
        found, keys, first = self._passages
        doubt = np.maximum.reduceat(self._doubt * ~self._is_read, first[:-1])
        chosen = np.argsort(-doubt, kind="stable")[:most]
        chosen = chosen[doubt[chosen] > self.top / _BAND]
        places = take_rows(first, chosen)[0]
        self._answers[take_rows(self._first, places)[0]] = ask([found[each] for each in chosen.tolist()])
        self._is_read[places], self._keys[places] = True, keys[places]
        return self.tokens[places], len(chosen)

    def rereading(self) -> Rereading:
        places, table = np.flatnonzero(self._is_read), self.copy.table
        tokens, (rows, sizes) = self.tokens[places], take_rows(self._first, places)
        answers = self._answers[rows]
        prior = blend.blended(self._prior[rows], answers, firsts(sizes), self.space.model.adapter.blend)
        forms, starts = table.forms[table.type[tokens]], table.tokens.starts[tokens]
        return Rereading(self._keys[places], forms, starts, sizes, answers, prior)

    def _keep(self, stored: Rereading) -> None:
        """Takes over the answers for the passages that are as they were."""
        _, keys, first = self._passages
        has, at = stored.among(self.copy, self.tokens)
        self._keys[has] = stored.passages[at]
        self._is_read = np.repeat(np.logical_and.reduceat(self._keys == keys, first[:-1]), np.diff(first))
        rows = take_rows(stored.first, at[self._is_read[has]])[0]
        self._answers[take_rows(self._first, np.flatnonzero(self._is_read))[0]] = stored.answers[rows]

    @cached_property
    def _passages(self) -> tuple[list[Passage], Ints, Ints]:
        return _passages_of(self.space, self.copy, self.tokens)


@cached(
    LRUCache(_CACHED_TOKENS, getsizeof=lambda found: 10 * len(found[1]) + 100),
    key=lambda space, copy, tokens: (copy.table.version, rereadings.fingerprint(space), len(tokens)),
)
def _passages_of(space: Workspace, copy: Copy, tokens: Ints) -> tuple[list[Passage], Ints, Ints]:
    """The passages, the key of each token's, and where each one's tokens start."""
    found = list(passages(Corpus([Document("", copy.text)], space.affixes, [copy.table.tokens]), tokens))
    sizes = np.array([len(passage.asked) for passage in found])
    return found, np.repeat(np.array([passage.key() for passage in found], np.int64), sizes), firsts(sizes)
