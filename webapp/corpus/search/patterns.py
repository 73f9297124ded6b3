"""What is typed into a field for a form or a stem: several words, and `*` for any letters."""

import re
from fnmatch import translate
from functools import lru_cache

import numpy as np

from duckseg.text.tokenizer import tokenize
from duckseg.util.arrays import Ints, Mask
from duckseg.util.final_letters import FINALS, MEDIALS
from webapp.corpus.search.dictionary import Dictionary
from webapp.corpus.storage.workspace import Workspace

ANY = "*"
_ANY_BY_LATIN = re.compile(r"[0-9A-Za-z]\*|\*[0-9A-Za-z]").search
_SHAPES = list(map(str.__add__, FINALS, MEDIALS))
_GLOB = str.maketrans(
    {"?": "[?]", "[": "[[]"} | {letter: f"[{shapes}]" for shapes in _SHAPES for letter in shapes}
)


def ways_to_part(typed: str) -> list[list[str]]:
    """The text as one token, as parted by its spaces, and as our tokens: a file's own may be any of these."""
    if not typed:
        return [[], [], []]
    # To the tokenizer a `*` is a Hebrew letter, which it would part from a Latin word or a number.
    tokens = typed.split() if _ANY_BY_LATIN(typed) else tokenize(typed.replace(ANY, "א")).words(typed)
    return [[typed], typed.split(), tokens]


def matches(pattern: str, text: str) -> bool:
    """Whether the text is the pattern with any letters for each `*`, whatever shape final letters have."""
    return bool(_compiled(pattern).match(text))


@lru_cache(64)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(translate(pattern.translate(_GLOB)))


def _forms(space: Workspace, known: Dictionary, pattern: str) -> tuple[Ints, list[str]]:
    """The number and the letters of each of the project's forms that match."""
    rows = space.db.rows(
        "SELECT form, letters FROM forms WHERE project = ? AND edition = ? AND letters GLOB ?",
        *(space.project, space.edition, pattern.translate(_GLOB)),
    )
    return known.forms_with(np.array([key for key, _ in rows], np.int64)), [letters for _, letters in rows]


def with_form(space: Workspace, known: Dictionary, pattern: str) -> Mask:
    """Which analyses are of a word that matches."""
    is_word = known.columns.is_word
    if not pattern.strip(ANY):
        return is_word[known.form]
    wanted = np.zeros(len(is_word), bool)
    wanted[_forms(space, known, pattern)[0]] = True
    found: Mask = (wanted & is_word)[known.form]
    return found


def with_stem(space: Workspace, known: Dictionary, pattern: str) -> Mask:
    """Which analyses are of a word, and have a stem that matches."""
    if not pattern.strip(ANY):
        return with_form(space, known, pattern)
    forms, letters = _forms(space, known, f"*{pattern}*")
    index = np.full(len(known.columns.keys), -1)
    index[forms] = np.arange(len(forms))
    analyses = np.flatnonzero(((index >= 0) & known.columns.is_word)[known.form])
    edges = [(sum(map(len, sides.prefixes)), len(sides.suffix)) for sides in known.sides]
    match, found = _compiled(pattern).match, np.zeros(len(known.form), bool)
    words = map(letters.__getitem__, index[known.form[analyses]].tolist())
    found[analyses] = [
        bool(match(word, start, len(word) - end))
        for word, (start, end) in zip(
            words, map(edges.__getitem__, known.columns.sides[analyses].tolist()), strict=True
        )
    ]
    return found
