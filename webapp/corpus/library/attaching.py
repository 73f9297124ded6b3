"""Takes another tool's output for a document that the project has as a second opinion on it."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from duckseg.errors import NotFound
from duckseg.messages import Message
from duckseg.text.document import Document
from duckseg.text.projection import Letters, likeness, project
from webapp.corpus.library.incoming import Incoming, has_opinion
from webapp.corpus.scoring.learning_report import FileRecord, LearningReport
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, file_cuts, second_opinions
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import Header, ids_of, name_for

# Policies: the share of its letters that a file must have in common with a document.
_WITH_ITS_ID, _WITH_ANOTHER_ID = 0.9, 0.99
_MOST_COMPARED = 5
_ENDS = 300
"""Characters at each end of a text, by whose outermost letters it is looked up."""
_END_LETTERS = 40


class Finder:
    """Looks up a project's documents by their ids, and by how their texts begin and end."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._letters = lru_cache(4 * _MOST_COMPARED)(lambda text: Letters.of(text).plain)

    def agreement(self, header: Header, source: Document) -> float:
        """How far the file's letters are the document's; 0 if too little for it to be an opinion on that."""
        db = self._space.db
        if not has_opinion(source):
            return 0
        least = _WITH_ITS_ID if name_for(source) in ids_of(header.name) else _WITH_ANOTHER_ID
        if file_cuts.own_name(db, header.id) == file_cuts.name_of(source):
            least = 1  # The document's own file with other letters is a new version.
        return likeness(self._letters(documents.text_of(db, header.id)), self._letters(source.text), least)

    def document_for(self, source: Document) -> Header | None:
        """The document that the file's cuts are an opinion on, if any. A file's own cuts are none."""
        if not has_opinion(source):
            return None
        db, keys = self._space.db, [name_for(source), *_ends(source.text[:_ENDS], source.text[-_ENDS:])]
        # Many documents may begin alike, so the rarest key goes first.
        found = sorted((self._index.get(key, []) for key in keys), key=len)
        headers = list(dict.fromkeys(header for each in found for header in each[:_MOST_COMPARED]))
        shares = {header: self.agreement(header, source) for header in headers}
        best = max(shares, key=shares.__getitem__, default=None)
        if best is None or not shares[best] or file_cuts.load(db, best).cuts == source.own_cuts:
            return None
        return best

    @cached_property
    def attached_names(self) -> set[str]:
        return self._file_names(attached=True)

    @cached_property
    def own_names(self) -> set[str]:
        """Of the files whose cuts documents came with."""
        return self._file_names(attached=False)

    def _file_names(self, attached: bool) -> set[str]:
        sql = "SELECT cut_files.name FROM documents CROSS JOIN cut_files ON document = documents.id"
        return set(
            self._space.db.column(f"{sql} WHERE project = ? AND attached = ?", self._space.project, attached)
        )

    @cached_property
    def _index(self) -> dict[str, list[Header]]:
        db, index = self._space.db, defaultdict(list)
        digests = dict(db.rows("SELECT id, digest FROM documents WHERE project = ?", self._space.project))
        for header in documents.live(self._space):
            for key in (*ids_of(header.name), *_stored_ends(db, header.id, digests.get(header.id))):
                index[key].append(header)
        return index


@cached(LRUCache(100_000), key=lambda db, document, digest: digest, lock=threading.Lock())
def _stored_ends(db: Database, document: int, digest: bytes | None) -> tuple[str, str]:
    sql = "SELECT substr(text, 1, ?1), substr(text, -?1) FROM texts WHERE document = ?2"
    return _ends(*db.row(sql, _ENDS, document))


def _ends(head: str, tail: str) -> tuple[str, str]:
    """They hold a space, which no id does."""
    return f"{Letters.of(head).plain[:_END_LETTERS]} ", f" {Letters.of(tail).plain[-_END_LETTERS:]}"


def pair_up(sources: Iterable[Document]) -> list[tuple[Document, Document]]:
    """Among files that come together, each opinion with the file of the same letters that is the document."""
    ordered = sorted(sources, key=has_opinion)
    if not any(map(has_opinion, ordered)) or len({source.origin for source in ordered}) < 2:
        return []
    firsts, pairs = dict[str, Document](), []
    for source in ordered:
        first = firsts.setdefault(Letters.of(source.text).plain, source)
        if has_opinion(source) and first.origin != source.origin and first.own_cuts != source.own_cuts:
            pairs.append((source, first))
    return pairs


def still_opinions(space: Workspace, sources: Sequence[Document], incoming: Incoming) -> list[Document]:
    """The files that even an update must not take for their documents' texts.

    Such a file comes beside another with its id, or is attached already and has the document's very letters.
    """
    db, finder, found = space.db, Finder(space), []
    for source in filter(has_opinion, sources):
        name, is_beside = file_cuts.name_of(source), incoming.is_beside_namesake(source)
        if not (is_beside or name in finder.attached_names):
            continue
        if header := finder.document_for(source):
            is_own = file_cuts.own_name(db, header.id) == name
            is_opinion = not is_own and (is_beside or finder.agreement(header, source) == 1)
        else:  # It may be the output for a text that has changed much since.
            is_opinion = incoming.is_beside_text(source) and name not in finder.own_names
        found += [source] * is_opinion
    return found


def attach(space: Workspace, copy: Copy, source: Document) -> Message | None:
    """Stores the file's cuts and says so. None if the document has them already. Rescore it afterwards."""
    spans = list(dict.fromkeys(second_opinions.whole_spans(copy, np.arange(len(copy)))))
    cuts, name = project(source, copy.text, spans), file_cuts.name_of(source)
    if not file_cuts.attach(space.db, copy.id, name, cuts):
        return None
    missed = sum(span not in cuts and any(map(str.isalnum, copy.text[slice(*span)])) for span in spans)
    if missed:
        return Message(
            "{file}: Its cuts are now a second opinion on “{title}”. Words that it lacks, spells otherwise"
            " or gives no cuts for: {missed:,}.",
            file=name,
            title=copy.header.title,
            missed=missed,
        )
    return Message("{file}: Its cuts are now a second opinion, and change no gold.", file=name)


class Listed(NamedTuple):
    """The files of one name, with their `FileRecord`."""

    name: str
    attached: bool
    documents: int
    decided: int
    right: int
    right_without_learning: int


def listed(space: Workspace, report: LearningReport) -> list[Listed]:
    """The attached files, and then those of the documents' own that a decision has judged."""
    rows = space.db.rows(
        "SELECT cut_files.name, attached, count(*)"
        " FROM documents CROSS JOIN cut_files ON document = documents.id"
        " WHERE project = ? AND state = 'live' GROUP BY 1, 2",
        space.project,
    )
    records = (report.own_files, report.attached_files)
    found = (
        Listed(name, bool(attached), count, *records[attached].get(name, FileRecord()))
        for name, attached, count in rows
    )
    return sorted(
        (each for each in found if each.attached or each.decided),
        key=lambda each: (not each.attached, -each.decided),
    )


def detach(space: Workspace, name: str) -> None:
    """Removes the attached files of this name, and with them all that was learnt about them."""
    db = space.db
    files = db.rows(
        "SELECT cut_files.id, document FROM documents CROSS JOIN cut_files ON document = documents.id"
        " WHERE project = ? AND cut_files.name = ? AND attached",
        *(space.project, name),
    )
    if not files:
        raise NotFound(Message("No file named “{name}” is attached.", name=name))
    for file, document in files:
        with db.write():
            db.run("DELETE FROM cut_files WHERE id = ?", file)
            # Older than any adaptation, so the worker scores it again.
            db.run("UPDATE queue SET adaptation = -1 WHERE document = ? AND annotator = 0", document)
            space.ask_to_learn()
