"""The glyphs of a PDF page, each with the box that it takes up in its line."""

import ctypes
import math
from functools import cached_property
from typing import Any
from unicodedata import category, combining

import pypdfium2
import pypdfium2.raw as pdfium

from duckseg.formats.filetypes.pdf.layout import Box, is_mark

_LINE_END_HYPHEN = 2
_SEGMENTS_IN_A_BOX = 5
_USUAL_WIDTH, _ASCENT, _DESCENT = 0.5, 0.9, 0.25  # In ems.
_X_HEIGHT, _LEAST_LETTER_HEIGHT = 0.45, 0.22

Bounds = tuple[float, float, float, float]


def _address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def _letter_first(character: str) -> tuple[bool, int]:
    return is_mark(character), combining(character)


def _actual_text(drawn: Any) -> int:
    """What identifies the ActualText that a page object lies in; 0 for none."""
    marks = (pdfium.FPDFPageObj_GetMark(drawn, each) for each in range(pdfium.FPDFPageObj_CountMarks(drawn)))
    found = (mark for mark in marks if pdfium.FPDFPageObjMark_GetParamValueType(mark, b"ActualText"))
    return _address(next(found, None))


def _is_white_box(path: Any) -> bool:
    colour, is_filled = [ctypes.c_uint() for _ in "RGBA"], ctypes.c_int()
    pdfium.FPDFPageObj_GetFillColor(path, *colour)
    pdfium.FPDFPath_GetDrawMode(path, is_filled, ctypes.c_int())
    return (
        bool(is_filled.value)
        and all(channel.value == 255 for channel in colour)
        and pdfium.FPDFPath_CountSegments(path) == _SEGMENTS_IN_A_BOX
        and pdfium.FPDFClipPath_CountPaths(pdfium.FPDFPageObj_GetClipPath(path)) <= 0
        and not pdfium.FPDFPageObj_HasTransparency(path)
    )


class Page:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page, self._text = page, page.get_textpage()

    def glyphs(self) -> list[Box]:
        """In drawing order, turned upright. Spaces are left out, since PDFium invents and drops them."""
        glyphs: list[Box] = []
        previous = None
        for index, text, bounds in self._placed():
            if bounds == previous:  # One glyph for several characters: a ligature.
                glyphs[-1].text += text
                continue
            left, bottom, right, top = previous = bounds
            for _ in range(self._quarter_turns(index)):
                left, bottom, right, top = -top, left, -bottom, right
            glyphs.append(Box(text, left, bottom, right, top))
        return glyphs

    def _quarter_turns(self, index: int) -> int:
        return int(round(pdfium.FPDFText_GetCharAngle(self._text, index) / (math.pi / 2)) % 4)

    def _placed(self) -> list[tuple[int, str, Bounds]]:
        placed: dict[int, tuple[int, str, Bounds]] = {}
        replaced: dict[int, list[int]] = {}
        unseen = self._unseen()
        for index in range(self._text.count_chars()):
            drawn = _address(pdfium.FPDFText_GetTextObject(self._text, index))
            code = pdfium.FPDFText_GetUnicode(self._text, index)
            character = "-" if code == _LINE_END_HYPHEN else chr(code)
            if character.isspace() or category(character) in ("Cc", "Cf", "Cs", "Cn") or drawn in unseen:
                continue
            # A letter's loose box spans its advance and its line. A point has no advance, so its ink counts.
            ink, loose = self._text.get_charbox(index), self._text.get_charbox(index, loose=True)
            placed[index] = index, character, ink if is_mark(character) else loose
            if ink == loose and not self._quarter_turns(index):
                replaced.setdefault(drawn, []).append(index)
        letters: set[Bounds] = set()
        for indices in replaced.values():
            text = "".join(sorted((placed[index][1] for index in indices), key=_letter_first))
            is_one_letter = sum(not is_mark(character) for character in text) == 1
            if is_one_letter and (bounds := self._letter_bounds(indices[0], text[0])):
                for index in indices:
                    del placed[index]
                if bounds not in letters:  # PDFium sometimes repeats the text for each point.
                    placed[indices[0]] = indices[0], text, bounds
                letters.add(bounds)
        return sorted(placed.values())

    def _unseen(self) -> set[int]:
        """Text that lies off the page, or that a typesetter painted over with a white box."""
        unseen, covers = set(), list[Bounds]()
        page_left, page_bottom, page_right, page_top = self._page.get_bbox()
        for drawn in reversed(list(self._page.get_objects(max_depth=1))):
            if drawn.type == pdfium.FPDF_PAGEOBJ_PATH and _is_white_box(drawn):
                covers.append(drawn.get_bounds())
            elif drawn.type == pdfium.FPDF_PAGEOBJ_TEXT:
                left, bottom, right, top = drawn.get_bounds()
                is_off = right < page_left or left > page_right or top < page_bottom or bottom > page_top
                y = (bottom + top) / 2
                if is_off or any(a - 1 < left and right < c + 1 and b < y < d for a, b, c, d in covers):
                    unseen.add(_address(drawn.raw))
        return unseen

    def _letter_bounds(self, index: int, letter: str) -> Bounds | None:
        """Browsers wrap a pointed letter in an ActualText, to which PDFium gives the box of a point."""
        inside = self._by_mark.get(_actual_text(pdfium.FPDFText_GetTextObject(self._text, index)))
        if inside is None:
            return None
        drawn = inside[-1]
        matrix, size, width = drawn.get_matrix(), ctypes.c_float(), ctypes.c_float()
        pdfium.FPDFTextObj_GetFontSize(drawn, size)
        em = size.value * abs(matrix.a)
        pdfium.FPDFFont_GetGlyphWidth(pdfium.FPDFTextObj_GetFont(drawn), ord(letter), em, width)
        ink_left, _, ink_right, _ = drawn.get_bounds()
        # The font knows no width for a letter that it has only with its point, so the ink has its say.
        bearing = max(0, ink_left - matrix.e)
        is_plausible = abs(matrix.e + width.value - ink_right) < _USUAL_WIDTH / 2 * em
        right = matrix.e + width.value if is_plausible else ink_right + bearing
        left = matrix.e
        # An accent that the font lacks is drawn as a box beside the letter, and may be taller than it.
        for other in inside[:-1]:
            _, bottom, other_right, top = other.get_bounds()
            if bottom < matrix.f + _X_HEIGHT * em < top and top - bottom > _LEAST_LETTER_HEIGHT * em:
                origin = other.get_matrix().e
                left, right = min(left, origin), max(right, other_right + other.get_bounds()[0] - origin)
        return left, matrix.f - _DESCENT * em, right, matrix.f + _ASCENT * em

    @cached_property
    def _by_mark(self) -> dict[int, list[Any]]:
        """The text objects inside each ActualText. The last is the tallest: as a rule, the letter."""

        def height(drawn: Any) -> float:
            _, bottom, _, top = drawn.get_bounds()
            return float(top - bottom)

        texts = sorted(self._page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT], max_depth=1), key=height)
        found: dict[int, list[Any]] = {}
        for drawn in texts:
            if mark := _actual_text(drawn):
                found.setdefault(mark, []).append(drawn)
        return found
