"""Review: the queue, one group at a time. Its items come from the API."""

from flask import render_template

from webapp.corpus.library import learnt_affixes
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.review import filters
from webapp.corpus.scoring import learning_report
from webapp.corpus.text import documents
from webapp.views.api import queue_filter
from webapp.views.context import db, is_fragment, project_blueprint, space
from webapp.views.read import no_text

blueprint = project_blueprint("review")


@blueprint.get("/review")
def index() -> str:
    with db().snapshot():
        return _page()


def _page() -> str:
    where = queue_filter()
    _, totals = DocumentList(space(), where.category, document=where.document, mine=where.mine).totals()
    if not totals.tokens and where == filters.EVERYTHING and not is_fragment():
        return no_text("Review")
    affixes = learnt_affixes.listed(space(), learning_report.load(space()))
    return render_template(
        "review/_outlook.html" if is_fragment() else "review/index.html",
        where=where,
        document=where.document and documents.find(space(), where.document),
        categories=documents.categories(space()),
        kinds=filters.ONLY,
        totals=totals,
        affixes=sorted(each.name for each in affixes if not each.ignored),
    )
