"""Which parts of speech a form can be, from dictionaries: שתינו is a verb there, and ביתנו a noun's form."""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntFlag, auto
from pathlib import Path

import numpy as np

from duckseg.methods.ranker.letters import Letters
from duckseg.methods.ranker.tables import Table
from duckseg.text.forms import form_of
from duckseg.training.meanings import lexicons as dictionaries
from duckseg.training.unimorph import Inflection


class Tag(IntFlag):
    PAST_VERB = auto()
    OTHER_VERB = auto()
    NOUN = auto()
    POSSESSED = auto()
    ADJECTIVE = auto()
    OTHER_WORD = auto()
    FIRST_NAME = auto()
    OTHER_NAME = auto()


_HEADWORDS = {"verb": Tag.PAST_VERB, "noun": Tag.NOUN, "adj": Tag.ADJECTIVE, "name": Tag.OTHER_NAME}


def tag_table(lexicons: Path) -> Table:
    """`Lexicon.tags`, from whichever of the dictionaries the folder has."""
    tags = defaultdict[str, int](int)
    for word, tag in _entries(lexicons):
        tags[form_of(word.strip("־ "))] |= tag
    tags.pop("", None)
    return Table.of(Letters(list(tags)).whole_keys(), np.array(list(tags.values()), np.uint8))


def rows(lexicons: Path, pattern: str) -> list[list[str]]:
    """Of the dictionaries with such a name, if there are any."""
    return [row for path in sorted(lexicons.glob(pattern)) for row in dictionaries.rows(path)]


def _entries(lexicons: Path) -> Iterator[tuple[str, Tag]]:
    for _, form, features in rows(lexicons, "unimorph*.tsv"):
        if not (inflection := Inflection.of(features)).has_article:
            yield form, _tag_of(inflection)
    for headword, part_of_speech, *_ in rows(lexicons, "wiktionary-forms.tsv"):
        yield headword, _HEADWORDS.get(part_of_speech, Tag.OTHER_WORD)
    yield from ((name, Tag.FIRST_NAME) for name, *_ in rows(lexicons, "first-names.txt"))
    yield from ((name, Tag.OTHER_NAME) for name, *_ in rows(lexicons, "last-names.txt"))


def _tag_of(inflection: Inflection) -> Tag:
    if inflection.is_verb:
        return Tag.PAST_VERB if inflection.is_past else Tag.OTHER_VERB
    return Tag.POSSESSED if inflection.possessor else Tag.NOUN
