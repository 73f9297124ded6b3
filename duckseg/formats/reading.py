"""Files, folders and uploads in; documents and problems out. One bad file never stops the rest."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.checks import checked
from duckseg.formats.common.dates import checked_date
from duckseg.formats.common.names import is_litter, readable
from duckseg.formats.common.releases import Releases
from duckseg.formats.common.source import Problem, Results, Source
from duckseg.formats.filetypes import READERS, reader_for
from duckseg.formats.limits import MAX_DOCUMENTS
from duckseg.messages import Message, joined
from duckseg.text.document import Document

__all__ = ["Problem", "Releases", "checked", "checked_date", "read_file", "read_paths"]

_ARCHIVES = (".zip", ".bz2")
_ADVICE = {
    **dict.fromkeys((".doc", ".pages"), Message("open it in a word processor and save it as .docx")),
    **dict.fromkeys(
        (".xls", ".ods", ".numbers"), Message("save it as .xlsx or CSV, with a column named text")
    ),
    **dict.fromkeys(
        (".gz", ".tgz", ".tar", ".7z", ".rar", ".xz"), Message("unpack it first, or pack it as .zip")
    ),
    **dict.fromkeys(
        (".jpg", ".jpeg", ".png", ".tif", ".tiff"), Message("run OCR on the picture and save the text")
    ),
    **dict.fromkeys(_ARCHIVES, Message("this one is inside another archive, so unpack that first")),
}


def read_paths(paths: Iterable[Path], gold: bool = False, links: bool = False) -> Results:
    """Reads files, folders and `-` for standard input, in order. Subfolders are categories.

    With `gold` each file must have some, unless it is a wiki page and `links` will do.
    """
    paths, source = list(paths), partial(Source, gold=gold, links=links)
    several_folders = sum(map(os.path.isdir, paths)) > 1
    listed = [(path, _files_at(path, several_folders)) for path in paths]
    releases = Releases(location for _, files in listed for location, _ in files)
    for path, files in listed:
        if str(path) == "-":
            yield from _read(source("standard input", "stdin", sys.stdin.buffer))
            continue
        if not files:
            yield Problem(_label(str(path)), Message("the folder has no files"))
        for location, name in files:
            if releases.skips(location):
                continue
            try:
                with open(location, "rb") as file:  # noqa: PTH123 (a Path costs as much as a small file)
                    yield from _read(
                        source(_label(location), readable(name), file, note=releases.note(location))
                    )
            except OSError as error:
                yield Problem(
                    _label(location),
                    error.strerror.lower() if error.strerror else Message("cannot be opened"),
                )


def read_file(name: str, file: IO[bytes], gold: bool = False, category: str = "", note: str = "") -> Results:
    """Reads one upload. A folder in its name is its category, unless one is given."""
    name = readable(name)
    if not is_litter(name):
        yield from _read(Source(name, name, file, gold, given_category=category, note=note))


def _files_at(path: Path, is_category: bool) -> list[tuple[str, str]]:
    """With several folders each is a category, so that `corpus/*` gives the same ones as `corpus`."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises without permission)
        return _files_in(path, path.resolve().name if is_category else "")
    return [(str(path), path.name)]


def _files_in(folder: Path, category: str) -> list[tuple[str, str]]:
    """The category goes to the files that lie in no subfolder."""
    found = _walk(str(folder), "", set())
    return [(path, f"{category}/{name}" if category and "/" not in name else name) for path, name in found]


def _walk(folder: str, prefix: str, above: set[Path]) -> Iterator[tuple[str, str]]:
    """The path and relative name of each file. Links are followed, but never in a circle."""
    real = Path(folder).resolve()
    if real in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder, prefix  # Opening it fails for the same reason, which is then reported.
        return
    for entry in entries:
        if is_litter(entry.name):
            continue
        if os.path.isdir(entry):  # noqa: PTH112
            yield from _walk(entry.path, f"{prefix}{entry.name}/", above | {real})
        elif os.path.isfile(entry) or entry.is_symlink():  # noqa: PTH113 (a pipe would block for ever)
            yield entry.path, prefix + entry.name


def _label(path: str) -> str:
    return path.encode(errors="backslashreplace").decode()


def _read(source: Source, may_unpack: bool = True) -> Results:
    try:
        if source.ending in _ARCHIVES and may_unpack:
            from duckseg.formats.common.archive import members

            for member in members(source):
                yield from [member] if isinstance(member, Problem) else _read(member, may_unpack=False)
        else:
            yield from _documents(source)
    except UserError as error:
        yield source.problem(error)
    except MemoryError:
        yield source.problem(Message("there is not enough memory to read it; split it"))
    except Exception as error:  # Libraries raise every kind of error on a damaged file.
        yield source.problem(
            Message(
                "the file is damaged, or is not a {ending} file ({error!s:.200})",
                ending=source.ending or Message("text"),
                error=error,
            )
        )


def _documents(source: Source) -> Results:
    reader = reader_for(source)
    if reader is None:
        advice = _ADVICE.get(
            source.ending, Message("use one of {names}", names=" ".join([*READERS, *_ARCHIVES]))
        )
        raise UserError(
            Message("{ending} files cannot be read; {advice}", ending=source.ending, advice=advice)
        )
    results = _checked_each(source, reader.read(source))
    if reader.labels == "gold":
        results = _with_cuts_if_any(results)
    if not source.gold or (source.links and reader.labels == "links"):
        return results
    if reader.labels != "gold":
        raise UserError(
            Message(
                "this kind of file cannot hold gold; gold comes as CoNLL-U, TSV, TEI, OSIS or DUCK's"
                " own exports"
            )
        )
    return _with_some_gold(results)


def _checked_each(source: Source, results: Results) -> Results:
    count = 0
    for count, result in enumerate(results, 1):
        if count > MAX_DOCUMENTS:
            raise TooLarge(
                Message("only the first {most:,} documents were read; split the file", most=MAX_DOCUMENTS)
            )
        if count == 1 and source.note and isinstance(result, Document):
            result.notes.append(source.note)
        yield result if isinstance(result, Problem) else _checked_one(source, result)
    if not count:
        raise UserError(Message("the file is empty"))


def _checked_one(source: Source, document: Document) -> Document | Problem:
    document.origin = source.label
    try:
        return checked(document)
    except UserError as error:
        return source.problem(
            error
            if document.id == source.id
            else Message("document {id!r:.80}: {error}", id=document.id, error=error)
        )


def _with_cuts_if_any(results: Results) -> Results:
    """A file with no cut at all is just tokens. Holds documents back until one shows that it has some."""
    waiting: list[Document | Problem] = []
    try:
        for result in results:
            if isinstance(result, Document) and any(cuts != () for cuts in result.own_cuts.values()):
                waiting, results = [], chain(waiting, [result], results)
                break
            if waiting or (isinstance(result, Document) and result.own_cuts):
                waiting.append(result)
            else:
                yield result
    except UserError:
        yield from map(_without_cuts, waiting)
        raise
    yield from chain(map(_without_cuts, waiting), results)


def _without_cuts(result: Document | Problem) -> Document | Problem:
    return replace(result, own_cuts={}) if isinstance(result, Document) else result


def _with_some_gold(results: Results) -> Results:
    """Holds documents back until one shows that the file has gold at all."""
    waiting: list[Document] = []
    for result in results:
        if isinstance(result, Problem):
            yield result
        elif result.gold:
            yield from (*waiting, result)
            yield from results
            return
        else:
            waiting.append(result)
    if waiting:
        cause = Message(
            "the file holds no gold: its cuts are missing, or are the machine's or otherwise unchecked."
        )
        raise UserError(joined(" ", [cause, *waiting[0].notes]))
