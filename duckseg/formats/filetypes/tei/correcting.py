"""Carries a correction of the reading text into the TEI file, so that an export is still that file."""

from rapidfuzz.distance import Postfix, Prefix

from duckseg.formats.common.export import escaped
from duckseg.formats.common.markup import Markup
from duckseg.formats.filetypes.tei.annotating import Edit, edited
from duckseg.formats.filetypes.tei.text import ReadingText
from duckseg.formats.filetypes.tei.wrapping import Wrapping


def corrected(file: bytes, text: str) -> bytes | None:
    """The file with the fewest characters changed for it to read as `text`. None if that cannot be done."""
    markup = Markup(file)
    reading = ReadingText(markup, markup.root)
    old = reading.text
    start = Prefix.similarity(old, text)
    rest = Postfix.similarity(old[start:], text[start:])
    wrapping = Wrapping(markup, reading, ())
    # Added letters and lost spaces have no characters of their own to replace, so a neighbour is taken in.
    for before, after in ((0, 0), (1, 0), (0, 1), (1, 1)):
        first, kept = max(start - before, 0), max(rest - after, 0)
        if not (pieces := wrapping.pieces((first, len(old) - kept))) or pieces[0].start == pieces[-1].end:
            continue
        new = escaped(text[first : len(text) - kept], quotes=False)
        if pieces[0].event == pieces[-1].event:
            edits = [Edit(pieces[0].start, pieces[-1].end, new)]
        else:
            edits = [Edit(each.start, each.end, new if each is pieces[0] else "") for each in pieces]
        result = Markup(edited(file, edits).encode())
        if ReadingText(result, result.root).text == text:
            return result.data
    return None
