"""Writes valid CoNLL-U, in NFC, with an imported treebank's own lines wherever they still hold."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from operator import add
from typing import cast
from unicodedata import normalize

from more_itertools import chunked

from duckseg.candidates.segmented import Segmented
from duckseg.formats.common.builder import comment_parts, is_newpar, metadata
from duckseg.formats.common.export import MOST_CACHED_WORDS, Export, all_cuts, one_line
from duckseg.formats.filetypes.conllu import misc, tree
from duckseg.formats.filetypes.conllu.rows import (
    COLUMNS_COMMENT,
    DEPREL,
    DEPS,
    FORM,
    HEAD,
    ID,
    MISC,
    KeptSentence,
    Treebank,
    is_word,
    rows_of,
    token_row,
)
from duckseg.formats.filetypes.conllu.spacing import Spacing
from duckseg.text.document import Cuts, pieces_of

_LINES_AT_ONCE = 5_000
"""A text with no punctuation is one sentence, which must not be held whole."""
_nfc = partial(normalize, "NFC")
_NOT_IN_AN_ID = re.compile(r"[\s/]+")
_ABOUT_THE_WORDS = ("text", "translit", "parallel_id")
_NO_TREEBANK = Treebank(id="", comments=[], sentences=[], gold=False)


class _File:
    """What the validator checks across documents."""

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self.is_enhanced: bool | None = None
        """Either every sentence has an enhanced graph or none has; the first one decides."""

    def claim(self, id: str) -> bool:
        is_free = id not in self._ids
        self._ids.add(id)
        return is_free

    def unique(self, id: str) -> str:
        numbered, count = id, 1
        while not self.claim(numbered):
            count += 1
            numbered = f"{id}~{count}"
        return numbered

    def level_deps(self, tokens: list[tree.Token]) -> None:
        is_enhanced = tokens[0].rows[-1][DEPS] != "_"
        if self.is_enhanced is None:
            self.is_enhanced = is_enhanced
        for token in tokens if is_enhanced != self.is_enhanced else ():
            token.rows = [row for row in token.rows if "." not in row[ID]]
            for word in filter(is_word, token.rows):
                word[DEPS] = f"{word[HEAD]}:{word[DEPREL]}" if self.is_enhanced else "_"


def write(documents: Iterable[Segmented], export: Export) -> Iterator[str]:
    file = _File()
    for segmented in documents:
        yield from _Writer(segmented, export, file).sentences()


class _Writer:
    def __init__(self, segmented: Segmented, export: Export, file: _File) -> None:
        self.segmented, self.export, self.file = segmented, export, file
        self.spans, self.cuts = segmented.tokens.spans(), all_cuts(segmented)
        self.statuses, self.spacing = segmented.statuses, Spacing(segmented, export.gold_only)
        self.treebank = cast(Treebank, segmented.document.treebank or _NO_TREEBANK)
        kept = self.treebank["sentences"]
        self.kept_starts = [sentence["tokens"][0][0] for sentence in kept]
        self.kept_tokens = {(token[0], token[1]): token[2:] for each in kept for token in each["tokens"]}
        self.id = self.treebank["id"] or one_line(segmented.document.id)
        self.is_first = file.is_enhanced is None
        self.id_stem = file.unique(_nfc(_NOT_IN_AN_ID.sub("_", self.id)))

    def sentences(self) -> Iterator[str]:
        header = self._header()
        for opens_paragraph, indices in self.export.sentences(self.segmented):
            start = self.spans[indices[0]][0]
            position = bisect_right(self.kept_starts, start) - 1
            kept = self.treebank["sentences"][position] if position >= 0 else None
            spaces, spacing = self.spacing.of(indices)
            if kept:
                forms, lines, is_same = self._with_tree(indices, spacing, kept)
            else:
                (forms, lines), is_same = self._flat(indices, spacing), False
            comments = self._comments(start, kept, is_same, "".join(map(add, forms, spaces)))
            if not opens_paragraph:
                comments = [comment for comment in comments if not is_newpar(comment_parts(comment)[0])]
            elif not header and not any(is_newpar(comment_parts(comment)[0]) for comment in comments):
                comments.insert(0, "# newpar")
            for some in chunked(chain(header, comments, lines, [""]), _LINES_AT_ONCE):
                yield _nfc("\n".join(some) + "\n")
            header = []

    def _header(self) -> list[str]:
        values = metadata(self.segmented.document, self.id)
        lines = [f"# newdoc id = {self.id}"]
        for comment in self.treebank["comments"]:
            key = comment_parts(comment)[0]
            if key == COLUMNS_COMMENT:  # It may only be a file's first line.
                lines[:0] = [comment] if self.is_first else []
            elif key not in values:
                lines.append(comment)
            elif value := values.pop(key):
                lines.append(f"# {key} = {value}")
        return lines + [f"# {key} = {value}" for key, value in values.items() if value]

    def _flat(self, indices: Sequence[int], spacing: list[str]) -> tuple[Sequence[str], Iterable[str]]:
        """The forms and lines of a sentence that never had a tree."""
        self.file.is_enhanced = bool(self.file.is_enhanced)
        words, cuts, statuses = self.segmented.words, self.cuts, self.statuses
        forms = [_form_and_pieces(words[index], cuts[index])[0] for index in indices]
        pieces = (_form_and_pieces(words[index], cuts[index])[1] for index in indices)
        marks = (
            own + self._marks(index, statuses[index]) for index, own in zip(indices, spacing, strict=True)
        )
        return forms, tree.flat_lines(forms, pieces, marks, self.file.is_enhanced)

    def _with_tree(
        self, indices: Sequence[int], spacing: list[str], kept: KeptSentence
    ) -> tuple[Sequence[str], Iterable[str], bool]:
        """The sentence's forms and lines, and whether it spans the treebank's sentence exactly."""
        tokens, statuses = zip(*map(self._token, indices), strict=True)
        is_same = self._attach(list(tokens), kept)
        for index, token, status, own in zip(indices, tokens, statuses, spacing, strict=True):
            stale = misc.OURS.union(self.segmented.remarks.get(index, ()))
            if misc.has(token_row(token.rows)[MISC], misc.STATUS):
                stale |= misc.CREDITS
            for row in token.rows:
                row[MISC] = "|".join(misc.without(row[MISC], stale)) or "_"
            has_reference = any(misc.has(row[MISC], misc.REFERENCE) for row in token.rows)
            row, marks = token_row(token.rows), self._marks(index, status, has_reference)
            row[MISC] = "|".join([*misc.without(row[MISC], stale), own + marks])
        forms = [token_row(token.rows)[FORM] for token in tokens]
        return forms, ("\t".join(row) for token in tokens for row in token.rows), is_same

    def _marks(self, index: int, status: str, has_reference: bool = False) -> str:
        (start, end), remarks = self.spans[index], self.segmented.remarks.get(index)
        marks = f"{misc.STATUS}={status}|TokenRange={start}:{end}"
        if not has_reference and (label := self.segmented.references[index]):
            marks += f"|{misc.REFERENCE}={misc.escaped(label)}"
        return "|".join([marks, *misc.entries(remarks)]) if remarks else marks

    def _token(self, index: int) -> tuple[tree.Token, str]:
        span, cuts, status = self.spans[index], self.cuts[index], self.statuses[index]
        if span in self.kept_tokens:
            kept_cuts, lines = self.kept_tokens[span]
            if kept_cuts is None and index in self.segmented.from_file and status != "gold":
                return tree.Token(*span, rows_of(lines), True), status.replace("machine", misc.UNPROJECTED)
            if kept_cuts == list(cuts):
                return tree.Token(*span, rows_of(lines), True), status
        rows = tree.new_rows(*_form_and_pieces(self.segmented.words[index], cuts))
        return tree.Token(*span, rows, False), status

    def _attach(self, tokens: list[tree.Token], kept: KeptSentence) -> bool:
        old = kept["tokens"]
        is_same = (old[0][0], old[-1][1]) == (tokens[0].start, tokens[-1].end)
        is_intact = is_same and len(old) == len(tokens) and all(token.is_kept for token in tokens)
        if not is_intact or any(row[HEAD] == "_" for token in tokens for row in filter(is_word, token.rows)):
            original = [
                tree.Token(start, end, rows_of(lines), True) for start, end, _, lines in old if is_same
            ]
            tree.rebuild(tokens, original)
        self.file.level_deps(tokens)
        return is_same

    def _comments(self, start: int, kept: KeptSentence | None, is_same: bool, text: str) -> list[str]:
        """The treebank's comments in their order, less those about a sentence that is no longer there."""
        old = [(*comment_parts(comment), comment) for comment in (kept["comments"] if kept else ())]
        id = next((value for key, value, _ in old if key == "sent_id" and is_same), "")
        if not id or _NOT_IN_AN_ID.search(id) or not self.file.claim(id):
            id = self.file.unique(f"{self.id_stem}@{start}")
        comments, ours = [], {"sent_id": id, "text": text}
        for key, _, comment in old:
            if key in ours:
                comments.append(f"# {key} = {ours.pop(key)}")
            elif key not in ("sent_id", "text") and (is_same or not key.startswith(_ABOUT_THE_WORDS)):
                comments.append(comment)
        return comments + [f"# {key} = {value}" for key, value in ours.items()]


@lru_cache(MOST_CACHED_WORDS)
def _form_and_pieces(word: str, cuts: Cuts) -> tuple[str, Sequence[str]]:
    """The validator allows no space in a token, though a TSV file or an annotator may have put one there."""
    if word.isalpha():
        return word, pieces_of(word, cuts)
    pieces = [bare for piece in pieces_of(word, cuts) if (bare := "".join(piece.split()))] or ["_"]
    return "".join(pieces), pieces
