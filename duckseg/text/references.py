"""Where a stretch of text stands in its source: a chapter and verse, a folio, a row's id or a time."""

from bisect import bisect_right
from collections.abc import Iterable

Reference = tuple[int, str]
"""An offset and a label, which holds until the next one. An empty label ends the one before."""
LONGEST_LABEL = 200


def add_reference(references: list[Reference], offset: int, label: str) -> None:
    """Appends it if it changes the label. Of two at one offset, the later counts."""
    label = " ".join(label.split())[:LONGEST_LABEL]
    if references and references[-1][0] == offset:
        references.pop()
    if label != (references[-1][1] if references else ""):
        references.append((offset, label))


def labels_at(references: list[Reference], offsets: Iterable[int]) -> list[str]:
    """The label in force at each offset."""
    starts, labels = [start for start, _ in references], ["", *(label for _, label in references)]
    return [labels[bisect_right(starts, offset)] for offset in offsets]
