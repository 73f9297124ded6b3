"""What a token's candidates mean, and how the treebanks and this project have cut its form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duckseg.meanings.candidate import Meaning, meaning_of
from duckseg.meanings.table import shipped_table
from duckseg.text.document import Cuts, cuts_of, pieces_of
from duckseg.text.forms import form_cuts, form_of, has_hebrew
from webapp.corpus.learned import gold
from webapp.corpus.scoring import votes
from webapp.corpus.scoring.scorers import scorer_for
from webapp.corpus.storage.packing import cuts_text, parse_cuts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy, open_copy

_MOST_EXAMPLES = 5
_CONTEXT_TOKENS = 12


class Described(NamedTuple):
    """A candidate with its meaning, and its gold: tokens in this document, and how many others have any."""

    pieces: list[str]
    meaning: Meaning
    variety: str
    here: int = 0
    elsewhere: int = 0


class Example(NamedTuple):
    """A gold token in its context."""

    document: int
    title: str
    start: int
    before: str
    pieces: list[str]
    after: str


def without_gold(space: Workspace, copy: Copy, candidates: Sequence[list[str]]) -> list[Described]:
    """The candidates of one word, with nothing of the project's own gold."""
    word, affixes, table = "".join(candidates[0]), space.affixes_in(copy.table.variety), shipped_table()
    return [
        Described(
            pieces,
            meaning_of(form_of(word), form_cuts(word, cuts_of(pieces)), affixes, table),
            copy.table.variety,
        )
        for pieces in candidates
    ]


def describe(
    space: Workspace, copy: Copy, token: int, candidates: Sequence[list[str]] = ()
) -> list[Described]:
    """A token's candidates, by default those of the affix lists."""
    [word] = copy.words(np.array([token]))
    if not (candidates or has_hebrew(word)):
        return []
    listed = [pieces_of(word, cuts) for cuts in space.affixes_in(copy.table.variety).options(word)]
    described = without_gold(space, copy, candidates or listed)
    if scorer_for(space, copy).hides_suggestion:
        # The treebanks' majority would be a suggestion by another name.
        described = [each._replace(meaning=each.meaning._replace(precedents=[])) for each in described]
    here, elsewhere = _gold_counts(space, copy, _form_key(copy, token))
    return [
        each._replace(here=here[cuts], elsewhere=elsewhere[cuts])
        for each in described
        for cuts in [form_cuts(word, cuts_of(each.pieces))]
    ]


def examples(space: Workspace, copy: Copy, token: int) -> list[list[Example]]:
    """For each way that the gold cuts the token's form, a few examples: this document's first."""
    form = _form_key(copy, token)
    here, elsewhere = _gold_counts(space, copy, form)
    found = []
    for cuts, _ in (here + elsewhere).most_common():
        others = _other_documents(space, copy, form, cuts) if elsewhere[cuts] else []
        shown = _examples_in(space, copy, form, cuts)[: max(2, _MOST_EXAMPLES - len(others))]
        for document in others[: _MOST_EXAMPLES - len(shown)]:
            shown += _examples_in(space, open_copy(space, document), form, cuts)[:1]
        found.append(shown)
    return [shown for shown in found if shown]


def _form_key(copy: Copy, token: int) -> int:
    return int(copy.table.forms[copy.table.type[token]])


def _gold_counts(space: Workspace, copy: Copy, form: int) -> tuple[votes.Votes, votes.Votes]:
    """Tokens in this copy, and other documents. Blind work gets none of the latter: colleagues made them."""
    here = votes.by_form(space.db, copy, np.array([form])).get(form, votes.Votes())
    if copy.header.blind:
        return here, votes.Votes()
    sql = "SELECT cuts, documents FROM corpus_votes WHERE project = ? AND form = ?"
    everywhere = {parse_cuts(cuts): count for cuts, count in space.db.rows(sql, space.project, form)}
    return here, votes.Votes(everywhere) - votes.Votes(here.keys())


def _other_documents(space: Workspace, copy: Copy, form: int, cuts: Cuts) -> list[int]:
    # One probe for each document: an index by form would have to be kept up by every decision.
    return space.db.column(
        "SELECT id FROM documents CROSS JOIN document_votes"
        " ON (document, annotator, form, cuts) = (id, 0, ?, ?)"
        " WHERE documents.project = ? AND state = 'live' AND id != ? LIMIT ?",
        *(form, cuts_text(cuts), space.project, copy.id, _MOST_EXAMPLES),
    )


def _examples_in(space: Workspace, copy: Copy, form: int, cuts: Cuts) -> list[Example]:
    found = []
    for token, verdict in sorted(gold.verdicts(space.db, copy, copy.table.occurrences([form])).items()):
        [(start, end)] = copy.spans(np.array([token]))
        word = copy.text[start:end]
        if verdict.cuts is not None and form_cuts(word, verdict.cuts) == cuts:
            before, after = copy.around(token, _CONTEXT_TOKENS)
            found.append(
                Example(copy.id, copy.header.title, start, before, pieces_of(word, verdict.cuts), after)
            )
        if len(found) == _MOST_EXAMPLES:
            break
    return found
