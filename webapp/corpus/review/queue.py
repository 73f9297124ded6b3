"""The review queue: groups in order of the errors that deciding them is expected to remove."""

import heapq
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from duckseg.errors import NotFound
from duckseg.text.document import Cuts
from duckseg.util.arrays import Ints, take_rows
from webapp.corpus.learned import gold
from webapp.corpus.review import groups
from webapp.corpus.scoring.scored import Scored, score, score_all
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy, open_copy
from webapp.corpus.text.documents import SHARED

ONLY = {"": "All tokens", "unknown": "Unknown words", "unsure": "Marked unsure"}
_MOST_SCORED = 48
_Group = tuple[int, int]
"""A document and a form's key."""


@dataclass(frozen=True)
class Filter:
    document: int | None = None
    category: str | None = None
    only: str = ""
    """A key of `ONLY`."""
    mine: bool = False
    """Only the unfinished documents that are assigned to this person."""


EVERYTHING = Filter()


@dataclass(frozen=True)
class Item:
    """Occurrences of one word in one document that the model cuts alike, most doubtful first."""

    scored: Scored
    places: list[int]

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
    with (
        space.db.snapshot(),
        closing((_unsure if where.only == "unsure" else _by_worth)(space, where)) as ordered,
    ):
        skipped = _groups_at(space, skip)
        fresh = (group for group in ordered if group not in skipped)
        while len(items) < limit and (wanted := list(islice(fresh, limit - len(items)))):
            selections = [_occurrences(space, *group, where.only == "unsure") for group in wanted]
            found = {
                id(tokens): _item(scored, index)
                for scored in score_all(space, selections)
                for index, (_, tokens) in enumerate(scored.selections)
            }
            items += [found[id(tokens)] for _, tokens in selections if len(tokens)]
    return items


def item_at(space: Workspace, document: int, offset: int) -> list[Item]:
    """Where an undo returns to: the token at this offset, with the occurrences that are in the same state."""
    with space.db.snapshot(), suppress(NotFound):
        copy = open_copy(space, document)
        token = copy.token_near(offset)
        tokens = copy.table.occurrences([copy.form_near(offset)])
        verdicts = gold.verdicts(space.db, copy, tokens)
        alike = [each for each in tokens.tolist() if verdicts.get(each) == verdicts.get(token)]
        if token in alike and (copy.table.ambiguous[token] or token in verdicts):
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


def _groups_at(space: Workspace, places: Iterable[tuple[int, int]]) -> set[_Group]:
    found = set()
    for document, offset in places:
        with suppress(NotFound):
            found.add((document, open_copy(space, document).form_near(offset)))
    return found


def _scope(space: Workspace, where: Filter, table: str) -> tuple[str, list[object]]:
    """SQL for the rows of a table, by document and annotator, that this person sees through the filter."""
    sql = (
        f"FROM {table} CROSS JOIN documents ON documents.id = document WHERE documents.state = 'live'"
        f" AND {'' if where.document is None else '+'}{table}.project = ?"
        f" AND annotator = iif(blind, ?, {SHARED})"
    )
    parameters: list[object] = [space.project, space.person]
    for column, value in (("document", where.document), ("category", where.category)):
        if value is not None:
            sql += f" AND {column} = ?"
            parameters.append(value)
    if where.mine:
        sql += " AND +document IN (SELECT document FROM assignments WHERE person = ? AND NOT finished)"
        parameters.append(space.person)
    return sql, parameters


def _by_worth(space: Workspace, where: Filter) -> Generator[_Group, None, None]:
    """Merges the documents' groups, opening a document only when its best may be next."""
    top = "top_unknown" if where.only == "unknown" else "top"
    scope, parameters = _scope(space, where, "queue")
    heap: list[tuple[float, int, int, Iterator[tuple[float, int]]]] = []

    def push(document: int, rest: Iterator[tuple[float, int]]) -> None:
        for worth, form in islice(rest, 1):
            heapq.heappush(heap, (-worth, document, form, rest))

    def pop_down_to(floor: float) -> Iterator[_Group]:
        while heap and -heap[0][0] >= floor:
            _, document, form, rest = heapq.heappop(heap)
            yield document, form
            push(document, rest)

    sql = f"SELECT {top}, document, annotator {scope} AND {top} >= 0 ORDER BY {top} DESC"
    with closing(space.db.execute(sql, parameters)) as rows:
        for best, document, annotator in rows:
            yield from pop_down_to(best)
            push(document, _in_order(groups.load(space.db, document, annotator), where))
    yield from pop_down_to(-1)


def _in_order(stored: groups.Groups | None, where: Filter) -> Iterator[tuple[float, int]]:
    if stored is not None:
        worth = np.where((stored.open > 0) & (stored.unknown | (where.only != "unknown")), stored.worth, -1)
        while len(worth) and worth[best := worth.argmax()] >= 0:
            yield float(worth[best]), int(stored.forms[best])
            worth[best] = -1


def _unsure(space: Workspace, where: Filter) -> Generator[_Group, None, None]:
    scope, parameters = _scope(space, where, "verdicts")
    unresolved = "verdicts.state != 'gold' AND verdicts.state = 'unsure'"
    yield from space.db.rows(
        f"SELECT DISTINCT document, form {scope} AND {unresolved} ORDER BY entry", *parameters
    )


def _occurrences(space: Workspace, document: int, form: int, unsure: bool) -> tuple[Copy, Ints]:
    copy = open_copy(space, document)
    table = copy.table
    tokens = table.occurrences([form])
    if decided := gold.verdicts(space.db, copy, tokens):
        marked = [token for token, verdict in decided.items() if verdict.state == "unsure"]
        undecided = [token for token in tokens.tolist() if token not in decided]
        tokens = np.array(marked if unsure else undecided, np.int64)
    if len(tokens) > _MOST_SCORED:
        surest = (
            table.prior[take_rows(table.first, tokens)[0]]
            .astype(np.float32)
            .reshape(len(tokens), -1)
            .max(axis=1)
        )
        tokens = np.sort(tokens[np.argpartition(surest, _MOST_SCORED)[:_MOST_SCORED]])
    return copy, tokens


def _item(scored: Scored, selection: int) -> Item:
    places = np.arange(*scored.first[selection : selection + 2])
    copy, tokens = scored.selections[selection]
    alike = groups.shown_together(scored, places, copy.words(tokens))
    return Item(scored, max(alike, key=lambda each: scored.doubt[each].sum()))
