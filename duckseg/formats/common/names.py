"""File names as they arrive from folders, archives and browsers."""

import unicodedata

from duckseg.errors import UserError
from duckseg.formats.common.source import decoded

_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "icon\r"}


def is_litter(name: str) -> bool:
    """Whether the system or an editor left the file there: hidden files, locks, backups, thumbnails."""
    return any(
        part.startswith((".", "~$")) or part.endswith("~") or part.lower() in _LITTER
        for part in name.split("/")
    )


def readable(name: str) -> str:
    """A relative name with forward slashes. Bytes that were not UTF-8 come as surrogate escapes."""
    try:
        name.encode()
    except UnicodeEncodeError:
        try:
            name = decoded(name.encode(errors="surrogateescape"))
        except (UserError, UnicodeEncodeError):
            name = name.encode(errors="replace").decode()
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..")) or "untitled"
