"""Adds words and cuts to the TEI file that a document came from. Every other byte stays."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from duckseg.candidates.segmented import Segmented
from duckseg.formats.common.export import all_cuts
from duckseg.formats.common.markup import Element, Markup
from duckseg.formats.filetypes.tei.text import ReadingText
from duckseg.formats.filetypes.tei.words import STATUS, UNCUT, OwnToken, own_tokens, tag_for
from duckseg.formats.filetypes.tei.wrapping import IN_MORPHEME, IN_WORD, Fragment, Wrapping
from duckseg.text.document import Cuts, Span

_DEPTHS = {"w": 1, "pc": 1, "m": 2, "seg": 3}
_ATTRIBUTE = re.compile(r"""(\s+([^\s=]+)\s*=\s*(["']))(.*?)\3""", re.DOTALL)


class Edit(NamedTuple):
    """A range of bytes, and what takes its place."""

    start: int
    end: int
    text: str
    rank: int = 0
    """Orders the tags at one place: those that close, innermost first, and then those that open."""


def edits_for(markup: Markup, segmented: Segmented, gold_only: bool) -> list[Edit] | None:
    """None if the document's text is no longer the file's."""
    reading = ReadingText(markup, markup.root)
    if reading.text != segmented.document.text:
        return None
    own = {token.span: token for token in own_tokens(reading)}
    spans, statuses = segmented.tokens.spans(), segmented.statuses
    tokens = dict(zip(spans, zip(all_cuts(segmented), statuses, strict=True), strict=True))
    kept, removed = set[Span](), set[Element]()
    for span, token in own.items():
        cuts, status = tokens.get(span, ((), ""))
        # Under the machine's cuts the file's own go even where they agree: blind work must not show them.
        if status not in ("", "machine") and token.cuts(reading.text) == cuts:
            kept.add(span)
        else:
            removed.update(token.inner)
        if not status:
            removed.update(word.element for word in token.words if word.element.name == "w")
    wrapping, starts = Wrapping(markup, reading, removed), markup.starts
    edits = [Edit(starts[tag], starts[tag + 1], "") for each in removed for tag in (each.opens, each.closes)]
    for span, (cuts, status) in tokens.items():
        if span in kept:
            edits += _marked(markup, own[span], status)
            continue
        if gold_only and status not in ("gold", "settled"):
            cuts, status = (), status if status == "excluded" else UNCUT
        edits += _token(markup, wrapping, own.get(span), span, cuts, status, reading.text)
    return edits


def _token(
    markup: Markup, wrapping: Wrapping, own: OwnToken | None, span: Span, cuts: Cuts, status: str, text: str
) -> Iterator[Edit]:
    tag = own.words[0].element.name if own else tag_for(text[slice(*span)], cuts)
    words = [] if own else wrapping.fragments(span, IN_WORD if tag == "w" else ())
    if words is None:  # A `w` may hold what a `pc` may not.
        tag, words = "w", wrapping.fragments(span, IN_WORD) or []
    holders = [word.span for word in (own.words if own else words)]
    morphemes = _morphemes(wrapping, span, cuts, holders) if tag == "w" else None if cuts else []
    if morphemes is None:
        morphemes, status = [], UNCUT
    if own:
        yield from _marked(markup, own, status)
    yield from _tags(tag, words, f' ana="{STATUS}{status}"')
    yield from morphemes


def _morphemes(wrapping: Wrapping, span: Span, cuts: Cuts, holders: list[Span]) -> list[Edit] | None:
    """The tags for each piece, within the word's own fragments. None if one of them cannot be marked."""
    edits: list[Edit] = []
    for start, end in pairwise([span[0], *(span[0] + cut for cut in cuts), span[1]] if cuts else []):
        spans = [(max(start, a), min(end, b)) for a, b in holders if max(start, a) < min(end, b)]
        if (fragments := _fragments(wrapping, spans, IN_MORPHEME)) is not None:
            edits += _tags("m", fragments)
        elif (fragments := _fragments(wrapping, spans, IN_WORD)) is not None:
            # An `m` may not hold the likes of `am`, but it may hold a `seg`, which may.
            edits += _tags("m", fragments)
            edits += (tag for each in fragments for tag in _tags("seg", [each]))
        else:
            return None
    return edits


def _fragments(wrapping: Wrapping, spans: list[Span], allowed: frozenset[str]) -> list[Fragment] | None:
    found = [wrapping.fragments(span, allowed) for span in spans]
    return None if None in found else [fragment for each in found for fragment in each or ()]


def _tags(name: str, fragments: list[Fragment], attributes: str = "") -> Iterator[Edit]:
    parts = [""] if len(fragments) == 1 else ["I", *"M" * (len(fragments) - 2), "F"]
    for (start, end, _, prefix), part in zip(fragments, parts, strict=False):
        own = attributes + f' part="{part}"' * bool(part)
        yield Edit(start, start, f"<{prefix}{name}{own}>", _DEPTHS[name])
        yield Edit(end, end, f"</{prefix}{name}>", -_DEPTHS[name])


def _marked(markup: Markup, token: OwnToken, status: str) -> Iterator[Edit]:
    """The file's own tags, with the status in place of any older one."""

    def with_status(name: str, values: str) -> str:
        others = [value for value in values.split() if not value.startswith(STATUS)]
        return " ".join([*others, STATUS + status]) if name == "ana" else values

    for word in token.words:
        start, end = markup.starts[word.element.opens : word.element.opens + 2]
        if "ana" in word.element.attributes:
            yield changed_tag(markup, word.element, with_status)
        else:
            yield Edit(start, end, f'{markup.data[start : end - 1].decode()} ana="{STATUS}{status}">')


def changed_tag(markup: Markup, element: Element, change: Callable[[str, str], str]) -> Edit:
    """Its opening tag, with `change(name, value)` for the value of each attribute."""
    tag = _ATTRIBUTE.sub(lambda m: m[1] + change(m[2], m[4]) + m[3], markup.raw(element.opens).decode())
    return Edit(markup.starts[element.opens], markup.starts[element.opens + 1], tag)


def edited(data: bytes, edits: list[Edit]) -> str:
    parts, position = [], 0
    for start, end, text, _ in sorted(edits, key=lambda edit: (edit.start, edit.end, edit.rank)):
        parts += [data[position:start].decode(), text]
        position = end
    return "".join([*parts, data[position:].decode()])
