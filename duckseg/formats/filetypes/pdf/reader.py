"""PDF: PDFium finds the glyphs, and `layout` puts them in reading order."""

from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium

from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.checks import check_length
from duckseg.formats.common.isolation import isolated
from duckseg.formats.common.source import Results, Source
from duckseg.formats.common.visual import with_brackets_righted
from duckseg.formats.filetypes.pdf.glyphs import Page
from duckseg.formats.filetypes.pdf.layout import page_text
from duckseg.formats.limits import MAX_PDF_PAGES, MAX_PDF_SECONDS, MEGABYTE
from duckseg.messages import Message
from duckseg.text.forms import has_hebrew

_OCR = Message("run Hebrew OCR on it (for example `ocrmypdf -l heb --force-ocr`) and add the result")


def read(source: Source) -> Results:
    data = source.data()
    pages = isolated(_pages, data, MAX_PDF_SECONDS * (1 + len(data) // MEGABYTE))
    text = with_brackets_righted("".join(pages).strip())
    if not text:
        raise UserError(Message("the PDF has no text, so it is probably a scan; {ocr}", ocr=_OCR))
    if not has_hebrew(text):
        raise UserError(Message("the PDF's text has no Hebrew; if its pages show Hebrew, {ocr}", ocr=_OCR))
    document = source.document(text)
    document.wrapped = True
    if blank := pages.count(""):
        document.notes.append(
            Message(
                "Pages with no text: {blank} of {number}. If they are scans, {ocr}.",
                blank=blank,
                number=len(pages),
                ocr=_OCR,
            )
        )
    yield document


def _pages(data: bytes) -> list[str]:
    """Runs isolated: PDFium unpacks a page without bound, and is not thread-safe."""
    pages, length = [], 0
    try:
        pdf = pypdfium2.PdfDocument(data)
        if len(pdf) > MAX_PDF_PAGES:
            raise TooLarge(Message("the PDF has more than {most:,} pages; split it", most=MAX_PDF_PAGES))
        for page in pdf:
            with closing(page):
                pages.append(page_text(Page(page).glyphs()))
            length += len(pages[-1])
            check_length(length)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise UserError(Message("the PDF is locked with a password; save a copy without one")) from None
        raise UserError(Message("the file is damaged, or is not a PDF")) from None
    return pages
