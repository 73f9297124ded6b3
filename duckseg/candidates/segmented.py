"""A document with each token's candidates, probabilities and gold: what writers take."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from duckseg.candidates.settled import may_hide_a_cut
from duckseg.text.document import Break, Cuts, Document, Span, Tokens, joined_cuts
from duckseg.text.references import labels_at
from duckseg.util.arrays import Floats, Ints, argmax, firsts

_UNDECIDED = ("machine", "file")
_MOST_JOINED_CANDIDATES = 32
_KEPT_WHOLE = 0.16
"""A policy: the chance that a file's own token is not cut where we would split it."""


@dataclass
class Segmented:
    document: Document
    tokens: Tokens
    words: list[str]
    options: list[tuple[Cuts, ...]]
    """Each token's candidates. Their probabilities are `probabilities[first[t]:first[t + 1]]`."""
    first: Ints
    probabilities: Floats
    gold: dict[int, Cuts] = field(default_factory=dict)
    """By token index. These cuts need not be among the candidates."""
    excluded: set[int] = field(default_factory=set)
    """Tokens that are no part of the corpus, such as speaker labels. They are never gold."""
    remarks: dict[int, dict[str, str]] = field(default_factory=dict)
    """Further facts about a token, named as in CoNLL-U's MISC: CorrectForm, Provenance."""
    unresolved: set[int] = field(default_factory=set)
    """Marked unsure or in dispute. They are not settled, even with one candidate."""
    file_cuts: Mapping[Span, Cuts | None] = field(default_factory=dict)
    """As `Document.own_cuts`, where they are to stand in place of the machine's."""
    variety: str = "modern"
    """The one of `VARIETIES` that the document is read as."""

    @cached_property
    def from_file(self) -> dict[int, Cuts | None]:
        """`file_cuts` by token index."""
        spans = self.tokens.spans() if self.file_cuts else []
        return {token: self.file_cuts[span] for token, span in enumerate(spans) if span in self.file_cuts}

    @cached_property
    def references(self) -> list[str]:
        """Each token's reference; empty where it has none."""
        known = self.document.references
        return labels_at(known, self.tokens.starts.tolist()) if known else [""] * len(self.words)

    @cached_property
    def choices(self) -> list[int]:
        """The index of each token's likeliest candidate."""
        choices: list[int] = argmax(self.probabilities, self.first).tolist()
        return choices

    def cuts(self, token: int) -> Cuts:
        """The token's gold, or else its file's cuts, or else the likeliest candidate's."""
        known = self.gold[token] if token in self.gold else self.from_file.get(token)
        return self.options[token][self.choices[token]] if known is None else known

    @cached_property
    def statuses(self) -> list[str]:
        """For each token: `excluded`, `gold`, `settled` if no cut is conceivable, `file` or `machine`."""
        statuses = ["machine"] * len(self.words)
        for token in np.flatnonzero(np.diff(self.first) == 1).tolist():
            if not may_hide_a_cut(self.words[token]) and token not in self.unresolved:
                statuses[token] = "settled"
        for token, own in self.from_file.items():
            if statuses[token] != "settled" or own != self.options[token][0]:
                statuses[token] = "machine" if own is None else "file"
        for status, tokens in (("gold", self.gold), ("excluded", self.excluded)):
            for token in tokens:
                statuses[token] = status
        return statuses

    def is_complete(self, sentence: Iterable[int]) -> bool:
        """Every cut in it is gold or settled, and a person has looked at it: one token at least is gold."""
        statuses = set(map(self.statuses.__getitem__, sentence))
        return "gold" in statuses and statuses.isdisjoint(_UNDECIDED)

    def ranked(self, token: int) -> list[tuple[Cuts, float]]:
        """The token's candidates, best first."""
        probabilities = self.probabilities[self.first[token] : self.first[token + 1]].tolist()
        return sorted(zip(self.options[token], probabilities, strict=True), key=lambda pair: -pair[1])

    def with_own_tokens(self) -> "Segmented":
        """Rejoins the GLUED parts of the file's own tokens; the splits become likely cuts."""
        heads = np.flatnonzero(self.tokens.breaks != Break.GLUED)
        if len(heads) == len(self.tokens):
            return self
        bounds = [*heads.tolist(), len(self.tokens)]
        tokens = Tokens(
            self.tokens.starts[heads], self.tokens.ends[np.array(bounds[1:]) - 1], self.tokens.breaks[heads]
        )
        options, probabilities, file_cuts = [], list[float](), dict(self.file_cuts)
        gold, excluded, remarks, unresolved = {}, set(), {}, set()
        for index, (head, end) in enumerate(pairwise(bounds)):
            parts = range(head, end)
            joined, known = self.ranked(head), self.cuts(head)
            for part in parts[1:]:
                split = int(self.tokens.starts[part] - self.tokens.starts[head])
                known = joined_cuts(known, split, self.cuts(part))
                both = [(joined_cuts(a, split, b), p * q) for a, p in joined for b, q in self.ranked(part)]
                joined = sorted(both, key=lambda pair: -pair[1])[:_MOST_JOINED_CANDIDATES]
            if len(parts) > 1:
                odds = _KEPT_WHOLE / (1 - _KEPT_WHOLE)
                joined = [*joined, *((cuts, p * odds) for cuts, p in self.ranked(head))]
            options.append(tuple(cuts for cuts, _ in joined))
            total = sum(p for _, p in joined)
            probabilities += [p / total for _, p in joined]
            statuses = {self.statuses[part] for part in parts}
            if "excluded" in statuses:
                excluded.add(index)
            elif not statuses.isdisjoint(_UNDECIDED):
                unresolved.add(index)
                file_cuts |= self._partly_decided(parts)
            elif "gold" in statuses:
                gold[index] = known
            if found := {name: value for part in parts for name, value in self.remarks.get(part, {}).items()}:
                remarks[index] = found
        first = firsts(np.array([len(each) for each in options]))
        words = tokens.words(self.document.text)
        return Segmented(
            self.document,
            tokens,
            words,
            options,
            first,
            np.array(probabilities),
            gold,
            excluded,
            remarks,
            unresolved,
            file_cuts,
            self.variety,
        )

    def _partly_decided(self, parts: range) -> dict[Span, Cuts]:
        """The file's cuts of a token, with those that people gave some of its parts."""
        decided = [part for part in parts if part in self.gold]
        start, end = int(self.tokens.starts[parts[0]]), int(self.tokens.ends[parts[-1]])
        cuts = self.file_cuts.get((start, end))
        if cuts is None or not decided:
            return {}
        for part in decided:
            first, last = int(self.tokens.starts[part]) - start, int(self.tokens.ends[part]) - start
            cuts = (
                *(cut for cut in cuts if not first < cut < last),
                *(first + cut for cut in self.gold[part]),
            )
        return {(start, end): tuple(sorted(cuts))}
