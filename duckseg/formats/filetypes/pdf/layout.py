"""Lines and paragraphs from the positions of a page's glyphs.

A PDF has no reliable spaces or reading order within a line, least of all where Hebrew meets numbers.
"""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from unicodedata import category

from duckseg.formats.common.visual import hebrew_letters, latin_letters, logical
from duckseg.text.forms import has_hebrew

# As shares of the height of a line.
_WORD_GAP = 0.08
_MOST_LETTER_SPACING = 0.25
_LETTER_WIDTH = 0.5
_SUPERSCRIPT = 0.75
_PARAGRAPH_GAP = 0.3


@dataclass(slots=True)
class Box:
    """Some text, and the rectangle that it takes up on the page."""

    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def x(self) -> float:
        """Of its centre."""
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        """Of its centre."""
        return (self.bottom + self.top) / 2


def is_mark(character: str) -> bool:
    """A point, an accent, or the joiner that keeps two of them in order."""
    return category(character) == "Mn"


def page_text(glyphs: list[Box]) -> str:
    """A line for each printed line, and a blank one after each paragraph. Glyphs come in drawing order."""
    letters = "".join(glyph.text for glyph in glyphs)
    is_hebrew = len(hebrew_letters(letters)) >= len(latin_letters(letters))
    lines = [_line(row, is_hebrew) for row in _rows(glyphs)]
    steps = sorted(step for above, below in pairwise(lines) if (step := above.y - below.y) > above.height / 2)
    usual_step = steps[len(steps) // 3] if steps else 0
    return "".join(
        line.text + ("\n\n" if _ends_paragraph(lines, index, usual_step) else "\n")
        for index, line in enumerate(lines)
    )


def _rows(glyphs: list[Box]) -> list[list[Box]]:
    rows: list[list[Box]] = []
    tallest = None
    for glyph in glyphs:
        if is_mark(glyph.text[0]):
            if rows and tallest and abs(glyph.y - tallest.y) < tallest.height:
                rows[-1].append(glyph)
                continue
            tallest = None
            rows.append([glyph])
        elif tallest and (tallest.bottom < glyph.y < tallest.top or glyph.bottom < tallest.y < glyph.top):
            rows[-1].append(glyph)
            tallest = glyph if glyph.height > tallest.height else tallest
        else:
            if tallest or not rows:
                rows.append([])
            rows[-1].append(glyph)
            tallest = glyph
    return [row for row in rows if not all(is_mark(glyph.text[0]) for glyph in row)]


def _line(row: list[Box], is_hebrew_page: bool) -> Box:
    letters = sorted((glyph for glyph in row if not is_mark(glyph.text[0])), key=lambda glyph: glyph.x)
    centres = [letter.x for letter in letters]
    for point in (glyph for glyph in row if is_mark(glyph.text[0])):
        after = bisect_left(centres, point.x)
        near = letters[max(0, after - 1) : after + 1]
        min(near, key=lambda letter: max(letter.left - point.x, point.x - letter.right)).text += point.text
    bottom, top = median(letter.bottom for letter in letters), median(letter.top for letter in letters)
    text = _spaced(letters, top - bottom)
    hebrew, latin = len(hebrew_letters(text)), len(latin_letters(text))
    has_latin_start = latin_letters(text[0]) and not has_hebrew(text[-1])
    is_latin = latin > hebrew and (has_latin_start or not hebrew or not is_hebrew_page)
    right_to_left = not is_latin and (is_hebrew_page or hebrew > 0)
    return Box(logical(text, right_to_left), letters[0].left, bottom, letters[-1].right, top)


def _spaced(letters: list[Box], height: float) -> str:
    gaps = [right.left - left.right for left, right in pairwise(letters)]
    spacing = sorted(gaps)[len(gaps) // 3] if len(gaps) > 3 else 0
    least = _WORD_GAP * height + (spacing if 0 < spacing < _MOST_LETTER_SPACING * height else 0)
    is_footnote = [letter.text.isdigit() and letter.height < _SUPERSCRIPT * height for letter in letters]
    text = [letters[0].text]
    for (left, right), gap, small in zip(pairwise(letters), gaps, pairwise(is_footnote), strict=True):
        is_apart = gap > least or (small[0] != small[1] and left.text.isalnum() and right.text.isalnum())
        text.append(" " * is_apart + right.text)
    return "".join(text)


def _ends_paragraph(lines: list[Box], index: int, usual_step: float) -> bool:
    line = lines[index]
    following = lines[min(index + 1, len(lines) - 1)]
    column = [each for each in lines[max(0, index - 2) : index + 3] if each.left <= line.x <= each.right] or [
        line
    ]
    if has_hebrew(line.text):
        room, indent = line.left - min(each.left for each in column), line.right - following.right
    else:
        room, indent = max(each.right for each in column) - line.right, following.left - line.left
    next_word_would_fit = room > (len(following.text.partition(" ")[0]) + 2) * _LETTER_WIDTH * line.height
    ends_sentence = line.text.endswith((".", "!", "?", ":"))
    if following.y >= line.y:  # The end of a column or of the page.
        return next_word_would_fit or ends_sentence or len(column) == 1
    return (
        next_word_would_fit
        or (ends_sentence and indent > line.height)
        or line.y - following.y > usual_step + _PARAGRAPH_GAP * line.height
        or abs(line.height - following.height) > _PARAGRAPH_GAP * line.height
    )
