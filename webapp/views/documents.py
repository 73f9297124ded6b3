"""Documents: adding, listing, describing and deleting them."""

from math import ceil

from flask import make_response, render_template, request, url_for
from werkzeug.wrappers import Response

from duckseg.formats.limits import MAX_UPLOAD_BYTES, megabytes
from webapp.corpus.library import filing, uploads
from webapp.corpus.library.listing import ORDERS, DocumentList
from webapp.corpus.review.rereading import status
from webapp.corpus.storage import jobs
from webapp.corpus.text import documents
from webapp.views.access import needs
from webapp.views.api import submit_upload
from webapp.views.context import db, go_to, is_fragment, number, project_blueprint, running, space, typed

blueprint = project_blueprint("documents")
_PAGE = 50


@blueprint.get("/")
def index() -> str:
    with db().snapshot():
        return _page()


def _page() -> str:
    order = request.args.get("order", "")
    order = order if order in ORDERS else "newest"
    category, text = request.args.get("category") or None, request.args.get("q", "")
    listing = DocumentList(space(), category, text)
    count, totals = listing.totals()
    pages = max(1, ceil(count / _PAGE))
    page = min(number("page", 1, least=1), pages)
    return render_template(
        "documents/_list.html" if is_fragment() else "documents/index.html",
        listings=listing.page(order, _PAGE, (page - 1) * _PAGE),
        count=count,
        totals=totals,
        page=page,
        pages=pages,
        query={"category": category, "q": text or None, "order": order},
        categories=documents.categories(space()),
        binned=len(filing.binned(space())),
        rereading=status.shown(space()),
        jobs=running("import"),
        reports=[] if is_fragment() else jobs.unread_reports(space(), "import"),
        project_variety=space().settings.variety,
        most_bytes=MAX_UPLOAD_BYTES,
        limit=megabytes(MAX_UPLOAD_BYTES),
    )


@blueprint.post("/documents")
@needs("owner")
def upload() -> Response:
    return job(submit_upload())


@blueprint.post("/documents/paste")
@needs("owner")
def paste() -> Response:
    fields = {name: request.form.get(name, "") for name in ("title", "category", "date", "variety")}
    return job(uploads.submit_text(space(), typed("text"), **fields))


@blueprint.post("/documents/sample")
@needs("owner")
def sample() -> Response:
    return job(uploads.submit_sample(space()))


@blueprint.get("/jobs/<int:job>")
@needs("owner")
def job(job: int) -> Response:
    """An import's progress or report, which the page polls."""
    found = jobs.get(space(), job)
    response = make_response(render_template("documents/_job.html", job=found))
    if found.finished:
        response.headers["HX-Trigger"] = "job-finished"
    return response


@blueprint.delete("/jobs/<int:job>")
@needs("owner")
def dismiss(job: int) -> str:
    jobs.dismiss(space(), job)
    return ""


@blueprint.get("/documents/<int:document>/details")
@needs("owner")
def details(document: int) -> str:
    with db().snapshot():
        header = documents.find(space(), document)
        [listing] = DocumentList(space(), document=document).page("oldest", 1)
        own = documents.own_variety(db(), document)
    return render_template(
        "documents/_details.html",
        document=header,
        own_variety=own,
        project_variety=space().settings.variety,
        detected=listing.detected,
    )


@blueprint.post("/documents/<int:document>/details")
@needs("owner")
def describe(document: int) -> Response:
    with db().write():
        filing.describe(
            space(), document, *(request.form.get(name, "") for name in ("title", "category", "date"))
        )
        if "variety" in request.form:
            filing.set_variety(space(), document, request.form["variety"])
    return _list_changed()


@blueprint.delete("/documents/<int:document>")
@needs("owner")
def delete(document: int) -> Response:
    filing.delete(space(), document)
    return _list_changed()


def _list_changed() -> Response:
    return Response("", headers={"HX-Trigger": "list-changed"})


@blueprint.get("/bin")
@needs("owner")
def bin_() -> str:
    return render_template("documents/bin.html", documents=filing.binned(space()), running=running("erase"))


@blueprint.post("/bin/<int:document>/restore")
@needs("owner")
def restore(document: int) -> Response:
    filing.restore(space(), document)
    return go_to(url_for(".bin_" if filing.binned(space()) else ".index"))


@blueprint.delete("/bin")
@needs("owner")
def empty_bin() -> Response:
    filing.empty_bin(space())
    return go_to(url_for(".bin_"))
