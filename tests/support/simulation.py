"""Simulated annotators, who answer from a treebank's gold through the real store."""

from collections import Counter
from dataclasses import replace

import numpy as np

from duckseg.formats.reading import read_paths
from duckseg.text.document import pieces_of
from tests.support.store import import_all
from webapp.corpus.library import exporting
from webapp.corpus.review import decisions
from webapp.corpus.review.decisions import Choice
from webapp.corpus.text.copies import open_copy


class Treebank:
    """A gold file, imported without its cuts."""

    def __init__(self, space, path):
        self.space = space
        ids = import_all(space, (replace(each, own_cuts={}) for each in read_paths([path]))).documents
        self.gold = {id: source.gold for id, source in zip(ids, read_paths([path], gold=True), strict=True)}
        self.size = sum(map(len, self.gold.values()))
        self.cuts = {
            id: {start + cut for (start, _), cuts in gold.items() for cut in cuts}
            for id, gold in self.gold.items()
        }

    def answer(self, document, span):
        word = open_copy(self.space, document).text[slice(*span)]
        return tuple(
            pieces_of(word, tuple(n for n in range(1, len(word)) if span[0] + n in self.cuts[document]))
        )

    def decide(self, document, spans):
        """One key for the commonest reading and one for each exception. Returns how many that took."""
        answers = {span: self.answer(document, span) for span in spans}
        [(usual, _)] = Counter(answers.values()).most_common(1)
        batches = [[span] for span in spans if answers[span] != usual] + [
            [span for span in spans if answers[span] == usual]
        ]
        for batch in batches:
            choices = [Choice(document, span, answers[span]) for span in batch]
            decisions.decide(self.space.reopened(), choices, "group" if len(batch) > 1 else "single")
        return len(batches)

    def ambiguous_spans(self):
        for document in self.gold:
            copy = open_copy(self.space, document)
            yield from ((document, span) for span in copy.spans(np.flatnonzero(copy.table.ambiguous)))

    def outcomes(self):
        """By (document, span) of the file's own tokens: whether it is now cut right, and is ambiguous."""
        found = {}
        for document, gold in self.gold.items():
            now = exporting.as_seen(self.space.reopened(), document).with_own_tokens()
            for token, span in enumerate(now.tokens.spans()):
                found[document, span] = now.cuts(token) == gold[span], len(now.options[token]) > 1
        return found

    def accuracy(self, only_ambiguous=False):
        return 100 * np.mean(
            [right for right, ambiguous in self.outcomes().values() if ambiguous or not only_ambiguous]
        )


def weight_curve(space, teacher, pupil, stops):
    """Accuracy on the pupil's ambiguous tokens as the teacher's are confirmed one at a time."""
    taught, judged = Treebank(space, teacher), Treebank(space, pupil)
    curve = {0: judged.accuracy(only_ambiguous=True)}
    spans = list(taught.ambiguous_spans())
    for made, (document, span) in enumerate(spans, 1):
        taught.decide(document, [span])
        if made in stops or made == len(spans):
            curve[made] = judged.accuracy(only_ambiguous=True)
    return curve
