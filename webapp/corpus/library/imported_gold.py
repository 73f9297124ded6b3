"""Makes a file's cuts gold: in a new document, or in one that the project already has."""

import numpy as np

from duckseg.errors import UserError
from duckseg.messages import Message, joined
from duckseg.text.document import Cuts, Document, Span
from duckseg.util.arrays import Ints
from webapp.corpus.learned import gold
from webapp.corpus.learned.labels import add_labels
from webapp.corpus.review import edits, rescoring
from webapp.corpus.storage import log
from webapp.corpus.storage.log import Draft, Request, Said
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import Header


def stage(space: Workspace, source: Document, copy: Copy) -> None:
    """Logs the file's gold for a document that is being imported and is not visible yet."""
    with space.db.write():
        entries = log.append(space, [_draft(copy, source.gold)])
    add_labels(space.db, entries)
    gold.update_verdicts(space, copy, copy.tokens_under(list(source.gold)))


def _draft(copy: Copy, cuts: dict[Span, Cuts]) -> Draft:
    # No model proposed anything here, and the weights learn from it only by a refit.
    said = [Said(*span, each) for span, each in sorted(cuts.items())]
    return Draft(copy.id, "choice", {"tokens": said}, "imported")


def apply(space: Workspace, source: Document, header: Header) -> str | None:
    """Gives the file's gold to the tokens that nobody has decided, if there are any, and says what it did."""
    if header.blind:
        raise UserError(
            Message("“{title}” is being annotated blind; import its gold once it is open", title=header.title)
        )
    with space.db.snapshot():
        copy, revision = copy_of(space, header), log.head(space.db)
        entries = log.standing(space.db, header.id, (*log.CUT_KINDS, "tokens"))
    decided = np.zeros(len(copy.text), bool)
    for entry in entries:
        for start, end in entry.spans:
            decided[start:end] = True
    offered = _moved(source, copy.text)
    new = {span: cuts for span, cuts in offered.items() if not decided[slice(*span)].any()}
    if not new:
        return None
    edits.reshape(space, copy, [_draft(copy, new)], Request(revision=revision))
    rescoring.rescore(space, [(copy_of(space, header), None)])
    told = [
        Message(
            "It was already in the project. Tokens that took the file's cuts as gold: {number:,}.",
            number=len(new),
        )
    ]
    if kept := len(offered) - len(new):
        told.append(Message("Tokens that were decided before, and stay as they are: {kept:,}.", kept=kept))
    if source.treebank and not documents.source_of(space.db, header).treebank:
        told.append(Message("The file's sentences and other columns were not taken."))
    return joined(" ", told)


def _moved(source: Document, text: str) -> dict[Span, Cuts]:
    """The gold at its offsets in a text that differs from the file's in white space alone."""
    if text == source.text:
        return source.gold
    old, new = _visible(source.text), _visible(text)
    moved = {}
    for (start, end), cuts in source.gold.items():
        first, *inner, last = old.searchsorted([start, *(start + cut for cut in cuts), end]).tolist()
        if first < last:
            at = int(new[first])
            places = sorted({place for place in inner if first < place < last})
            moved[at, int(new[last - 1]) + 1] = tuple(int(new[place]) - at for place in places)
    return moved


def _visible(text: str) -> Ints:
    """The offsets of the characters that are not white space."""
    return np.flatnonzero(~np.fromiter(map(str.isspace, text), bool, len(text)))
