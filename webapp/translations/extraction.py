"""Finds the marked texts in the source. Run as a module, it brings the catalogues up to date."""

import re
from collections.abc import Iterator

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from webapp.translations import FOLDER, LANGUAGES, one_line

_ROOT = FOLDER.parents[1]
_IN_PYTHON = {"Message": (1,), "plural": (1, 2)}
_IN_PAGES = {"_": (1,), "ngettext": (1, 2)}
_SOURCES = (
    ("templates/**/*.*", "jinja2.ext:babel_extract", _IN_PAGES),
    ("static/js/*.js", "javascript", _IN_PAGES),
    ("webapp/**/*.py", "python", _IN_PYTHON),
    ("duckseg/**/*.py", "python", _IN_PYTHON),
)
_OPTIONS = {"silent": "false", "parse_template_string": True}
_WORD = re.compile(r"(?:^|[^{\w])[A-Za-z]{2}")


def _marked() -> Iterator[tuple[str, tuple[str, ...]]]:
    for pattern, method, keywords in _SOURCES:
        for path in sorted(_ROOT.glob(pattern)):
            for _, found, _, _ in extract_from_file(method, path, keywords, options=_OPTIONS):
                forms = (found,) if isinstance(found, str) else found
                is_wrapped = path.is_relative_to(_ROOT / "templates")
                yield path.relative_to(_ROOT).as_posix(), tuple(map(one_line, forms)) if is_wrapped else forms


def marked_texts() -> Catalog:
    """Every text that has a word to translate, with the files that use it."""
    texts = Catalog()
    for path, forms in _marked():
        if _WORD.search(forms[0]):
            texts.add(forms if forms[1:] else forms[0], locations=[(path, 0)])
    return texts


def catalogue(code: str) -> Catalog:
    with (FOLDER / f"{code}.po").open("rb") as file:
        return read_po(file)


def save(code: str, entries: Catalog) -> None:
    with (FOLDER / f"{code}.po").open("wb") as file:
        write_po(file, entries, width=0, ignore_obsolete=True, include_lineno=False)


if __name__ == "__main__":
    for language in LANGUAGES.keys() - {"en"}:
        updated = catalogue(language)
        updated.update(marked_texts(), no_fuzzy_matching=True, update_creation_date=False)
        save(language, updated)
