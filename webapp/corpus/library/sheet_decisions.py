"""Makes one action of the changed rows of a sheet. No row overrules what was decided after its export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from more_itertools import map_reduce

from duckseg.errors import Conflict, UserError
from duckseg.messages import Message, joined, message_of
from duckseg.text.document import Cuts, Span, cuts_of, pieces_of
from webapp.corpus.learned import gold
from webapp.corpus.learned.labels import labels_on
from webapp.corpus.library.sheets import Changes, Edit, Skipped
from webapp.corpus.review import decisions
from webapp.corpus.review.decisions import Choice
from webapp.corpus.storage import log
from webapp.corpus.storage.log import Request
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, opinions, versions
from webapp.corpus.text.copies import Copy, open_to_change
from webapp.corpus.text.offsets import OffsetMap

_CONTEXT_TOKENS = 5


class Line(NamedTuple):
    """A changed row, at its token in the present text."""

    row: str
    document: int
    title: str
    span: Span
    before: str
    after: str
    exported: list[str]
    pieces: list[str]
    remark: str
    """For a conflict, what happened meanwhile. For a decision, whose it will dispute."""


@dataclass
class Preview:
    """What applying a sheet would do, as of the log's `revision`."""

    revision: int
    decisions: list[Line] = field(default_factory=list)
    conflicts: list[Line] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    agreed: int = 0
    """Changed rows that are gold with those cuts already."""
    last_conflict: int = 0
    """The latest log entry behind a conflict."""


def preview(space: Workspace, changes: Changes) -> Preview:
    with space.db.snapshot():
        found = Preview(log.head(space.db), skipped=list(changes.skipped))
        lines: list[tuple[Line, bool]] = []
        for version, edits in map_reduce(changes.edits, lambda edit: edit.document).items():
            lines += _lines(space, version, edits, found)
    for same in map_reduce(lines, lambda each: (each[0].document, each[0].span)).values():
        (line, is_conflict), others = same[-1], [each for each, _ in same]
        if len({tuple(each.pieces) for each in others}) > 1:
            reason = Message(
                "Rows {rows} cut this one token differently.", rows=", ".join(each.row for each in others[:5])
            )
            found.skipped.append(Skipped(others[0].row, "".join(line.pieces), reason))
        else:
            (found.conflicts if is_conflict else found.decisions).append(line)
    return found


def apply(space: Workspace, shown: Preview, request: Request) -> int:
    """Makes the preview's decisions this person's, and returns the action's id."""
    if repeated := log.action_with_key(space, request.key):
        return repeated
    revision = shown.revision if request.revision is None else request.revision
    if shown.last_conflict > revision:
        raise Conflict(
            Message("A row was decided elsewhere meanwhile, so nothing was saved. Reload the preview.")
        )
    if not shown.decisions:
        raise UserError(Message("The sheet has no changed row that can be applied."))
    choices = [Choice(line.document, line.span, line.pieces) for line in shown.decisions]
    return decisions.decide(space.reopened(), choices, "bulk", Request(request.key, revision))


def _lines(
    space: Workspace, version: int, edits: Sequence[Edit], found: Preview
) -> Iterator[tuple[Line, bool]]:
    """The lines of one document, each with whether it is a conflict. The rest goes into `found`."""
    text, db = documents.text_of(space.db, version) or "", space.db
    try:
        copy = open_to_change(space, versions.current(db, version))
    except UserError as error:
        found.skipped += [
            Skipped(edit.row, text[slice(*edit.place.span)], message_of(error)) for edit in edits
        ]
        return
    offsets = None
    if copy.id != version:
        offsets = OffsetMap(
            versions.source_of(space, copy.header, version), documents.source_of(db, copy.header)
        )
    verdicts, names = gold.verdicts(db, copy), dict(db.rows("SELECT id, name FROM people"))
    for edit in edits:
        word = text[slice(*edit.place.span)]
        span = offsets.span(edit.place.span) if offsets else edit.place.span
        try:
            if span is None:
                raise UserError(Message("The text was changed here after the export."))
            parts = _parts(copy, span, edit)
        except UserError as error:
            found.skipped.append(Skipped(edit.row, word, message_of(error)))
            continue
        for token, (part, was, cuts) in parts.items():
            verdict, word = verdicts.get(token), copy.text[slice(*part)]
            if verdict and verdict.cuts == cuts:
                found.agreed += 1
                continue
            [labels] = labels_on(db, copy.id, [part], copy.author) if verdict else [[]]
            held = opinions.on_cuts(labels)
            is_conflict = bool(
                verdict and (verdict.state != edit.place.status or verdict.cuts not in (None, was))
            )
            if verdict and is_conflict:
                found.last_conflict = max(found.last_conflict, verdict.entry)
                said = (_said(names[label.person], word, label.cuts) for label in held)
                remark: str = joined("; ", said) or Message("In dispute")
            else:
                others = [each for each in held if each.person != space.person and each.how != "imported"]
                remark = ", ".join(names[each.person] for each in others if each.cuts not in (None, cuts))
            before, after = copy.around(token, _CONTEXT_TOKENS)
            where = edit.row, copy.id, copy.header.title, part, before, after
            yield Line(*where, pieces_of(word, was), pieces_of(word, cuts), remark), is_conflict


def _said(name: str, word: str, cuts: Cuts | None) -> str:
    if cuts is None:
        return Message("{name} is unsure", name=name)
    return Message("{name} chose {pieces}", name=name, pieces="|".join(pieces_of(word, cuts)))


def _parts(copy: Copy, span: Span, edit: Edit) -> dict[int, tuple[Span, Cuts, Cuts]]:
    """By token: its span, and its cuts as exported and as edited. A file's token may be several of ours."""
    chosen = decisions.by_glued_part(copy, {span: pieces_of(copy.text[slice(*span)], edit.cuts)})
    tokens = copy.tokens_under([span])
    if copy.spans(tokens) != list(chosen):
        raise UserError(Message("The token was split or joined after the export."))
    if copy.table.excluded[tokens].any():
        raise UserError(Message("The token is excluded from the corpus."))
    exported = [span[0] + cut for cut in edit.place.cuts]
    return {
        token: ((start, end), tuple(cut - start for cut in exported if start < cut < end), cuts_of(pieces))
        for token, ((start, end), pieces) in zip(tokens.tolist(), chosen.items(), strict=True)
    }
