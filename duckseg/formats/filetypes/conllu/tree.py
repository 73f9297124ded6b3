"""Gives a sentence a valid tree: the treebank's own as far as it still holds, else a flat placeholder."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from duckseg.formats.filetypes.conllu import misc
from duckseg.formats.filetypes.conllu.rows import DEPREL, DEPS, FORM, HEAD, ID, MISC, UPOS, Row, is_word

# UD lets these relations have almost no dependents.
_FUNCTION_WORDS = {"aux", "case", "cc", "clf", "cop", "det", "fixed", "goeswith", "mark", "punct"}
_CITING_WORD_IDS = frozenset({"Cxn", "CxnElt"})


@dataclass
class Token:
    start: int
    end: int
    rows: list[Row]
    is_kept: bool
    """Its rows are the treebank's, still with the treebank's ids and heads."""


def new_rows(form: str, pieces: Sequence[str]) -> list[Row]:
    """The lines of a token that has no analysis: a range line if it is cut, and a line for each piece."""
    words = [["0", piece, "_", "X", "_", "_", "_", "_", "_", "_"] for piece in pieces]
    return [["0-0", form, *"________"], *words] if len(words) > 1 else words


def flat_lines(
    forms: Iterable[str], pieces: Iterable[Sequence[str]], marks: Iterable[str], is_enhanced: bool = False
) -> Iterator[str]:
    """What `rebuild` makes of `new_rows` alone, several times as fast. `marks` are the tokens' MISC."""
    count = 0
    arc, later = ("0\troot\t0:root", "1\tdep\t1:dep") if is_enhanced else ("0\troot\t_", "1\tdep\t_")
    for form, words, mark in zip(forms, pieces, marks, strict=True):
        if len(words) > 1:
            yield f"{count + 1}-{count + len(words)}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{mark}"
            mark = "_"
        for word in words:
            count += 1
            yield f"{count}\t{word}\t_\tX\t_\t_\t{arc}\t{mark}"
            arc = later


def rebuild(tokens: list[Token], original: list[Token] | None) -> None:
    """Numbers the words and attaches them. `original` is the same sentence as the treebank had it."""
    was = {row[ID]: row.copy() for token in original or () for row in token.rows if is_word(row)}
    kept = {row[ID]: row for token in tokens if token.is_kept for row in token.rows if is_word(row)}
    words = _numbered(tokens)
    if not (original and _repaired(tokens, original, was, kept) and _is_projective(words)):
        _flatten(words)


def _numbered(tokens: list[Token]) -> list[Row]:
    words: list[Row] = []
    for token in tokens:
        token.rows = [row for row in token.rows if "." not in row[ID]]
        first = len(words) + 1
        for row in token.rows:
            if is_word(row):
                words.append(row)
                row[ID] = str(len(words))
            if token.is_kept:
                row[DEPS], row[MISC] = "_", "|".join(misc.without(row[MISC], _CITING_WORD_IDS)) or "_"
        if not is_word(token.rows[0]):
            token.rows[0][ID] = f"{first}-{len(words)}"
    return words


def _flatten(words: list[Row]) -> None:
    root = next((word for word in words if word[UPOS] != "PUNCT"), words[0])
    for word in words:
        _attach(word, "0" if word is root else root[ID])


def _attach(word: Row, head: str) -> None:
    word[HEAD] = head
    word[DEPREL] = "root" if head == "0" else "punct" if word[UPOS] == "PUNCT" else "dep"


def _repaired(tokens: list[Token], original: list[Token], was: dict[str, Row], kept: dict[str, Row]) -> bool:
    """Each run of new words takes the place of the highest word that it replaces, and its dependents."""
    depths = _depths(was)
    if not depths:
        return False
    now, tops, starts = dict(kept), [], [token.start for token in original]
    for is_kept, group in groupby(tokens, key=lambda token: token.is_kept):
        if is_kept:
            continue
        run = list(group)
        old = original[bisect_left(starts, run[0].start) : bisect_left(starts, run[-1].end)]
        replaced = [row[ID] for token in old for row in token.rows if is_word(row)]
        if not replaced:
            return False
        words = [row for token in run for row in token.rows if is_word(row)]
        top = max(words, key=lambda word: len(word[FORM]))
        for word in words:
            _attach(word, top[ID])
        now |= dict.fromkeys(replaced, top)
        tops.append((min(replaced, key=depths.__getitem__), top))
    if now.keys() != was.keys():
        return False
    ids = {"0": "0", **{old_id: word[ID] for old_id, word in now.items()}}
    heirs = {"0", *kept, *(old_id for old_id, _ in tops)}
    for old_id, word in kept.items():
        head = was[old_id][HEAD]
        word[HEAD] = ids[head]
        if head not in heirs or (head not in kept and word[DEPREL] in ("goeswith", "orphan")):
            _attach(word, ids[head])
    for old_id, top in tops:
        head = was[old_id][HEAD]
        while head in kept and was[head][DEPREL].partition(":")[0] in _FUNCTION_WORDS:
            head = was[head][HEAD]
        _attach(top, ids[head])
    return sum(word[HEAD] == "0" for token in tokens for word in token.rows) == 1


def _depths(words: dict[str, Row]) -> dict[str, int]:
    """Each word's distance from the root; empty if the heads do not form a tree."""
    children: dict[str, list[str]] = {}
    for id, word in words.items():
        children.setdefault(word[HEAD], []).append(id)
    depths, reached = {"0": 0}, ["0"]
    for head in reached:
        depths |= dict.fromkeys(children.get(head, ()), depths[head] + 1)
        reached += children.get(head, ())
    return depths if len(reached) > len(words) else {}


def _is_projective(words: list[Row]) -> bool:
    """Whether no punctuation mark's arc crosses another arc, which UD forbids."""
    heads = np.array([0, *(int(word[HEAD]) for word in words)])
    # For each word, the first and the last of those that an arc joins it to.
    first, last, ids = heads.copy(), heads.copy(), np.arange(len(heads))
    np.minimum.at(first, heads, ids)
    np.maximum.at(last, heads, ids)
    marks = (sorted((int(word[ID]), int(word[HEAD]))) for word in words if word[DEPREL] == "punct")
    return not any(
        first[left + 1 : right].min() < left or last[left + 1 : right].max() > right
        for left, right in marks
        if right > left + 1
    )
