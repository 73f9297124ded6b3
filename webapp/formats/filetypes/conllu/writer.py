"""Writes valid CoNLL-U, in NFC, with an imported treebank's own lines wherever they still hold."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import cast
from unicodedata import combining, is_normalized, normalize

from webapp.engine.document import Break, pieces_of
from webapp.engine.segmented import Segmented
from webapp.formats.common.builder import comment_parts, default_gap, is_newpar, metadata
from webapp.formats.common.export import Export, all_cuts, one_line
from webapp.formats.filetypes.conllu import misc, tree
from webapp.formats.filetypes.conllu.rows import (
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

_nfc = partial(normalize, "NFC")
_NOT_IN_AN_ID = re.compile(r"[\s/]+")
_ABOUT_THE_WORDS = ("text", "translit", "parallel_id")
_NO_TREEBANK = Treebank(id="", comments=[], sentences=[], gold=False)


class _File:
    """What the validator checks across documents."""

    def __init__(self) -> None:
        self._ids: set[str] = set()
        self._is_enhanced: bool | None = None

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
        """Either every sentence of a file has an enhanced graph or none has; the first one decides."""
        is_enhanced = tokens[0].rows[-1][DEPS] != "_"
        if self._is_enhanced is None:
            self._is_enhanced = is_enhanced
        for token in tokens if is_enhanced != self._is_enhanced else ():
            token.rows = [row for row in token.rows if "." not in row[ID]]
            for word in filter(is_word, token.rows):
                word[DEPS] = f"{word[HEAD]}:{word[DEPREL]}" if self._is_enhanced else "_"


def write(documents: Iterable[Segmented], export: Export) -> Iterator[str]:
    file = _File()
    for segmented in documents:
        yield from _Writer(segmented, export, file).sentences()


class _Writer:
    def __init__(self, segmented: Segmented, export: Export, file: _File) -> None:
        self.segmented, self.export, self.file = segmented, export, file
        self.spans, self.cuts = segmented.tokens.spans(), all_cuts(segmented)
        self.breaks = segmented.tokens.breaks.tolist()
        self.treebank = cast(Treebank, segmented.document.treebank or _NO_TREEBANK)
        kept = self.treebank["sentences"]
        self.kept_starts = [sentence["tokens"][0][0] for sentence in kept]
        self.kept_tokens = {(token[0], token[1]): token[2:] for each in kept for token in each["tokens"]}
        self.id = self.treebank["id"] or one_line(segmented.document.id)
        self.id_stem = file.unique(_nfc(_NOT_IN_AN_ID.sub("_", self.id)))

    def sentences(self) -> Iterator[str]:
        header = self._header()
        for opens_paragraph, indices in self.export.sentences(self.segmented):
            tokens, statuses = zip(*map(self._token, indices), strict=True)
            position = bisect_right(self.kept_starts, tokens[0].start) - 1
            kept = self.treebank["sentences"][position] if position >= 0 else None
            is_same = self._attach(list(tokens), kept)
            text = self._mark(indices, tokens, statuses)
            comments = self._comments(tokens[0].start, kept, is_same, text)
            if not opens_paragraph:
                comments = [comment for comment in comments if not is_newpar(comment_parts(comment)[0])]
            elif not header and not any(is_newpar(comment_parts(comment)[0]) for comment in comments):
                comments.insert(0, "# newpar")
            lines = ["\t".join(row) for token in tokens for row in token.rows]
            yield _nfc("\n".join([*header, *comments, *lines, "\n"]))
            header = []

    def _header(self) -> list[str]:
        values = metadata(self.segmented.document, self.id)
        lines = [f"# newdoc id = {self.id}"]
        for comment in self.treebank["comments"]:
            key = comment_parts(comment)[0]
            if key not in values:
                lines.append(comment)
            elif value := values.pop(key):
                lines.append(f"# {key} = {value}")
        return lines + [f"# {key} = {value}" for key, value in values.items() if value]

    def _token(self, index: int) -> tuple[tree.Token, str]:
        span, cuts, status = self.spans[index], self.cuts[index], self.segmented.status(index)
        if span in self.kept_tokens:
            kept_cuts, lines = self.kept_tokens[span]
            if kept_cuts is None and self.treebank["gold"] and status == "machine":
                return tree.Token(*span, rows_of(lines), True), misc.UNPROJECTED
            if kept_cuts == list(cuts):
                return tree.Token(*span, rows_of(lines), True), status
        # The validator allows no space in a token, and a person may have joined two across one.
        pieces = ["".join(piece.split()) for piece in pieces_of(self.segmented.words[index], cuts)]
        pieces = [piece for piece in pieces if piece] or ["_"]
        return tree.Token(*span, tree.new_rows("".join(pieces), pieces), False), status

    def _attach(self, tokens: list[tree.Token], kept: KeptSentence | None) -> bool:
        """Gives the tokens a tree, and tells whether they span the treebank's sentence exactly."""
        old = kept["tokens"] if kept else []
        is_same = bool(old) and (old[0][0], old[-1][1]) == (tokens[0].start, tokens[-1].end)
        is_intact = is_same and len(old) == len(tokens) and all(token.is_kept for token in tokens)
        if not is_intact or any(row[HEAD] == "_" for token in tokens for row in filter(is_word, token.rows)):
            original = [
                tree.Token(start, end, rows_of(lines), True) for start, end, _, lines in old if is_same
            ]
            tree.rebuild(tokens, original)
        self.file.level_deps(tokens)
        return is_same

    def _mark(self, indices: Sequence[int], tokens: Sequence[tree.Token], statuses: Sequence[str]) -> str:
        """Fills in each token's MISC, and returns the sentence's text."""
        text = []
        for index, token, status, following in zip_longest(indices, tokens, statuses, indices[1:]):
            row = token_row(token.rows)
            space, entries = self._spacing(index, following)
            entries += [f"{misc.STATUS}={status}", f"TokenRange={token.start}:{token.end}"]
            remarks = self.segmented.remarks.get(index, {})
            if token.is_kept:
                for word in token.rows:
                    word[MISC] = "|".join(misc.without(word[MISC], misc.OURS.union(remarks))) or "_"
                entries = [*misc.without(row[MISC], frozenset()), *entries]
            row[MISC] = "|".join(entries + misc.entries(remarks))
            text += [row[FORM], space]
        return "".join(text[:-1])

    def _spacing(self, index: int, following: int | None) -> tuple[str, list[str]]:
        """The space after a token in `# text`, and the entries that give back the original text."""
        text, (start, end) = self.segmented.document.text, self.spans[index]
        entries = [f"SpacesBefore={misc.escaped(text[:start])}"] if start and not index else []
        if index + 1 == len(self.spans):
            return "", entries + misc.entries({"SpacesAfter": text[end:]})
        gap, before = text[end : self.spans[index + 1][0]], self.breaks[index + 1]
        if gap == default_gap(before) or following not in (None, index + 1):
            return " ", entries
        # A mark that starts the next token would combine with this one's last letter.
        next_letter = self.segmented.words[index + 1][0]
        is_apart = combining(next_letter) or not is_normalized("NFC", _nfc(text[end - 1]) + _nfc(next_letter))
        if (
            not gap
            and not is_apart
            and before != Break.PARAGRAPH
            and (following or not self.export.gold_only)
        ):
            return "", [*entries, "SpaceAfter=No"]
        return gap if gap and not gap.strip(" \xa0") else " ", entries + misc.entries({"SpacesAfter": gap})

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
