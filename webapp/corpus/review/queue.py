"""The review queue: groups in order of the errors that deciding them is expected to remove."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
from more_itertools import interleave_longest

from duckseg.errors import NotFound
from duckseg.text.document import Cuts
from duckseg.util.arrays import Ints
from webapp.corpus.learned import gold
from webapp.corpus.review import asked, groups
from webapp.corpus.review.filters import EVERYTHING, Filter
from webapp.corpus.review.groups import Group
from webapp.corpus.review.ordering import in_order
from webapp.corpus.scoring.scored import Scored, score, score_all
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import second_opinions
from webapp.corpus.text.copies import Copy, open_copy

_MOST_SCORED = 24


@dataclass(frozen=True)
class Item:
    """Occurrences of one word in one document that the model cuts alike, most doubtful first."""

    scored: Scored
    places: list[int]
    is_spot_check: bool = False

    @property
    def copy(self) -> Copy:
        return self.scored.copy(self.places[0])

    @property
    def word(self) -> str:
        return self.scored.word(self.places[0])

    @property
    def spans(self) -> list[tuple[int, int]]:
        return [self.scored.span(place) for place in self.places]

    @property
    def candidates(self) -> list[tuple[Cuts, float]]:
        return self.scored.ranked(self.places)


def next_items(
    space: Workspace, limit: int, where: Filter = EVERYTHING, skip: Iterable[tuple[int, int]] = ()
) -> list[Item]:
    """`skip` leaves out the groups at these (document, offset)s, which the asker already has."""
    items: list[Item] = []
    with space.db.snapshot(), closing(in_order(space, where, _groups_at(space, skip))) as ordered:
        while len(items) < limit and (wanted := list(islice(ordered, limit - len(items)))):
            selections = [_occurrences(space, *group, where.only) for group, _ in wanted]
            places = {
                id(tokens): (scored, _most_doubtful_alike(scored, index))
                for scored in score_all(space, selections)
                for index, (_, tokens) in enumerate(scored.selections)
            }
            for (_, tokens), (_, is_spot_check) in zip(selections, wanted, strict=True):
                if len(tokens):
                    items.append(Item(*places[id(tokens)], is_spot_check))
    for item in items:
        asked.remember(item.scored, item.places)
    return items


def item_at(space: Workspace, document: int, offset: int) -> list[Item]:
    """Where an undo returns to: the token at this offset, with the occurrences that are in the same state."""
    with space.db.snapshot(), suppress(NotFound):
        copy = open_copy(space, document)
        token = copy.token_near(offset)
        tokens = copy.table.occurrences([copy.form_near(offset)])
        verdicts = gold.verdicts(space.db, copy, tokens)
        alike = [each for each in tokens.tolist() if verdicts.get(each) == verdicts.get(token)]
        if token in alike and (copy.table.needs_choice[token] or token in verdicts):
            nearest = sorted(sorted(alike, key=lambda each: abs(each - token))[:_MOST_SCORED])
            scored = score(space, copy, nearest)
            shown = groups.shown_together(scored, np.arange(len(scored)), copy.words(scored.token))
            return [Item(scored, places) for places in shown if nearest.index(token) in places]
    return []


def item_of(space: Workspace, document: int, offsets: Sequence[int]) -> list[Item]:
    """A group that was shown before, decided or not. It loses the tokens since edited or excluded."""
    with space.db.snapshot(), suppress(NotFound):
        copy = open_copy(space, document)
        asked = np.array([copy.token_near(offset) for offset in offsets[: groups.MOST_SHOWN]])
        asked = asked[~copy.table.excluded[asked] & np.isin(copy.table.tokens.starts[asked], offsets)]
        words = copy.words(asked)
        if kept := [token for token, word in zip(asked.tolist(), words, strict=True) if word == words[0]]:
            tokens = sorted(set(kept))
            return [Item(score(space, copy, tokens), list(map(tokens.index, kept)))]
    return []


def _groups_at(space: Workspace, places: Iterable[tuple[int, int]]) -> set[Group]:
    found = set()
    for document, offset in places:
        with suppress(NotFound):
            found.add((document, open_copy(space, document).form_near(offset)))
    return found


def _occurrences(space: Workspace, document: int, form: int, only: str) -> tuple[Copy, Ints]:
    copy = open_copy(space, document)
    table = copy.table
    tokens = table.occurrences([form])
    if decided := gold.verdicts(space.db, copy, tokens):
        marked = [token for token, verdict in decided.items() if verdict.state == "unsure"]
        undecided = [token for token in tokens.tolist() if token not in decided]
        tokens = np.array(marked if only == "unsure" else undecided, np.int64)
    if only == "disagreements" and len(tokens):
        tokens = tokens[score(space, copy, tokens).contested]
    if len(tokens) > _MOST_SCORED:
        tokens = np.sort(tokens[_least_sure(space, copy, tokens)[:_MOST_SCORED]])
    return copy, tokens


def _least_sure(space: Workspace, copy: Copy, tokens: Ints) -> Ints:
    """An order for one form's tokens, by the prior alone: of its best candidate, or of a file's cuts.

    The files' readings take turns, since the project may have learnt to prefer any of them.
    """
    priors = copy.table.priors_of(tokens)[0].reshape(len(tokens), -1)
    opinions = second_opinions.load(space.db, copy, tokens)
    if not opinions:
        return np.argsort(priors.max(axis=1), kind="stable")
    by_reading, of_variety = defaultdict(list), space.affixes_in(copy.table.variety)
    for index, (token, word) in enumerate(zip(tokens.tolist(), copy.words(tokens), strict=True)):
        options = dict.fromkeys(space.affixes.options(word) + of_variety.options(word))
        prior = dict(zip(options, priors[index].tolist(), strict=True))
        reading = tuple(each.cuts[token] for each in opinions if token in each.cuts)
        sureness = min((prior.get(cuts, -np.inf) for cuts in reading), default=max(prior.values()))
        by_reading[reading].append((sureness, index))
    return np.array([index for _, index in interleave_longest(*map(sorted, by_reading.values()))])


def _most_doubtful_alike(scored: Scored, selection: int) -> list[int]:
    places = np.arange(*scored.first[selection : selection + 2])
    copy, tokens = scored.selections[selection]
    alike = groups.shown_together(scored, places, copy.words(tokens))
    at_stake = scored.export_risk if scored.files else scored.doubt
    return max(alike, key=lambda each: at_stake[each].sum())
