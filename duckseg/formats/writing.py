"""Segmented documents out, as a stream of text in one of the formats."""

from collections.abc import Iterable, Iterator

from duckseg.candidates.segmented import Segmented
from duckseg.errors import UserError
from duckseg.formats.common.export import Export, LeftOut
from duckseg.formats.filetypes import WRITERS as FORMATS
from duckseg.messages import Message

__all__ = ["FORMATS", "LeftOut", "write"]


def write(
    format: str,
    documents: Iterable[Segmented],
    marked: bool = False,
    gold_only: bool = False,
    left_out: LeftOut | None = None,
) -> Iterator[str]:
    """`marked` is an export from the store, which says of each token whether it is gold."""
    if format not in FORMATS:
        raise UserError(
            Message(
                "There is no format {format!r}; choose from {names}.", format=format, names=", ".join(FORMATS)
            )
        )
    own = (segmented.with_own_tokens() for segmented in documents)
    return FORMATS[format].write(own, Export(marked, gold_only, left_out or LeftOut()))
