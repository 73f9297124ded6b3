"""Search as JSON and as CSV. The Search screen shows the same answers."""

from collections.abc import Collection
from functools import cache

from flask import Response, request, url_for

from duckseg.errors import UserError
from duckseg.formats.spreadsheet import csv_bytes
from duckseg.messages import Message
from duckseg.text.document import Cuts, pieces_of
from webapp.corpus.search import concordance
from webapp.corpus.search.entries import KINDS
from webapp.corpus.search.frequencies import frequencies
from webapp.corpus.search.hits import ORDERS, Hits
from webapp.corpus.search.query import READINGS, STATUSES, Query
from webapp.corpus.storage import log
from webapp.views.api_shapes import Json
from webapp.views.context import download, number, project_blueprint, space

blueprint = project_blueprint("search_api", "/api/projects")
HITS_SHOWN = 25
ENTRIES_SHOWN = 100


def choice(name: str, allowed: Collection[str]) -> str:
    """A query parameter that is one of the allowed values, by default the first."""
    value = request.args.get(name) or next(iter(allowed))
    if value not in allowed:
        raise UserError(
            Message(
                "`{name}` is one of {names}.",
                name=name,
                names=", ".join(f"`{each}`" for each in allowed if each),
            )
        )
    return value


def asked() -> Query:
    """The search that the query string describes."""
    form, stem, prefix, suffix = (
        request.args.get(name, "").strip() for name in ("form", "stem", "prefix", "suffix")
    )
    return Query(
        *(form, stem, prefix, suffix),
        status=choice("status", STATUSES),
        category=request.args.get("category", ""),
        reading=choice("reading", READINGS),
        points=bool(number("points", most=1)),
        exact=bool(number("exact", most=1)),
        entry=tuple(request.args.getlist("entry")),
    )


def url_with(endpoint: str, **changes: object) -> str:
    """The present search at another endpoint, or with other parameters. None drops one."""
    names = (*Query.__annotations__, "order", "of", "limit")
    kept: Json = {name: list(filter(None, request.args.getlist(name))) for name in names} | changes
    return url_for(endpoint, **kept)


def _paged(endpoint: str, hits: Hits, items: list[Json], total: int) -> Json:
    following = number("offset") + len(items)
    return {
        "total": total,
        "items": items,
        "next": url_with(endpoint, offset=following) if following < total else None,
        "left_out": {"blind": hits.stream.blind, "waiting": hits.stream.waiting},
    }


@blueprint.get("/search")
def search() -> Json:
    query, order = asked(), choice("order", ORDERS)
    offset, limit = number("offset"), number("limit", HITS_SHOWN, 1, 1000)
    with space().db.snapshot():
        hits, revision = Hits(space(), query), log.head(space().db)
        lines = concordance.lines(hits, hits.ordered(order, offset, limit))

    @cache
    def reading(word: str, cuts: Cuts, precedes_host: bool) -> Json:
        return {
            "pieces": pieces_of(word, cuts),
            "fits": query.fits(space().affixes, word, cuts, precedes_host),
        }

    items = [
        {
            "document": line.document.id,
            "title": line.document.title,
            "span": line.span,
            "reference": line.reference,
            "before": line.before,
            "after": line.after,
            "status": line.status,
            **reading(line.word, line.cuts, line.precedes_host),
            "candidates": [
                {**reading(line.word, cuts, line.precedes_host), "p": round(p, 6)}
                for cuts, p in line.candidates
            ],
        }
        for line in lines
    ]
    counts = hits.counts()
    page = _paged("search_api.search", hits, items, counts[query.reading])
    return {**page, "readings": counts, "revision": revision}


@blueprint.get("/search.csv")
def search_csv() -> Response:
    query = asked()
    with space().db.snapshot():
        table = csv_bytes(
            concordance.COLUMNS, concordance.table(Hits(space(), query), choice("order", ORDERS))
        )
    return download(table, f"{space().name}-concordance.csv", "text/csv")


@blueprint.get("/frequencies")
def frequency_list() -> Json:
    query, kind = asked(), choice("of", KINDS)
    with space().db.snapshot():
        hits = Hits(space(), query)
        found = frequencies(hits, kind, number("offset"), number("limit", ENTRIES_SHOWN, 1, 1000))
    items = [entry._asdict() for entry in found.entries]
    return {**_paged("search_api.frequency_list", hits, items, found.total), "words": found.words}


@blueprint.get("/frequencies.csv")
def frequency_csv() -> Response:
    query, kind = asked(), choice("of", KINDS)
    with space().db.snapshot():
        found = frequencies(Hits(space(), query), kind)
    rows = ((*entry, round(1e6 * entry.tokens / found.words, 2)) for entry in found.entries)
    table = csv_bytes((KINDS[kind].lower(), "tokens", "gold tokens", "per million words"), rows)
    return download(table, f"{space().name}-{kind}.csv", "text/csv")
