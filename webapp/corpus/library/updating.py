"""What an import does with a file whose id a document of the project already has."""

from collections import defaultdict
from dataclasses import fields

from duckseg.errors import UserError
from duckseg.messages import Message, about, joined
from duckseg.text.document import Document
from webapp.corpus.library import attaching, importing, replacing
from webapp.corpus.library.importing import Report
from webapp.corpus.storage import log
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, file_cuts, versions
from webapp.corpus.text.documents import Header
from webapp.corpus.text.offsets import OffsetMap
from webapp.corpus.text.versions import Unmoved

KINDS = {
    "choice": Message("choice"),
    "unsure": Message("unsure mark"),
    "typo": Message("typo mark"),
    "note": Message("note"),
    "tokens": Message("token edit"),
    "break": Message("sentence edit"),
    "exclude": Message("exclusion"),
    "include": Message("inclusion"),
    "dismiss": Message("dismissed finding"),
}
# Policies: shares of the tokens that two texts have in common.
_LOOKS_LIKE_A_VERSION = 0.5
_LOOKS_LIKE_ANOTHER_TEXT = 0.2
_MOST_NAMESAKES = 10
_NOT_OF_THE_TEXT = {"id", "title", "category", "date", "variety", "origin", "notes", "gold", "own_cuts"}


class Versions:
    """The `importing.VersionRule` of one import.

    With `update`, a file is the new version of the document with its id. Without, a file that looks like one
    is refused, since adding it would start all the work on that text again.
    """

    def __init__(self, update: bool) -> None:
        self._update = update
        self._names: dict[str, list[str]] | None = None

    def __call__(self, space: Workspace, source: Document, report: Report) -> bool:
        headers = self._namesakes(space, source)
        if not headers or (
            not self._update and any(attaching.Finder(space).agreement(each, source) for each in headers)
        ):
            return False
        digest = importing.digest_of(source.text)
        if twin := importing.with_digest(space, digest):
            if not self._update or twin not in headers or _is_as_stored(space, twin, source):
                return False
            headers = [twin]
        elif known := [each for each in headers if versions.had_digest(space.db, each.id, digest)]:
            # A folder that is imported again must not bring back the typos that were mended in the project.
            report.unchanged += 1
            report.add_notes(
                [
                    Message(
                        "{title}: The file is an earlier version, so the present text stays.",
                        title=known[0].title,
                    )
                ]
            )
            return True
        maps = {
            each: OffsetMap(documents.source_of(space.db, each), source)
            for each in headers
            if each.id not in report.documents
        }
        if not maps:
            return False
        header = max(maps, key=lambda each: maps[each].likeness)
        is_named = self._update and header.name == documents.name_for(source)
        if not is_named and maps[header].likeness <= _LOOKS_LIKE_A_VERSION:
            return False
        if not self._update:
            report.held_back += 1
            raise UserError(
                Message(
                    "this is a changed version of “{title}”, so it was not added. Import it as an update to"
                    " keep the work done there, or rename it to add it as another document",
                    title=header.title,
                )
            )
        _update(space, header, source, maps[header], report)
        return True

    def _namesakes(self, space: Workspace, source: Document) -> list[Header]:
        """The document with the file's id, those that shared it, and those that had a folder before it."""
        if self._names is None:
            self._names = defaultdict(list)
            for header in documents.live(space):
                for id in documents.ids_of(header.name):
                    self._names[id].append(header.name)
        id = documents.name_for(source)
        if id not in self._names:
            return []
        names = self._names[id] if len(self._names[id]) <= _MOST_NAMESAKES else [id]
        clauses = "project = ? AND +state = 'live' AND name IN (SELECT value FROM json_each(?))"
        return documents.select(space.db, clauses, space.project, to_json(names))


def _update(space: Workspace, header: Header, source: Document, offsets: OffsetMap, report: Report) -> None:
    if offsets.in_common < _LOOKS_LIKE_ANOTHER_TEXT and log.standing(space.db, header.id, KINDS):
        raise UserError(
            Message(
                "this has almost no token in common with “{title}”, whose work would not move to it."
                " Rename it to add it as another document, or delete that one first",
                title=header.title,
            )
        )
    undone = [
        Message("The file undoes an earlier correction: “{new}” is “{old}” again.", old=old, new=new)
        for old, new in versions.undone_by(space.db, header, source.text)
    ]
    report_on(report, header, replacing.replace_text(space, header, source, offsets))
    report.add_notes([about(header.title, line) for line in undone])
    report.add_notes(importing.notes_on(space, [source]))


def report_on(report: Report, old: Header, replaced: replacing.Replaced) -> None:
    moved, unmoved = replaced.carried.moved, replaced.carried.unmoved
    report.documents.append(replaced.document)
    report.replaced.append(replaced.document)
    if moved or unmoved:
        summary = Message("Decisions, marks and edits that moved to the new version: {moved:,}.", moved=moved)
        if unmoved:
            left = Message("Left behind on changed tokens: {number:,}.", number=len(unmoved))
            summary = joined(" ", (summary, left))
        report.add_notes([about(old.title, line) for line in (summary, *map(_described, unmoved))])


def _described(unmoved: Unmoved) -> str:
    left = Message(
        "Left behind near offset {at}: the {kind} by {person} on “{text}”",
        at=unmoved.at,
        kind=KINDS[unmoved.kind],
        person=unmoved.person,
        text=unmoved.text,
    )
    return Message("{left}: “{said}”", left=left, said=unmoved.said) if unmoved.said else left


def _is_as_stored(space: Workspace, header: Header, source: Document) -> bool:
    def content(document: Document) -> dict[str, object]:
        own = {each.name: getattr(document, each.name) for each in fields(document)}
        tokens = document.tokens and (document.tokens.spans(), document.tokens.breaks.tolist())
        comparable = {"tokens": tokens, "treebank": to_json(document.treebank)}
        return own | comparable | dict.fromkeys(_NOT_OF_THE_TEXT)

    has_same_cuts = source.own_cuts in ({}, file_cuts.load(space.db, header).cuts)
    return has_same_cuts and content(source) == content(documents.source_of(space.db, header))
