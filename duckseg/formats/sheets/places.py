"""What a row carries so that it can be found again, and an edit told from what was exported.

The model's cuts change as a project learns, so only the file itself can say what a person was shown.
"""

import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import msgspec
import numpy as np

from duckseg.candidates.segmented import Segmented
from duckseg.errors import UserError
from duckseg.formats.common.export import all_cuts
from duckseg.formats.limits import MAX_UPLOAD_BYTES
from duckseg.messages import Message
from duckseg.text.document import Cuts, Span

COMMENT = "exported"
_PLACE = re.compile(r"([0-9a-f]{10}\.\d{1,9}):(\d{1,9})-(\d{1,9}):([a-z]+)((?::\d{1,5})*)", re.ASCII)
_LINE = 4000
"""Characters of a comment. A spreadsheet's cell holds 32,767."""
_Columns = tuple[str, list[int], list[int], list[str], list[Cuts]]


class Place(NamedTuple):
    """A token as it was exported. `version` names its document's text."""

    version: str
    span: Span
    status: str
    cuts: Cuts

    def __str__(self) -> str:
        return ":".join([self.version, "{}-{}".format(*self.span), self.status, *map(str, self.cuts)])

    @classmethod
    def parse(cls, cell: str) -> "Place | None":
        found = _PLACE.fullmatch(cell.strip().lower())
        if not found:
            return None
        cuts = tuple(map(int, found[5].split(":")[1:]))
        return cls(found[1], (int(found[2]), int(found[3])), found[4], cuts)


def statuses(segmented: Segmented) -> list[str]:
    """As `Segmented.statuses`, with `unsure` and `disputed` told apart."""
    found = list(segmented.statuses)
    for token, remarks in segmented.remarks.items():
        found[token] = remarks.get("Review", found[token])
    return found


def as_comments(version: str, segmented: Segmented) -> str:
    """The places of all the document's tokens, packed into comment lines for a file with no such column."""
    starts, ends = segmented.tokens.starts, segmented.tokens.ends
    gaps = starts - np.append(0, ends[:-1])
    columns = version, gaps.tolist(), (ends - starts).tolist(), statuses(segmented), all_cuts(segmented)
    # Base64 mixes letter case, which makes a detector of encodings take the file for binary data.
    packed = zlib.compress(msgspec.json.encode(columns), 4).hex()
    return "".join(f"# {COMMENT} = {packed[at : at + _LINE]}\n" for at in range(0, len(packed), _LINE))


def from_comments(values: Iterable[str]) -> Iterator[Place]:
    """The inverse of `as_comments`, given what follows each `=`."""
    try:
        unpacked = zlib.decompressobj().decompress(bytes.fromhex("".join(values)), MAX_UPLOAD_BYTES)
        version, gaps, lengths, shown, cuts = msgspec.json.decode(unpacked, type=_Columns)
        ends = accumulate(map(sum, zip(gaps, lengths, strict=True)))
        for end, length, status, own in zip(ends, lengths, shown, cuts, strict=True):
            yield Place(version, (end - length, end), status, own)
    except (ValueError, zlib.error, msgspec.DecodeError):
        raise UserError(Message("its lines “# exported = …” were changed")) from None
