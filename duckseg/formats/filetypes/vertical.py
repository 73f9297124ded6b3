"""The vertical format of CWB and Sketch Engine: a token a line, between lines with XML tags."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import unescape

from duckseg.candidates.segmented import Segmented
from duckseg.formats.common import bars
from duckseg.formats.common.builder import Builder, NewDocument, build
from duckseg.formats.common.export import MOST_CACHED_WORDS, Export, all_cuts, escaped, one_line
from duckseg.formats.common.source import Results, Source
from duckseg.messages import Message
from duckseg.text.document import Cuts, Document, cuts_of, pieces_of

_STATUSES = {"gold", "settled", "file", "machine", "excluded"}
_TAG = re.compile(r"<(/?[A-Za-z_?!][\w.-]*)([^\t]*)>")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]+)=(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d+|#x[0-9A-Fa-f]+);")
_COMMENTS = {"title": "meta::title", "category": "meta::domain", "date": "meta::date"}
_NONE = "_"
_SPACE = re.compile(r"\s")


def read(source: Source) -> Results:
    return build(source, _Builder, _parts(source.lines()))


def _parts(lines: Iterable[str]) -> Iterator[NewDocument | str]:
    for line in filter(None, map(str.strip, lines)):
        if (tag := _TAG.fullmatch(line)) and tag[1] in ("text", "doc"):
            yield NewDocument(_attributes(tag[2]).get("id", ""))
        yield line


def _attributes(text: str) -> dict[str, str]:
    return {name: _plain(double or single) for name, double, single in _ATTRIBUTE.findall(text)}


def _plain(text: str) -> str:
    return _ENTITY.sub(lambda match: unescape(match[0]), text) if "&" in text else text


class _Builder(Builder[str]):
    _has_other_columns = False

    def take(self, part: str) -> None:
        if tag := _TAG.fullmatch(part):
            self._take_tag(tag[1], tag[2])
            return
        word, written, status, label = [*map(_plain, part.split("\t")), "", "", ""][:4]
        pieces = bars.split(written)
        if status in _STATUSES and all(pieces) and "".join(pieces) == word:
            self.refer("" if label == _NONE else label)
            self.add(word, cuts_of(pieces), status, status == "gold")
        else:  # Another tool's columns: a lemma that equals its word does not say that it is uncut.
            self._has_other_columns |= bool(written)
            self.add(word, None, "", False)

    def _take_tag(self, name: str, attributes: str) -> None:
        if name in ("s", "/s"):
            self.end_sentence()
        elif name in ("p", "/p"):
            self.comment("newpar", "")
        elif name == "g":
            self.gap = ""
        elif name in ("text", "doc"):
            for key, value in _attributes(attributes).items():
                self.comment(_COMMENTS.get(key, ""), value)

    def document(self) -> Document:
        document = super().document()
        document.notes += [Message("Left out: the columns after the token.")] * self._has_other_columns
        return document


def write(documents: Iterable[Segmented], export: Export) -> Iterator[str]:
    """The columns are the token, its pieces, their status and the reference."""
    for segmented in documents:
        if body := "".join(_sentences(segmented, export)):
            values = {name: getattr(segmented.document, name) for name in ("id", *_COMMENTS)}
            attributes = "".join(f' {name}="{escaped(one_line(value))}"' for name, value in values.items())
            yield f"<text{attributes}>\n<p>\n{body}</p>\n</text>\n"


def _sentences(segmented: Segmented, export: Export) -> Iterator[str]:
    columns = map(_word_columns, segmented.words, all_cuts(segmented))
    labels = {label: escaped(label, quotes=False) or _NONE for label in set(segmented.references)}
    rows = [
        f"{word}\t{status}\t{labels[label]}"
        for word, status, label in zip(columns, segmented.statuses, segmented.references, strict=True)
    ]
    is_glued = [False, *(segmented.tokens.ends[:-1] == segmented.tokens.starts[1:]).tolist()]
    for number, (opens_paragraph, tokens) in enumerate(export.sentences(segmented)):
        opening = ["</p>", "<p>", "<s>"] if number and opens_paragraph else ["<s>"]
        later = (f"<g/>\n{rows[token]}" if is_glued[token] else rows[token] for token in tokens[1:])
        yield "\n".join([*opening, rows[tokens[0]], *later, "</s>\n"])


@lru_cache(MOST_CACHED_WORDS)
def _word_columns(word: str, cuts: Cuts) -> str:
    word = _SPACE.sub(" ", word)
    return escaped(f"{word}\t{bars.joined(pieces_of(word, cuts))}", quotes=False)
