"""Puts an import's items in batches, so that a tool's output never comes in a batch before its text."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from more_itertools import before_and_after

from duckseg.formats.reading import Problem
from duckseg.text.document import Document
from duckseg.text.projection import Letters
from webapp.corpus.text import batches
from webapp.corpus.text.documents import ids_of, name_for

Item = Document | Problem


def has_opinion(item: Item) -> bool:
    """Whether it brings cuts that are not gold."""
    return isinstance(item, Document) and bool(item.own_cuts) and not item.gold


class Incoming:
    """What a file with cuts is depends on the files beside it, so it waits on disk until all are read."""

    def __init__(self, items: Iterable[Item], folder: Path) -> None:
        self._items, self._folder = items, folder
        self._origins: dict[str, set[str]] = defaultdict(set)
        self._text_origins: dict[str, set[str]] = defaultdict(set)
        self._waiting_letters: dict[int, str] = {}
        """The origin of each waiting text, by a hash of its letters."""

    def is_beside_namesake(self, source: Document) -> bool:
        """Whether another file of the import has its id."""
        return len(self._origins[name_for(source)]) > 1

    def is_beside_text(self, source: Document) -> bool:
        """Whether such a file is no opinion itself."""
        return bool(self._text_origins[name_for(source)] - {source.origin})

    def batches(self, size: int, skip: int = 0) -> Iterator[Sequence[Item]]:
        """All but the first `skip` items. An empty batch is a pause, while items are being put to wait."""

        def unread(items: Iterable[Item]) -> Iterator[Sequence[Item]]:
            nonlocal skip
            items = iter(items)
            skip -= sum(1 for _ in islice(items, skip))
            return _by_size(items, size)

        ready, waiting = before_and_after(lambda item: not has_opinion(item), map(self._noted, self._items))
        yield from unread(ready)
        with TemporaryFile(dir=self._folder) as spool, TemporaryFile(dir=self._folder) as last:
            for batch in _by_size(waiting, size):
                for item in batch:
                    if isinstance(item, Document) and not has_opinion(item):
                        self._waiting_letters[_letters(item)] = item.origin
                    pickle.dump(item, spool)
                yield ()
            yield from unread(self._without_opinions_on_texts(_loaded(spool), last))
            yield from unread(_loaded(last))

    def _noted(self, item: Item) -> Item:
        if isinstance(item, Document):
            for id in ids_of(name_for(item)):
                self._origins[id].add(item.origin)
                if not has_opinion(item):
                    self._text_origins[id].add(item.origin)
        return item

    def _without_opinions_on_texts(self, items: Iterable[Item], rest: IO[bytes]) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Document) and has_opinion(item) and self._has_text(item):
                pickle.dump(item, rest)
            else:
                yield item

    def _has_text(self, source: Document) -> bool:
        letters = self._waiting_letters
        return self.is_beside_text(source) or (
            bool(letters) and letters.get(_letters(source), source.origin) != source.origin
        )


def _by_size(items: Iterable[Item], size: int) -> Iterator[Sequence[Item]]:
    return batches.by_size(items, lambda item: len(item.text) if isinstance(item, Document) else 0, size, 500)


def _letters(source: Document) -> int:
    return hash(Letters.of(source.text).plain)


def _loaded(spool: IO[bytes]) -> Iterator[Item]:
    """The file has no name, and holds only what this process wrote."""
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)
