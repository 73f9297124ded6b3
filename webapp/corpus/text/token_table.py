"""A token table is a document's tokens as packed arrays, with all that the text alone decides about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from duckseg.learning.error_rates import unfamiliarity
from duckseg.text.document import Break, Cuts, Tokens
from duckseg.util.arrays import Floats, Ints, Mask, firsts, take_rows
from webapp.corpus.storage.packing import new_version, positions_in

_SAMPLED_TOKENS = 4000


@dataclass(frozen=True)
class TokenTable:
    """One document's tokens. Arrays have an element for each token, unless they say otherwise."""

    forms: Ints
    """The keys of its distinct forms, sorted. A *type* is an index into them."""
    tokens: Tokens
    type: Ints
    prior: Floats
    """`Ranked.prior`: for each token's listed candidates, and then for those that its variety adds."""
    sizes: Ints
    """For each type, its number of listed candidates."""
    ranked_sizes: Ints
    """The same with those that the variety adds."""
    unknown: Mask
    """For each type, whether the training gold lacks it."""
    excluded: Mask
    settled: Mask
    """For each type, whether it has one candidate and no cut is conceivable."""
    lost_spaces: dict[int, tuple[Cuts, float]]
    """By a form's key, a candidate beyond the affix lists: its cuts if it is two words, and how likely."""
    variety: str
    """What it is read as."""
    detected: str
    """What its words show it to be, which a setting may have overruled."""
    version: int = field(default_factory=new_version)

    @cached_property
    def first(self) -> Ints:
        """Where each token's candidates start in `prior`."""
        return firsts(self.ranked_sizes[self.type])

    @cached_property
    def counts(self) -> Ints:
        """How often each type occurs outside the exclusions."""
        return np.bincount(self.type[~self.excluded], minlength=len(self.forms))

    @cached_property
    def size(self) -> int:
        """How many tokens are not excluded."""
        return int(self.counts.sum())

    @cached_property
    def ambiguous(self) -> Mask:
        """The tokens to which the affix lists give more than one candidate."""
        mask: Mask = (self.sizes > 1)[self.type] & ~self.excluded
        return mask

    @cached_property
    def needs_choice(self) -> Mask:
        """The tokens that a person has to decide before they can be gold."""
        mask: Mask = ~(self.settled[self.type] | self.excluded)
        return mask

    def priors_of(self, tokens: Ints) -> tuple[Floats, Ints]:
        """The prior of these tokens' ranked candidates, and where each token's start."""
        positions, sizes = take_rows(self.first, tokens)
        return self.prior[positions].astype(np.float64), firsts(sizes)

    @cached_property
    def unfamiliarity(self) -> float:
        """From 0 if the text is like the ranker's training text to 1 if it is quite unlike it.

        Older Hebrew has no agreed scheme, and its ranker may be sure by vowel points, so it counts as 1.
        """
        if self.variety != "modern":
            return 1.0
        tokens = np.arange(0, len(self.type), len(self.type) // _SAMPLED_TOKENS + 1)
        prior, first = self.priors_of(tokens[self.needs_choice[tokens]])
        return unfamiliarity(1 - np.exp(np.maximum.reduceat(prior, first[:-1])))

    @cached_property
    def sentence_first(self) -> Ints:
        """Each sentence's first token, and then the number of tokens."""
        return np.append(np.flatnonzero(self.tokens.breaks >= Break.SENTENCE), len(self.type))

    @property
    def sentences(self) -> int:
        """How many sentences are not wholly excluded."""
        return int(np.logical_or.reduceat(~self.excluded, self.sentence_first[:-1]).sum())

    @cached_property
    def has_glued_parts(self) -> bool:
        """Whether any of a file's own tokens is split into several."""
        return bool(self.tokens.breaks.min(initial=Break.SENTENCE) == Break.GLUED)

    @cached_property
    def paragraph_first(self) -> Ints:
        """Each paragraph's first token, and then the number of tokens."""
        return np.append(np.flatnonzero(self.tokens.breaks >= Break.PARAGRAPH), len(self.type))

    def occurrences(self, forms: Ints | Sequence[int]) -> Ints:
        """The tokens of the forms with these keys, outside the exclusions."""
        types = positions_in(self.forms, np.asarray(forms, np.int64))
        types = types[types >= 0]
        wanted = np.zeros(len(self.forms), bool)
        wanted[types] = True
        # The queue asks for one type, and comparing is ten times as fast as looking up.
        found = np.flatnonzero(self.type == int(types[0]) if len(types) == 1 else wanted.take(self.type))
        return found[~self.excluded[found]]

    def differences_from(self, other: "TokenTable") -> Ints:
        """The tokens that the other lacks, or that only one of the two excludes."""
        at = places_among(other.tokens, self.tokens)
        return np.flatnonzero((at < 0) | (other.excluded[at] != self.excluded))

    def reads_like(self, other: "TokenTable") -> bool:
        """Whether the two have the same tokens, sentences and exclusions."""
        return np.array_equal(self.tokens.breaks, other.tokens.breaks) and not len(
            self.differences_from(other)
        )


def places_among(others: Tokens, tokens: Tokens) -> Ints:
    """For each token, the index of the one with the same span among the others, or -1."""
    at = positions_in(others.starts, tokens.starts)
    return np.where(others.ends[at] == tokens.ends, at, -1)
