"""A CoNLL-U line as its ten columns, and what is kept of a treebank between import and export."""

from sys import intern
from typing import TypedDict

COLUMNS_COMMENT = "global.columns"
COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
Row = list[str]


class KeptSentence(TypedDict):
    comments: list[str]
    tokens: list[tuple[int, int, list[int] | None, str]]
    """Start, end, cuts (None if the words give none) and the token's lines."""


class Treebank(TypedDict):
    id: str
    comments: list[str]
    """Those about the whole document."""
    sentences: list[KeptSentence]
    gold: bool


def rows_of(lines: str) -> list[Row]:
    """Most columns repeat, and a long sentence should hold each value once."""
    return [[*map(intern, line.split("\t"))] for line in lines.split("\n")]


def is_word(row: Row) -> bool:
    """Neither a token's range (1-2) nor an empty node (1.1)."""
    return row[ID].isdigit()


def token_row(rows: list[Row]) -> Row:
    """The row with the whole token: its range, or its only word."""
    return next(row for row in rows if "." not in row[ID])
