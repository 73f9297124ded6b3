"""A document a line: anyone's records with a text field, and our own export with its tokens and gold."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import msgspec
import numpy as np

from duckseg.candidates.segmented import Segmented
from duckseg.errors import TooLarge, UserError
from duckseg.formats.common.export import Export, all_cuts
from duckseg.formats.common.records import document_of
from duckseg.formats.common.source import Results, Source
from duckseg.formats.filetypes import sefaria
from duckseg.formats.limits import MAX_JSON_CONTAINERS
from duckseg.messages import Message
from duckseg.text.document import Break, Cuts, Document, Tokens, cuts_of, pieces_of
from duckseg.text.references import Reference, add_reference
from duckseg.util.arrays import Floats

_MOST_CACHED_WORDS = 30_000
_ONE_VALUE = re.compile(r'\s*+(?:\[|\{ *+\n\s*+")')
"""A list of documents, or one document laid out over many lines."""
_OPENS = {Break.SENTENCE.value: "sentence", Break.PARAGRAPH.value: "paragraph"}
_BREAKS = {name: value for value, name in _OPENS.items()}


def read(source: Source) -> Results:
    lines = source.lines()
    text = lines.getvalue()
    if text.count("{") + text.count("[") > MAX_JSON_CONTAINERS:
        raise TooLarge(
            Message("the file has more than {most:,} objects and lists; split it", most=MAX_JSON_CONTAINERS)
        )
    if is_one_value := bool(_ONE_VALUE.match(text)):
        whole = _parsed(text, with_line=True)
        records: Iterable[Any] = whole if isinstance(whole, list) else [whole]
    else:
        records = lines
    for number, each in enumerate(records, 1):
        try:
            if is_one_value or each.strip():
                yield _document(source, number, each if is_one_value else _parsed(each))
        except UserError as error:
            yield source.problem(
                Message("item {number}: {error}", number=number, error=error)
                if is_one_value
                else Message("line {number}: {error}", number=number, error=error)
            )


def _parsed(text: str, with_line: bool = False) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = Message("line {number}: ", number=error.lineno) if with_line else ""
        raise UserError(
            Message(
                "{line}this is not valid JSON at column {colno} ({msg})",
                line=line,
                colno=error.colno,
                msg=error.msg,
            )
        ) from None
    except (ValueError, RecursionError):
        raise UserError(Message("the JSON has a number too long, or nests too deeply")) from None


def _document(source: Source, number: int, fields: object) -> Document:
    if not isinstance(fields, dict):
        raise UserError(Message('a document must be a JSON object, such as {{"text": "…"}}'))
    if sefaria.is_sefaria(fields):
        return sefaria.document_of(source, fields)
    document = document_of(source, number, fields)
    document.wrapped = fields.get("wrapped") is True
    tokens = fields.get("tokens")
    # Other tools' records have a "tokens" field too.
    if isinstance(tokens, list) and tokens and isinstance(tokens[0], dict) and "gold" in tokens[0]:
        _add_tokens(document, tokens, source.gold)
        document.references = _references(fields.get("references", []), len(document.text))
    return document


def _references(listed: object, length: int) -> list[Reference]:
    try:
        pairs = msgspec.convert(listed, list[Reference])
    except msgspec.ValidationError:
        raise UserError(Message('"references" must be a list of pairs: an offset and a label')) from None
    references: list[Reference] = []
    for offset, label in sorted(pairs, key=lambda pair: pair[0]):
        if not 0 <= offset <= length:
            raise UserError(Message("the reference {label!r:.60} lies outside the text", label=label))
        add_reference(references, offset, label)
    return references


def _add_tokens(document: Document, tokens: list[Any], with_gold: bool) -> None:
    rows, previous = list[tuple[int, int, int]](), 0
    for number, token in enumerate(tokens, 1):
        start, end = (token.get("start"), token.get("end")) if isinstance(token, dict) else (None, None)
        if not (type(start) is int and type(end) is int and previous <= start < end <= len(document.text)):
            raise UserError(
                Message(
                    "token {number} needs a start and an end inside the text, after the token before",
                    number=number,
                )
            )
        rows.append(
            (start, end, _BREAKS.get(str(token.get("opens")), Break.NONE) if rows else Break.PARAGRAPH)
        )
        previous, pieces = end, token.get("gold")
        if token.get("status") == "excluded":
            document.excluded.append((start, end))
        word = document.text[start:end]
        cuts = _cuts(word, _unchecked_pieces(token) if pieces is None else pieces)
        if cuts is not None:
            document.own_cuts[start, end] = cuts
        if with_gold and pieces is not None:
            if cuts is None:
                raise UserError(
                    Message(
                        "the gold of token {number} does not join to {word!r:.60}", number=number, word=word
                    )
                )
            document.gold[start, end] = cuts
    document.tokens = Tokens.of(rows)


def _unchecked_pieces(token: dict[str, Any]) -> object:
    match token:
        case {"file": pieces} | {"candidates": [{"pieces": pieces}, *_]}:
            return pieces
    return None


def _cuts(word: str, pieces: object) -> Cuts | None:
    """None unless these are pieces of the word."""
    if isinstance(pieces, list) and all(piece and isinstance(piece, str) for piece in pieces):
        return cuts_of(pieces) if "".join(pieces) == word else None
    return None


def write(documents: Iterable[Segmented], export: Export) -> Iterator[str]:
    for segmented in documents:
        line = msgspec.json.encode(record(segmented, export.gold_only)).decode()
        # JSON allows these three raw, but Python's splitlines and many editors end a line at them.
        for character in "\x85\u2028\u2029":
            line = line.replace(character, f"\\u{ord(character):04x}")
        yield line + "\n"


# A long document has a million of these, and they hold no cycle for the garbage collector to look for.
class _Candidate(msgspec.Struct, gc=False):
    pieces: msgspec.Raw
    p: float


class _Token(msgspec.Struct, gc=False, omit_defaults=True):
    start: int
    end: int
    candidates: tuple[_Candidate, ...]
    gold: list[str] | None
    status: str
    opens: str | None = None
    remarks: dict[str, str] | None = None
    file: list[str] | None = None


def _rounded(probabilities: Floats) -> Floats:
    """To seven significant digits."""
    scale = 10.0 ** (6 - np.floor(np.log10(np.maximum(probabilities.astype(np.float64), 1e-16))))
    rounded: Floats = np.rint(probabilities * scale) / scale
    return rounded


def record(segmented: Segmented, gold_only: bool = False) -> dict[str, Any]:
    """One document, for `msgspec.json.encode`."""
    segmented = segmented.with_own_tokens()
    document, statuses = segmented.document, segmented.statuses
    gold = [
        pieces_of(segmented.words[token], segmented.gold[token]) if status == "gold" else None
        for token, status in enumerate(statuses)
    ]
    from_file = (
        pieces_of(segmented.words[token], segmented.cuts(token))
        if status == "file" and not gold_only
        else None
        for token, status in enumerate(statuses)
    )
    tokens = map(
        _Token,
        segmented.tokens.starts.tolist(),
        segmented.tokens.ends.tolist(),
        _certain(segmented, statuses) if gold_only else _ranked(segmented),
        gold,
        statuses,
        map(_OPENS.get, segmented.tokens.breaks.tolist()),
        map(segmented.remarks.get, range(len(statuses))),
        from_file,
    )
    return {
        "id": document.id,
        "title": document.title,
        "category": document.category,
        "date": document.date,
        "wrapped": document.wrapped,
        "text": document.text,
        **({"references": document.references} if document.references else {}),
        "tokens": list(tokens),
    }


def _ranked(segmented: Segmented) -> Iterator[tuple[_Candidate, ...]]:
    """Each token's candidates, best first. One sort orders them all."""
    probabilities, first = _rounded(segmented.probabilities), segmented.first
    order = np.lexsort((-probabilities, np.repeat(first[:-1], np.diff(first))))
    pieces = list(chain.from_iterable(map(_pieces, segmented.words, segmented.options)))
    ranked = tuple(map(_Candidate, map(pieces.__getitem__, order.tolist()), probabilities[order].tolist()))
    return (ranked[start:end] for start, end in pairwise(first.tolist()))


def _certain(segmented: Segmented, statuses: list[str]) -> Iterator[tuple[_Candidate, ...]]:
    """The one candidate of each token whose cuts are no guess."""
    for word, cuts, status in zip(segmented.words, all_cuts(segmented), statuses, strict=True):
        yield (_Candidate(_pieces(word, (cuts,))[0], 1.0),) if status in ("gold", "settled") else ()


@lru_cache(_MOST_CACHED_WORDS)
def _pieces(word: str, options: tuple[Cuts, ...]) -> tuple[msgspec.Raw, ...]:
    return tuple(msgspec.Raw(msgspec.json.encode(pieces_of(word, cuts))) for cuts in options)
