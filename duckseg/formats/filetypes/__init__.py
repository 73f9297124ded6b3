"""The kinds of file that DUCK reads and writes. A new one is a module here, and a line in a table below.

A module is imported when its kind of file is met, since some libraries load slowly.
"""

from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import Literal, NamedTuple

from duckseg.candidates.segmented import Segmented
from duckseg.formats.common.export import Export
from duckseg.formats.common.source import Results, Source


class Reader(NamedTuple):
    """A format that can be read. Its module is imported when first needed."""

    module: str
    labels: Literal["gold", "links"] | None = None
    """What such a file can say about cuts."""

    def read(self, source: Source) -> Results:
        results: Results = import_module(f"{__name__}.{self.module}").read(source)
        return results


class Writer(NamedTuple):
    """A format that can be written. Its module is imported when first needed."""

    module: str
    ending: str
    media_type: str

    def write(self, documents: Iterable[Segmented], export: Export) -> Iterator[str]:
        chunks: Iterator[str] = import_module(f"{__name__}.{self.module}").write(documents, export)
        return chunks


READERS = {
    ending: reader
    for endings, reader in {
        ".txt .text .md": Reader("text"),
        ".docx": Reader("word.reader"),
        ".pdf": Reader("pdf.reader"),
        ".html .htm .xhtml": Reader("html"),
        ".csv": Reader("csv"),
        ".jsonl .ndjson .json": Reader("jsonl", "gold"),
        ".tsv .tab": Reader("tsv", "gold"),
        ".conllu": Reader("conllu.reader", "gold"),
        ".wikitext .wiki": Reader("wiki.wikitext", "links"),
        ".xml": Reader("wiki.mediawiki", "links"),
    }.items()
    for ending in endings.split()
}

WRITERS = {
    "text": Writer("text", ".txt", "text/plain"),
    "tsv": Writer("tsv", ".tsv", "text/tab-separated-values"),
    "jsonl": Writer("jsonl", ".jsonl", "application/x-ndjson"),
    "conllu": Writer("conllu.writer", ".conllu", "text/plain"),
}
