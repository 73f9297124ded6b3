"""Confirming segmentations, and marking tokens."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duckseg.errors import Conflict, TooLarge, UserError
from duckseg.messages import Message
from duckseg.text.document import Break, Cuts, Span, cuts_of, pieces_of
from duckseg.text.forms import form_cuts, form_of, letter_offsets, surface_cuts
from duckseg.util.arrays import Ints
from webapp.corpus.learned import weights
from webapp.corpus.learned.labels import any_by_another, labels_on
from webapp.corpus.review import asked
from webapp.corpus.review.actions import Change, commit
from webapp.corpus.scoring.scored import Scored, score, score_all
from webapp.corpus.storage import log
from webapp.corpus.storage.log import NO_REQUEST, Draft, Request, Said
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import opinions
from webapp.corpus.text.copies import Copy, open_to_change
from webapp.corpus.text.documents import SHARED

MOST_TOKENS = 20_000
MOST_NOTE = 2_000
REMARK_KINDS = ("unsure", "typo", "note")


class Choice(NamedTuple):
    """The pieces that someone chose for one token."""

    document: int
    span: Span
    pieces: Sequence[str]


def decide(
    space: Workspace,
    choices: Sequence[Choice],
    how: str = "single",
    request: Request = NO_REQUEST,
    may_overrule: bool = False,
) -> int:
    """Makes the choices gold and moves the weights by one bounded step. Returns the action's id.

    With `may_overrule`, a single choice on a token that waits for an adjudicator is an adjudication.
    """
    if repeated := log.action_with_key(space, request.key):
        return repeated
    _check_size(choices)
    by_document: dict[int, dict[Span, Sequence[str]]] = defaultdict(dict)
    for document, span, pieces in choices:
        by_document[document][span] = pieces
    selections = []
    for document, chosen in by_document.items():
        copy = open_to_change(space, document)
        by_document[document] = chosen = by_glued_part(copy, chosen)
        selections.append((copy, _included(copy, list(chosen))))
    changes = []
    for scored in score_all(space, selections):
        cuts = {
            place: cuts_for(scored.word(place), by_document[scored.copy(place).id][scored.span(place)])
            for place in range(len(scored))
        }
        if may_overrule and how == "single" and _awaits_adjudicator(space, scored):
            how = "adjudicated"
        changes += _changes(space, scored, cuts, how)
    return commit(space, changes, request)


def by_glued_part(copy: Copy, chosen: dict[Span, Sequence[str]]) -> dict[Span, Sequence[str]]:
    """A choice for a file's own token, such as ב-11, is a choice for each part that we split it into."""
    if not copy.table.has_glued_parts:
        return chosen
    breaks, found = copy.table.tokens.breaks, {}
    for span, pieces in chosen.items():
        parts = (
            copy.tokens_under([span]) if 0 <= span[0] < span[1] <= len(copy.text) else np.zeros(0, np.int64)
        )
        spans = copy.spans(parts)
        if len(parts) < 2 or (breaks[parts[1:]] != Break.GLUED).any() or (spans[0][0], spans[-1][1]) != span:
            found[span] = pieces
            continue
        cuts = [span[0] + cut for cut in cuts_for(copy.text[slice(*span)], pieces)]
        if not {start for start, _ in spans[1:]} <= set(cuts):
            least = "|".join(copy.words(parts))
            raise UserError(
                Message(
                    "This token is cut at least as \u2068{least}\u2069. Join its parts first.", least=least
                )
            )
        for start, end in spans:
            found[start, end] = pieces_of(
                copy.text[start:end], tuple(cut - start for cut in cuts if start < cut < end)
            )
    return found


def _awaits_adjudicator(space: Workspace, scored: Scored) -> bool:
    """Whoever answers their own unsure mark adjudicates nothing."""
    for place, verdict in scored.verdicts.items():
        copy = scored.copy(place)
        if verdict.state != "gold" and not copy.header.blind:
            [labels] = labels_on(space.db, copy.id, [scored.span(place)])
            if verdict.state == "disputed" or any_by_another(space, opinions.on_cuts(labels)):
                return True
    return False


def _refuse_disputed_edits(space: Workspace, copy: Copy, tokens: Ints) -> None:
    """An adjudication answers every question about a token, and a choice of cuts shows only one."""
    spans = copy.spans(tokens)
    for (start, end), labels in zip(spans, labels_on(space.db, copy.id, spans, copy.author), strict=True):
        if opinions.disputed_edits(start, labels):
            raise Conflict(
                Message(
                    "More than the cuts of \u2068{text}\u2069 is in dispute, so this was not saved."
                    " Resolve it in"
                    " Quality → Adjudication.",
                    text=copy.text[start:end],
                )
            )


def _changes(space: Workspace, scored: Scored, cuts: dict[int, Cuts], how: str) -> list[Change]:
    # Saying again what is already gold teaches nothing new.
    known = {place: verdict.cuts for place, verdict in scored.verdicts.items()}
    news = scored.choices_for({place: each for place, each in cuts.items() if known.get(place) != each})
    listed = scored.batch.sizes - scored.batch.vocabulary.unlisted_counts[scored.batch.form]
    news[(listed == 1) | (news >= listed)] = -1
    # Steps that all start from the same frozen weights would overshoot together. A refit learns from them.
    is_blind = scored.copy(0).annotator != SHARED
    delta = {} if is_blind else weights.as_delta(scored.duck.step(scored.scorer.weights, news), space.affixes)
    changes = []
    for index, (copy, tokens) in enumerate(scored.selections):
        places = range(*scored.first[index : index + 2])
        shown = None if any(place in known for place in places) else asked.recall(scored, places)
        suggestions = shown or list(map(scored.suggestion, places))
        said = [
            Said(*scored.span(place), cuts[place], guess=each.cuts, sureness=round(1 - each.doubt, 6))
            for place, each in zip(places, suggestions, strict=True)
        ]
        body: dict[str, object] = {"tokens": said}
        if shown:
            body["asked"] = True
        if how == "adjudicated":
            _refuse_disputed_edits(space, copy, tokens)
            body["opens"] = copy.sentence_starts(tokens)
        draft = Draft(copy.id, "choice", body, how, delta=delta if index == 0 else {})
        changes.append(Change(copy, [draft], tokens, np.array([each.risk for each in suggestions])))
    return changes


def cuts_for(word: str, pieces: Sequence[str]) -> Cuts:
    """Where the pieces cut the word. They may be spelled with other vowel points than it has."""
    whole, cuts = "".join(pieces), cuts_of(pieces)
    if not all(pieces) or not whole or form_of(whole) != form_of(word):
        raise UserError(
            Message(
                "The pieces \u2068{names}\u2069 do not join back to the token \u2068{word}\u2069.",
                names="|".join(pieces),
                word=word,
            )
        )
    if not set(cuts) <= set(letter_offsets(whole)[1:]):
        raise UserError(
            Message("A cut in \u2068{word}\u2069 parts a letter from its vowel point.", word=word)
        )
    return cuts if whole == word else surface_cuts(word, form_cuts(whole, cuts))


def remark(
    space: Workspace,
    kind: str,
    document: int,
    spans: Sequence[Span],
    text: str = "",
    request: Request = NO_REQUEST,
) -> int:
    """Marks tokens as unsure or as a typo whose correct form is `text`, or leaves a note on them."""
    _check_size(spans)
    if len(text) > MOST_NOTE:
        raise TooLarge(Message("A note has at most {most:,} characters.", most=MOST_NOTE))
    copy = open_to_change(space, document)
    tokens = _included(copy, sorted(set(spans)))
    draft = Draft(document, kind, {"spans": copy.spans(tokens), "text": " ".join(text.split())})
    if kind == "unsure":
        return commit(space, [Change(copy, [draft], tokens, score(space, copy, tokens).export_risk)], request)
    return commit(space, [Change(copy, [draft], np.zeros(0, np.int64))], request)


def remarks(space: Workspace, copy: Copy) -> dict[Span, list[log.Entry]]:
    """The visible remarks by span, oldest first. A typo's mark replaces the last; an empty one clears it."""
    found: dict[Span, list[log.Entry]] = defaultdict(list)
    for entry in log.standing(space.db, copy.id, REMARK_KINDS, copy.author):
        for span in entry.spans:
            if entry.kind == "typo":
                found[span] = [old for old in found[span] if old.kind != "typo"]
            if entry.body["text"]:
                found[span].append(entry)
    return dict(found)


def _check_size(tokens: Sequence[object]) -> None:
    if not tokens:
        raise UserError(Message("A decision needs at least one token."))
    if len(tokens) > MOST_TOKENS:
        raise TooLarge(Message("One decision covers at most {most:,} tokens.", most=MOST_TOKENS))


def _included(copy: Copy, spans: Sequence[Span]) -> Ints:
    tokens = np.sort(copy.tokens_at(spans))
    if excluded := copy.words(tokens[copy.table.excluded[tokens]]):
        raise UserError(
            Message(
                "\u2068{excluded}\u2069 is excluded from the corpus. Include it first.", excluded=excluded[0]
            )
        )
    return tokens
