"""Hits in their context. The index finds them; their cuts and probabilities are scored as they are read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np

from duckseg.errors import TooLarge
from duckseg.formats.sheets.places import Place
from duckseg.messages import Message
from duckseg.text.document import Cuts, Span, pieces_of
from duckseg.util.arrays import Ints
from webapp.corpus.scoring.scored import Scored
from webapp.corpus.search.detached import starts_host
from webapp.corpus.search.hits import Hits
from webapp.corpus.search.query import analysis_of
from webapp.corpus.search.stream import slices
from webapp.corpus.text import references, versions
from webapp.corpus.text.copies import open_copy
from webapp.corpus.text.documents import Header

MOST_EXPORTED = 50_000
COLUMNS = (
    *("document", "category", "start", "end", "before", "token", "after"),
    *("pieces", "prefixes", "stem", "suffix", "status", "machine's probability", "place", "reference"),
)
_CONTEXT_TOKENS = 14
_SCORED_AT_ONCE = 2_000


@dataclass(frozen=True)
class Line:
    """One hit, with the text around it."""

    document: Header
    span: Span
    reference: str
    before: str
    word: str
    after: str
    status: str
    cuts: Cuts
    """The gold if there is any, else its file's cuts, else the machine's likeliest candidate."""
    candidates: list[tuple[Cuts, float]]
    precedes_host: bool
    """Whether the next token could take this one's letters as its prefixes."""


def lines(hits: Hits, places: Ints) -> list[Line]:
    """The hits at these places, in the order given."""
    ascending = np.sort(places)
    found: list[Line] = []
    for part in slices(len(places), _SCORED_AT_ONCE):
        scored = Scored(hits.space, list(hits.selections(ascending[part])))
        hosts = starts_host(hits.stream.dictionary, hits.stream.analyses[ascending[part] + 1])
        from_file = scored.from_file
        labels = chain.from_iterable(
            references.at(hits.space.db, copy.id, copy.table.tokens.starts[tokens].tolist())
            for copy, tokens in scored.selections
        )
        found += (
            _line(scored, place, label, precedes_host, from_file.get(place))
            for place, (label, precedes_host) in enumerate(zip(labels, hosts.tolist(), strict=True))
        )
    return [found[index] for index in np.searchsorted(ascending, places).tolist()]


def _line(scored: Scored, place: int, reference: str, precedes_host: bool, from_file: Cuts | None) -> Line:
    copy, candidates, verdict = scored.copy(place), scored.ranked([place]), scored.verdicts.get(place)
    before, after = copy.around(int(scored.token[place]), _CONTEXT_TOKENS)
    status, cuts = "machine" if copy.table.needs_choice[scored.token[place]] else "settled", candidates[0][0]
    if from_file is not None:
        status, cuts = "file", from_file
    return Line(
        document=copy.header,
        span=scored.span(place),
        reference=reference,
        before=before,
        word=scored.word(place),
        after=after,
        status=verdict.state if verdict else status,
        cuts=verdict.cuts if verdict and verdict.cuts is not None else cuts,
        candidates=candidates,
        precedes_host=precedes_host,
    )


def table(hits: Hits, order: str) -> Iterator[tuple[object, ...]]:
    """Every hit, under `COLUMNS`."""
    if (total := hits.counts()[hits.query.reading]) > MOST_EXPORTED:
        raise TooLarge(
            Message(
                "A download holds at most {most:,} hits, and this search has {total:,}. Narrow it by"
                " category or status, or export the project.",
                most=MOST_EXPORTED,
                total=total,
            )
        )

    @cache
    def version(document: int) -> str:
        return versions.key_of(hits.space.db, document, open_copy(hits.space, document).text)

    for line in lines(hits, hits.ordered(order, 0, MOST_EXPORTED)):
        prefixes, stem, suffix = analysis_of(hits.space.affixes, line.word, line.cuts, line.precedes_host)
        yield (
            *(line.document.title, line.document.category, *line.span),
            *(" ".join(text.split()) for text in (line.before, line.word, line.after)),
            *("|".join(pieces_of(line.word, line.cuts)), "|".join(prefixes), stem, suffix, line.status),
            ""
            if line.status == "gold" or len(line.candidates) == 1
            else round(dict(line.candidates).get(line.cuts, 0), 4),
            str(Place(version(line.document.id), line.span, line.status, line.cuts)),
            line.reference,
        )
