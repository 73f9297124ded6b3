"""The stated limits. Each lies well above real use, and is checked before the work that it guards."""

MEGABYTE = 1024 * 1024

MAX_UPLOAD_BYTES = 100 * MEGABYTE
"""One upload, and any one file that is read whole."""
MAX_LINES = 6_000_000
MAX_DOCUMENTS = 200_000
"""In one file, those that fail included."""

# One document.
MAX_TOKENS = 2_000_000
MAX_CHARACTERS = 20_000_000
MAX_TOKEN_LENGTH = 10_000

# One zip or bzip2 file.
MAX_UNPACKED_BYTES = 1024 * MEGABYTE
MAX_ARCHIVE_FILES = 50_000
MAX_PACKING_RATIO = 200
"""Beyond MAX_UPLOAD_BYTES. Prose packs to a fifth; only a file made to exhaust a machine comes near this."""

# An HTML page, an XML or RTF file, or the XML inside a Word file or an e-book.
MAX_MARKUP_BYTES = 50 * MEGABYTE
MAX_TAGS = 1_000_000
MAX_NESTING = 2_000

# An .xlsx file.
MAX_WORKBOOK_BYTES = 200 * MEGABYTE
MAX_WORKBOOK_TAGS = 20_000_000
MAX_CELLS = 5_000_000

MAX_JSON_CONTAINERS = 8_000_000
MAX_SUBTITLES = 200_000
MAX_PDF_PAGES = 5_000
MAX_WIKITEXT_CHARACTERS = 2_000_000
MAX_REVISION_BYTES = 8 * MEGABYTE
"""One page of a MediaWiki export, as XML."""

# A parser in a process of its own.
MAX_PARSER_MEMORY = 1024 * MEGABYTE
MAX_WIKITEXT_SECONDS = 5
MAX_PDF_SECONDS = MAX_RTF_SECONDS = 20
"""For each megabyte of the file."""


def megabytes(size: int) -> str:
    return f"{size // MEGABYTE:,} MB"
