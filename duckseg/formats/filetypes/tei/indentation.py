"""Tells the white space that only lays out a TEI file from that which parts its words."""

from duckseg.formats.common.markup import Element, Markup

_MAY_LIE_IN_A_WORD = {
    *("abbr", "add", "am", "c", "corr", "damage", "emph", "ex", "expan", "g", "hi", "lem", "mod", "orig"),
    *("rdg", "reg", "restore", "retrace", "secl", "sic", "supplied", "unclear"),
    # Hebrew writes its prefixes on to these.
    *("date", "foreign", "geogName", "name", "num", "orgName", "persName", "placeName", "rs", "term"),
}
_ADDED_BY_EXPORT = {"w", "m", "pc", "seg"}
"""They are looked through, so that an export reads as its file did."""
_SPACES = " \t\r\n"


def indentation(markup: Markup, element: Element) -> tuple[list[int], list[int]]:
    """The events whose leading white space is the element's indentation, and those whose trailing is.

    That is a line break between its tag and a child's, or one at each end of its text. One at a single end of
    its text may be a space at which an editor wrapped the line.
    """
    if element.name not in _MAY_LIE_IN_A_WORD:
        return [], []
    inside = range(element.opens + 1, element.closes)
    (first, before_tag), (last, after_tag) = _edge(markup, inside), _edge(markup, inside[::-1])
    return first if before_tag or last else [], last if after_tag or first else []


def _edge(markup: Markup, numbers: range) -> tuple[list[int], bool]:
    """The events up to the first text or tag, if a line breaks on the way, and whether it is a tag."""
    breaks_line = False
    for count, number in enumerate(numbers, 1):
        event = markup.events[number]
        is_tag = isinstance(event, Element)
        if event.name not in _ADDED_BY_EXPORT if isinstance(event, Element) else event.strip(_SPACES):
            return list(numbers[:count]) if breaks_line else [], is_tag
        breaks_line |= event == "\n"  # The parser gives each line break as an event of its own.
    return [], False
