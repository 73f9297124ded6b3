"""The reference at each point of a TEI text: its numbered divisions, its milestones and its folio."""

from duckseg.formats.common.markup import Element
from duckseg.text.references import LONGEST_LABEL

OUR_UNIT = "reference"
"""The unit of the milestones in an export, which hold a whole label."""
_DIVISIONS = {"div", *(f"div{level}" for level in range(1, 8))}
_UNITS = {"ab", "p", "lg", "l", "u", "sp"}
_NUMBERED = {*_DIVISIONS, *_UNITS, "seg"}
_MOST_LEVELS = 12
"""Of divisions, and of milestones. No citation has more."""


class Labels:
    """Follows the tags in order. Each method returns whether the label may have changed."""

    def __init__(self) -> None:
        self._open: list[Element] = []
        self._milestones: dict[str, str] = {}
        self._page = self._column = ""

    def open(self, element: Element) -> bool:
        name, number = element.name, element.get("n")[:LONGEST_LABEL]
        if name in _NUMBERED and (number or (name in _UNITS and element.get("xml:id"))):
            self._open += [element] * (len(self._open) < _MOST_LEVELS)
            if name in _DIVISIONS:
                self._milestones = {}
        elif name == "pb":
            self._page, self._column = number, ""
        elif name == "cb":
            self._column = number
        elif name == "milestone" and "n" in element.attributes:
            unit, units = element.get("unit"), list(self._milestones)
            for smaller in units[units.index(unit) :] if unit in units else ():  # A chapter ends a verse.
                del self._milestones[smaller]
            if len(self._milestones) < _MOST_LEVELS:
                self._milestones[unit] = number
        else:
            return False
        return True

    def close(self, element: Element) -> bool:
        return bool(self._open and self._open[-1] is element and self._open.pop())

    def __str__(self) -> str:
        place = ""
        numbers = (each.get("n")[:LONGEST_LABEL] for each in self._open)
        for number in filter(None, [*numbers, *self._milestones.values()]):
            repeats = number.startswith((f"{place}.", f"{place}:"))
            place = number if repeats or not place else f"{place}.{number}"
        if not place and self._open:
            place = self._open[-1].get("xml:id")[:LONGEST_LABEL]
        return ", ".join(filter(None, [place, " ".join(filter(None, [self._page, self._column]))]))
