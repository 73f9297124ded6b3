"""The catalogues of the pages' languages, and the tool that keeps them up to date."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
LANGUAGES = {"en": "English", "he": "עברית"}
"""Each by its own name. English is the source, and every other has a `.po` file here."""


@cache
def one_line(text: str) -> str:
    """A template's text as the catalogue has it, however the template wraps it."""
    return " ".join(text.split())
