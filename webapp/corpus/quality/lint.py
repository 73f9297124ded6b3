"""Gold that deserves a second look. Findings are worked out when asked for, so they are never stale."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from duckseg.errors import Conflict, UserError
from duckseg.messages import Message
from duckseg.text.document import Span
from webapp.corpus.learned import gold
from webapp.corpus.quality import rulings
from webapp.corpus.review.actions import Change, commit
from webapp.corpus.storage import log
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.log import NO_REQUEST, Draft, Request
from webapp.corpus.storage.packing import cuts_text
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.copies import open_copy, open_to_change

KINDS = {
    "ruling": Message("Against a ruling"),
    "inconsistent": Message("Cut two ways"),
    "rejected": Message("Rejected by the model"),
}
"""In the order shown. A form in a document is found under the first that applies."""


class Key(NamedTuple):
    """Orders the findings, and stays the same while others come and go."""

    rank: int
    document: int
    form: int

    def __str__(self) -> str:
        return ":".join(map(str, self))

    @classmethod
    def parse(cls, text: str) -> "Key":
        try:
            return cls(*map(int, text.split(":")))
        except (TypeError, ValueError):
            raise UserError(Message("That is not the place of a finding.")) from None


@dataclass(frozen=True)
class Finding:
    """The suspect gold of one form in one document. Cuts are counted in the form's letters."""

    key: Key
    tokens: int
    expected: str | None = None
    """The cuts that every occurrence should have, if there are such."""
    proposals: dict[int, tuple[str, float]] = field(default_factory=dict)
    """Otherwise, by start offset, the model's cuts and their probability."""

    @property
    def kind(self) -> str:
        return list(KINDS)[self.key.rank]


class Lint:
    """The project's findings, for one request."""

    def __init__(self, space: Workspace) -> None:
        self.space = space
        self.rulings = {ruling.form: ruling for ruling in rulings.listed(space)}

    @cached_property
    def findings(self) -> list[Finding]:
        """All of them, in the order of their keys."""
        found: dict[tuple[int, int], Finding] = {}
        for finding in (*self.against_rulings(), *self._inconsistent(), *self._rejected()):
            if finding.tokens and (finding.kind == "ruling" or finding.key.form not in self.rulings):
                found.setdefault(finding.key[1:], finding)
        # An import writes a document's gold before it shows the document.
        live = {each.id for each in documents.live_among(self.space, {document for document, _ in found})}
        return sorted(
            (each for each in found.values() if each.key.document in live), key=lambda each: each.key
        )

    def among(self, kind: str, word: str) -> list[Finding]:
        """The findings of one kind and on one word. An empty value stands for any."""
        form = rulings.key_of(word)
        return [
            each for each in self.findings if kind in ("", each.kind) and (not word or each.key.form == form)
        ]

    def key_at(self, document: int, offset: int) -> Key | None:
        """The key of the finding on the form at this offset, if any. An undo returns there."""
        form = open_copy(self.space, document).form_near(offset)
        return next((each.key for each in self.findings if each.key[1:] == (document, form)), None)

    @cached_property
    def dismissed(self) -> dict[tuple[int, int], tuple[int, str]]:
        """By document and start offset, the form and cuts of each token whose dismissal holds.

        It lapses when the token is given other cuts, and when the ruling on its form gets other cuts.
        """
        rows = self.space.db.rows(
            """
            SELECT gold.document, gold.start, form, form_cuts, json_extract(value, '$[3]')
            FROM standing CROSS JOIN json_each(body, '$.spans')
            CROSS JOIN gold ON gold.document = standing.document AND gold.start = json_extract(value, '$[0]')
            WHERE standing.project = ? AND kind = 'dismiss'
            AND gold.end = json_extract(value, '$[1]') AND gold.cuts = json_extract(value, '$[2]')
            AND NOT EXISTS (
                SELECT 1 FROM labels WHERE (labels.document, labels.start) = (gold.document, gold.start)
                AND labels.entry > standing.id AND labels.cuts != gold.cuts)
            """,
            self.space.project,
        )
        return {
            (document, start): (form, cuts)
            for document, start, form, cuts, ruled in rows
            if form not in self.rulings or self.rulings[form].cuts == ruled
        }

    @cached_property
    def _dismissed_counts(self) -> Counter[tuple[int, int, str]]:
        return Counter((document, *said) for (document, _), said in self.dismissed.items())

    def _departing(self, rank: int, document: int, form: int, votes: dict[str, int], cuts: str) -> Finding:
        others = (
            n - self._dismissed_counts[document, form, each] for each, n in votes.items() if each != cuts
        )
        return Finding(Key(rank, document, form), sum(others), cuts)

    def _votes(self, having: str, *parameters: object) -> Iterator[tuple[int, int, dict[str, int]]]:
        """Each document and form that passes the clauses, with its gold tokens by cuts."""
        rows = self.space.db.rows(
            "SELECT document, form, (SELECT json_group_object(cuts, tokens) FROM document_votes"
            "  WHERE (document, annotator, form) = (found.document, 0, found.form))"
            " FROM (SELECT DISTINCT document, form FROM document_votes AS vote"
            f"  WHERE project = ? AND annotator = 0 AND {having}) AS found",
            *(self.space.project, *parameters),
        )
        return ((document, form, json.loads(votes)) for document, form, votes in rows)

    def kept_against_rulings(self) -> Counter[int]:
        """By form, the gold tokens that go against its ruling, though their finding is dismissed."""
        ruled = (said for said in self.dismissed.values() if said[0] in self.rulings)
        return Counter(form for form, cuts in ruled if cuts != self.rulings[form].cuts)

    def against_rulings(self) -> Iterator[Finding]:
        """A finding for each document with gold of a form whose ruling is broken anywhere."""
        broken = self.space.db.column(
            "SELECT form FROM rulings CROSS JOIN corpus_votes USING (project, form)"
            " WHERE project = ? AND corpus_votes.cuts != rulings.cuts",
            self.space.project,
        )
        if broken:
            among = "+form IN (SELECT value FROM json_each(?))"
            for document, form, votes in self._votes(among, to_json(broken)):
                yield self._departing(0, document, form, votes, self.rulings[form].cuts)

    @cached_property
    def _documents(self) -> dict[int, Counter[str]]:
        """For each form that the project cuts in several ways, how many documents have each."""
        rows = self.space.db.rows(
            "SELECT form, json_group_object(cuts, documents) FROM corpus_votes WHERE project = ?1 AND form IN"
            " (SELECT form FROM corpus_votes WHERE project = ?1 GROUP BY form HAVING count(*) > 1)"
            " GROUP BY form",
            self.space.project,
        )
        return {form: Counter(json.loads(votes)) for form, votes in rows}

    def _inconsistent(self) -> Iterator[Finding]:
        twice = (
            "+form IN (SELECT value FROM json_each(?)) AND EXISTS (SELECT 1 FROM document_votes"
            " WHERE (document, annotator, form) = (vote.document, 0, vote.form) AND cuts > vote.cuts)"
        )
        for document, form, votes in self._votes(twice, to_json(list(self._documents))):
            _, _, usual = max((n, self._documents[form][cuts], cuts) for cuts, n in votes.items())
            yield self._departing(1, document, form, votes, usual)

    def _rejected(self) -> Iterator[Finding]:
        groups: dict[Key, dict[int, tuple[str, float]]] = defaultdict(dict)
        for document, start, form, proposed, probability, alike in self.space.db.rows(
            "SELECT document, start, gold.form, proposed, probability, documents"
            " FROM rejections CROSS JOIN gold USING (document, start, cuts) CROSS JOIN corpus_votes AS vote"
            " ON (vote.project, vote.form, vote.cuts) = (gold.project, gold.form, form_cuts)"
            " WHERE gold.project = ?",
            self.space.project,
        ):
            # What two other documents do too, and more often than the model's way, is a convention.
            is_convention = alike - 1 > max(1, self._documents.get(form, Counter())[proposed])
            if not is_convention and (document, start) not in self.dismissed:
                groups[Key(2, document, form)][start] = proposed, probability
        return (Finding(key, len(proposals), None, proposals) for key, proposals in groups.items())


def dismiss(space: Workspace, document: int, spans: Sequence[Span], request: Request = NO_REQUEST) -> int:
    """Says that this gold is right as it stands. Returns the action's id."""
    if repeated := log.action_with_key(space, request.key):
        return repeated
    if not spans:
        raise UserError(Message("A dismissal needs at least one token."))
    copy = open_to_change(space, document)
    tokens = copy.tokens_at(sorted(set(spans)))
    verdicts, said = gold.verdicts(space.db, copy, tokens), []
    for token, span, word in zip(tokens.tolist(), copy.spans(tokens), copy.words(tokens), strict=True):
        cuts = verdicts[token].cuts if token in verdicts else None
        if cuts is None or copy.header.blind:
            raise Conflict(
                Message("\u2068{word}\u2069 is not gold, so there is nothing to dismiss.", word=word)
            )
        ruling = rulings.for_word(space, word)
        said.append([*span, cuts_text(cuts), ruling.cuts if ruling else None])
    return commit(space, [Change(copy, [Draft(document, "dismiss", {"spans": said})], tokens)], request)
