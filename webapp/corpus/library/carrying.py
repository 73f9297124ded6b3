"""Copies a document's log to its new version, wherever the tokens are unchanged.

A copy keeps its entry's person, time and action. So undoing or withdrawing an action reaches it in every
version, and reinstating one brings it back there.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from duckseg.text.document import Span, pieces_of
from webapp.corpus.learned import weights
from webapp.corpus.storage import log
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.log import Entry
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.offsets import OffsetMap
from webapp.corpus.text.versions import Unmoved

_LONGEST_QUOTED = 80
# What was withdrawn may be reinstated, and an undone token edit tells `undo` that a choice holds its token.
_WORTH_COPYING = f"""
    log WHERE document = ? AND kind NOT IN ('undo', 'dispute') AND (kind = 'tokens' OR NOT EXISTS (
        SELECT 1 FROM log AS undo WHERE undo.undoes = log.action AND undo.how != '{log.WITHDRAWAL}'))
    ORDER BY id
"""


@dataclass
class Carried:
    """Of the work that stands, token by token: how much moved, and what did not."""

    moved: int = 0
    unmoved: list[Unmoved] = field(default_factory=list)


def carry(
    space: Workspace, old: int, new: int, offsets: OffsetMap, file_gold: Collection[Span] = ()
) -> Carried:
    """Writes the copies, inside a transaction. The new file's gold takes the place of the old file's."""
    db, checkpoint = space.db, weights.last_checkpoint(space).entry
    entries = log.select(db, _WORTH_COPYING, old)
    standing = set(db.column("SELECT id FROM standing WHERE document = ?", old))
    _forget_broken_tokens([entry for entry in entries if entry.id in standing], offsets)
    names = dict(db.rows("SELECT id, name FROM people"))
    copies, moved, unmoved = [], set[object](), dict[object, Unmoved]()
    for entry in entries:
        parts = list(_parts(entry, offsets))
        kept = {
            span: there
            for span, there in parts
            if there and not (entry.how == "imported" and there in file_gold)
        }
        if kept:
            # A step holds for all its tokens or for none, and a checkpoint has taken in the earlier ones.
            keeps_step = len(kept) == len(parts) and entry.id > checkpoint
            copies.append((new, to_json(_body(entry, kept)), keeps_step, entry.id))
        if entry.id in standing and entry.how not in (log.KEPT, log.UPHELD):
            said = _said(entry, offsets.old_text)
            for span, there in parts:
                # A person's later word on a token replaces their earlier one, but notes add up.
                key = span, entry.person, entry.id if entry.kind == "note" else entry.kind
                if there:
                    moved.add(key)
                elif not (entry.how == "imported" and file_gold):
                    text, at = _quoted(entry, span, offsets), offsets.near(span[0])
                    unmoved[key] = Unmoved(text, entry.kind, said(span), names[entry.person], at)
    db.run_many(
        "INSERT INTO log (action, project, person, time, kind, how, document, body, delta)"
        " SELECT action, project, person, time, kind, how, ?1, ?2, iif(?3 OR delta IS NULL, delta, '{}')"
        " FROM log WHERE id = ?4",
        copies,
    )
    return Carried(len(moved), sorted(unmoved.values(), key=lambda each: each.at))


def _forget_broken_tokens(entries: list[Entry], offsets: OffsetMap) -> None:
    """A token that someone joined has changed if any part has. Older labels on the rest must not revive."""
    spans = {span for entry in entries if entry.kind in ("choice", "tokens") for span in entry.spans}
    while broken := {span for span in spans if offsets.span(span) is None}:
        spans -= broken
        if not sum(map(offsets.forget, broken)):
            return


def _parts(entry: Entry, offsets: OffsetMap) -> Iterator[tuple[Span, Span | None]]:
    for span in entry.spans:
        if entry.kind in log.EXCLUSION_KINDS:
            yield from offsets.runs(span)
        else:
            yield span, offsets.span(span)


def _body(entry: Entry, kept: dict[Span, Span]) -> dict[str, Any]:
    body = dict(entry.body)
    if entry.kind == "break":
        [(body["at"], _)] = kept.values()
    elif entry.kind in log.EXCLUSION_KINDS:
        body["spans"] = list(kept.values())
    else:
        name = "tokens" if entry.kind == "choice" else "spans"
        body[name] = [[*kept[start, end], *rest] for start, end, *rest in body[name] if (start, end) in kept]
    if "opens" in body:
        opening = set(body["opens"])
        body["opens"] = [there[0] for span, there in kept.items() if span[0] in opening]
    return body


def _said(entry: Entry, text: str) -> Callable[[Span], str]:
    if entry.kind != "choice":
        return lambda _: entry.body.get("text", "")
    cuts = {start: cuts for start, _, cuts, *_ in entry.body["tokens"]}
    return lambda span: "|".join(pieces_of(text[slice(*span)], cuts[span[0]]))


def _quoted(entry: Entry, span: Span, offsets: OffsetMap) -> str:
    words = offsets.old_text[span[0] : span[0] + _LONGEST_QUOTED]
    return words.split()[0] if entry.kind == "break" else " ".join(words[: span[1] - span[0]].split())
