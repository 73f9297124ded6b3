"""The kinds of file that DUCK reads and writes. A new one is a module here, and a line in a table below.

A module is imported when its kind of file is met, since some libraries load slowly.
"""

import re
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
        ".odt": Reader("odt"),
        ".rtf": Reader("rtf"),
        ".epub": Reader("epub"),
        ".srt .vtt": Reader("subtitles"),
        ".pdf": Reader("pdf.reader"),
        ".html .htm .xhtml": Reader("html"),
        ".csv": Reader("csv"),
        ".xlsx": Reader("xlsx"),
        ".jsonl .ndjson .json": Reader("jsonl", "gold"),
        ".tsv .tab": Reader("tsv", "gold"),
        ".conllu": Reader("conllu.reader", "gold"),
        ".vrt .vert": Reader("vertical", "gold"),
        ".tei": Reader("tei.reader", "gold"),
        ".osis": Reader("osis", "gold"),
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
    "tei": Writer("tei.writer", ".xml", "application/tei+xml"),
    "vertical": Writer("vertical", ".vrt", "text/plain"),
}

_ROOT = re.compile(rb"(?>(?:[^<]++|<!--.*?-->|<[?!][^>]*+>)*)<(?:\w+:)?(\w+)", re.DOTALL)
_ENDING_BY_ROOT = {b"TEI": ".tei", b"teiCorpus": ".tei", b"osis": ".osis"}


def reader_for(source: Source) -> Reader | None:
    """By the file's ending; but `.xml` may be any of three, which its root element tells apart."""
    root = _ROOT.match(source.beginning().replace(b"\0", b"")) if source.ending == ".xml" else None
    return READERS.get(_ENDING_BY_ROOT.get(root[1], ".xml") if root else source.ending or ".txt")
