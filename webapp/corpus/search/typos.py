"""The tokens that are marked as typos, so that a search finds them by their correct forms too."""

from collections import defaultdict

import numpy as np

from duckseg.text.document import Span
from webapp.corpus.search.stream import Stream
from webapp.corpus.storage import log
from webapp.corpus.storage.packing import positions_in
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
    indices = positions_in(stream.documents, np.array(list(marked), np.int64))
    for index, (document, forms) in zip(indices.tolist(), marked.items(), strict=True):
        if index >= 0:
            copy = open_copy(space, document)
            tokens = copy.tokens_under(list(forms))
            for token, span in zip(tokens.tolist(), copy.spans(tokens), strict=True):
                if forms.get(span):
                    found[int(stream.first[index]) + token] = forms[span]
    return found
