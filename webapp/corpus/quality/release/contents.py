"""Documents as a release holds them: only the sentences that people have completed, and who did."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse

from duckseg.candidates.segmented import Segmented
from duckseg.formats.common.builder import comment_parts
from webapp.corpus.learned.labels import labels_on
from webapp.corpus.library import exporting
from webapp.corpus.quality.release.splits import Seat
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.documents import Header
from webapp.corpus.text.opinions import on_cuts


def completed(space: Workspace, headers: Sequence[Header]) -> Iterator[tuple[Header, Segmented]]:
    """Each document with its incomplete sentences marked as excluded."""
    by_name = {header.name: header for header in headers}
    for segmented in exporting.segmented(space, headers, "nothing"):
        incomplete = filterfalse(segmented.is_complete, segmented.tokens.sentences())
        yield (
            by_name[segmented.document.id],
            replace(segmented, excluded=segmented.excluded.union(*incomplete)),
        )


def credited(space: Workspace, header: Header, segmented: Segmented) -> Segmented:
    """Names the people behind each gold token. Whoever imported gold did not label it, so is named apart."""
    names = dict(space.db.rows("SELECT id, iif(password IS NULL AND id = 1, 'local', name) FROM people"))
    tokens, spans = sorted(segmented.gold.keys() - segmented.excluded), segmented.tokens.spans()
    labels = labels_on(space.db, header.id, [spans[token] for token in tokens])
    for token, said in zip(tokens, labels, strict=True):
        remarks = segmented.remarks[token]
        role = "ImportedBy" if remarks["Provenance"] == "imported" else "Annotator"
        remarks[role] = ",".join(
            sorted(names[label.person] for label in on_cuts(said) if label.span == spans[token])
        )
    return segmented


def own_sentence_ids(segmented: Segmented) -> list[str]:
    """The sentence ids that the document's treebank brought."""
    sentences = (segmented.document.treebank or {}).get("sentences", ())
    comments = (comment_parts(comment) for sentence in sentences for comment in sentence["comments"])
    return [value for key, value in comments if key == "sent_id"]


def seated(segmented: Segmented, seat: Seat) -> Segmented:
    """The document under its name in releases, without the sentence ids that another document has."""
    treebank = segmented.document.treebank
    lost = {("sent_id", id) for id in set(own_sentence_ids(segmented)) - seat.sentence_ids}

    def cleared(comments: list[str]) -> list[str]:
        return ["# sent_id =" if comment_parts(line) in lost else line for line in comments]

    if treebank:
        sentences = [{**each, "comments": cleared(each["comments"])} for each in treebank["sentences"]]
        treebank = {**treebank, "id": seat.name, "sentences": sentences}
    return replace(segmented, document=replace(segmented.document, id=seat.name, treebank=treebank))
