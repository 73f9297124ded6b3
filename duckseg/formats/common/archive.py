"""Zip and bzip2 files, opened so that they cannot unpack to more than the limits allow."""

import bz2
import posixpath
from collections.abc import Iterator
from dataclasses import replace
from io import BufferedReader, BytesIO, RawIOBase
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo
from zlib import error as ZlibError

from duckseg.errors import TooLarge, UserError
from duckseg.formats import limits
from duckseg.formats.common.names import is_litter, readable
from duckseg.formats.common.releases import Releases
from duckseg.formats.common.source import Problem, Source, decoded
from duckseg.messages import Message, message_of

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_ENTRY_SIGNATURE = b"PK\x01\x02"


def members(source: Source) -> Iterator[Source | Problem]:
    """Each file of a zip or bzip2 archive, or what is wrong with it."""
    if source.ending == ".bz2":
        yield replace(source, name=source.id, file=BufferedReader(_Bzip2(source.file)))
        return
    data = source.data()
    archive = open_zip(data)
    files = _named_files(archive)
    if not files:
        raise UserError(Message("the archive has no files"))
    # A member that is too large by itself fails alone, unread.
    sizes = (entry.file_size for _, entry in files if entry.file_size <= limits.MAX_UPLOAD_BYTES)
    _check_unpacked(sum(sizes), len(data))
    wrapper = _wrapping_folder([name for name, _ in files])
    releases = Releases(name for name, _ in files)
    for name, entry in files:
        if releases.skips(name):
            continue
        label = f"{source.label}/{name}"
        try:
            file = BytesIO(unpacked(archive, entry, limits.MAX_UPLOAD_BYTES))
        except UserError as error:
            yield Problem(label, message_of(error))
        else:
            # A release's folder is its version, and no category.
            inner = posixpath.basename(name) if releases.holds(name) else name.removeprefix(wrapper)
            within = posixpath.join(posixpath.dirname(source.name), inner)
            yield replace(source, label=label, name=within, file=file, note=releases.note(name))


def open_zip(data: bytes) -> ZipFile:
    """Raises TooLarge for an archive with too many files."""
    too_many = TooLarge(
        Message(
            "the archive has more than {max_archive_files:,} files; split it",
            max_archive_files=limits.MAX_ARCHIVE_FILES,
        )
    )
    # Listing millions of entries is itself slow. The slack is for the entries of Word files inside.
    if data.count(_ENTRY_SIGNATURE) > 5 * limits.MAX_ARCHIVE_FILES:
        raise too_many
    archive = ZipFile(BytesIO(data))
    if len(archive.infolist()) > limits.MAX_ARCHIVE_FILES:
        raise too_many
    return archive


def unpacked(archive: ZipFile, entry: ZipInfo, limit: int) -> bytes:
    """The entry's content. Raises a UserError if it is locked, oddly packed or over `limit` bytes."""
    if entry.flag_bits & _ENCRYPTED:
        raise UserError(Message("the file is locked with a password; pack it again without one"))
    # For the other methods zipfile unpacks without bound, whatever size the entry declares.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise UserError(Message("the file is packed by an unusual method; pack it again as an ordinary zip"))
    if entry.file_size > limit:
        raise TooLarge(
            Message("the file unpacks to more than {size}; split it", size=limits.megabytes(limit))
        )
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size)
    except (BadZipFile, ZlibError, EOFError):
        raise UserError(Message("the file is damaged inside its archive")) from None


def _check_unpacked(size: int, packed: int) -> None:
    limit = min(limits.MAX_UNPACKED_BYTES, max(limits.MAX_UPLOAD_BYTES, limits.MAX_PACKING_RATIO * packed))
    if size > limit:
        raise TooLarge(
            Message("the archive unpacks to more than {size}; split it", size=limits.megabytes(limit))
        )


def _named_files(archive: ZipFile) -> list[tuple[str, ZipInfo]]:
    """Windows and macOS leave the names' encoding undeclared, and zipfile then assumes cp437."""
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
    undeclared = [entry.filename for entry in entries if not entry.flag_bits & _UTF8_NAME]
    # All at once, since one short name says little about its encoding.
    text = decoded("\n".join(name.replace("\n", " ") for name in undeclared).encode("cp437"))
    names = dict(zip(undeclared, text.split("\n"), strict=False))
    files = [(readable(names.get(entry.filename, entry.filename)), entry) for entry in entries]
    return sorted((file for file in files if not is_litter(file[0])), key=lambda file: file[0].split("/"))


def _wrapping_folder(names: list[str]) -> str:
    """Zipping a corpus's folder puts it above the categories."""
    top = names[0].partition("/")[0] + "/"
    is_wrapper = all(name.startswith(top) for name in names) and any(name.count("/") > 1 for name in names)
    return top if is_wrapper else ""


class _Bzip2(RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._stream, self._size = file, bz2.BZ2File(file), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._size += count
        _check_unpacked(self._size, self._file.tell())
        return count
