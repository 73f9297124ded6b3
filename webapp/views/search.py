"""Search: the concordance, and frequency lists of its hits."""

from flask import Flask, render_template

from duckseg.messages import Message
from webapp.corpus.search import dictionary
from webapp.corpus.search.concordance import MOST_EXPORTED
from webapp.corpus.search.entries import KINDS, parse_entry
from webapp.corpus.search.hits import ORDERS
from webapp.corpus.search.query import READINGS, STATUSES, Query
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.views import search_api
from webapp.views.context import number, project_blueprint, space
from webapp.views.search_api import ENTRIES_SHOWN, HITS_SHOWN, asked, choice, url_with

blueprint = project_blueprint("search")
_FIELDS = {"forms": "form", "stems": "stem"}


def warm_up(app: Flask, served: Workspace) -> None:
    """Loads the templates and the dictionary, which would double the time of the first search."""
    for name in ("search/_frame.html", "search/index.html", "search/frequencies.html", "_panel.html"):
        app.jinja_env.get_template(name)
    dictionary.load(served)


@blueprint.get("/search")
def index() -> str:
    query = asked()
    is_empty = query == Query(reading=query.reading, exact=query.exact)
    return _screen(
        "search/index.html",
        found=None if is_empty else search_api.search(),
        limit=number("limit", HITS_SHOWN),
        orders=ORDERS,
        order=choice("order", ORDERS),
        most_exported=MOST_EXPORTED,
    )


@blueprint.get("/search/frequencies")
def frequencies() -> str:
    return _screen(
        "search/frequencies.html",
        found=search_api.frequency_list(),
        limit=number("limit", ENTRIES_SHOWN),
        kind=choice("of", KINDS),
        url_of_entry=_url_of_entry,
    )


def _url_of_entry(kind: str, text: str) -> str:
    """The concordance of just the tokens that a line of the list counts."""
    query = asked()
    # A field of its own also offers the other readings, but it would replace or reinterpret one in use.
    if kind in _FIELDS and query == Query(status=query.status, category=query.category):
        return url_with(".index", of=None, limit=None, exact=1, **{_FIELDS[kind]: text})
    return url_with(".index", of=None, limit=None, entry=[*query.entry, f"{kind}:{text}"])


def _screen(template: str, **values: object) -> str:
    return render_template(
        template,
        query=asked(),
        offset=number("offset"),
        categories={"": Message("All categories")} | {name: name for name in documents.categories(space())},
        kinds=KINDS,
        entries={entry: parse_entry(entry) for entry in asked().entry},
        statuses=STATUSES,
        readings=READINGS,
        url_with=url_with,
        **values,
    )
