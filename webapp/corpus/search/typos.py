"""The tokens that are marked as typos, so that a search finds them by their correct forms too."""

from collections import defaultdict

from duckseg.text.document import Span
from webapp.corpus.search.stream import Stream
from webapp.corpus.storage import log
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import open_copy


def correct_forms(space: Workspace, stream: Stream) -> dict[int, str]:
    """By place. A token's last mark counts, and an empty one clears it."""
    marked = defaultdict[int, dict[Span, str]](dict)
    for entry in log.select(
        space.db, "standing WHERE project = ? AND kind = 'typo' ORDER BY id", space.project
    ):
        marked[entry.document] |= dict.fromkeys(entry.spans, entry.body["text"])
    found = {}
    first = dict(zip(stream.documents.tolist(), stream.first.tolist(), strict=True))
    for document, forms in marked.items():
        if document in first:
            copy = open_copy(space, document)
            tokens = copy.tokens_under(list(forms))
            for token, span in zip(tokens.tolist(), copy.spans(tokens), strict=True):
                if forms.get(span):
                    found[first[document] + token] = forms[span]
    return found
