"""A document's versions: what each left behind, its text, and going back to it."""

from flask import Response, render_template, url_for
from werkzeug.wrappers import Response as BaseResponse

from webapp.corpus.library import corrections, updating
from webapp.corpus.storage import jobs
from webapp.corpus.text import documents, versions
from webapp.views.access import needs
from webapp.views.context import db, download, go_to, number, project_blueprint, space

blueprint = project_blueprint("versions")
_PAGE = 10


@blueprint.app_template_global()
def count_versions(document: int) -> int:
    return versions.count(db(), document)


@blueprint.get("/documents/<int:document>/versions")
def index(document: int) -> str:
    header, page = documents.find(space(), versions.current(db(), document)), number("page", 1, 1, 10**6)
    earlier = versions.earlier(db(), header, _PAGE + 1, (page - 1) * _PAGE)
    return render_template(
        "versions/index.html",
        document=header,
        versions=earlier[:_PAGE],
        page=page,
        has_more=len(earlier) > _PAGE,
        kinds=updating.KINDS,
        job=jobs.get(space(), job) if (job := number("job")) else None,
    )


@blueprint.get("/documents/<int:document>/versions/<int:version>")
def text(document: int, version: int) -> Response:
    header = documents.find(space(), document)
    source = versions.source_of(space(), header, version)
    return download(source.text.encode(), f"{header.title}.txt", "text/plain")


@blueprint.post("/documents/<int:document>/versions/<int:version>")
@needs("owner")
def go_back(document: int, version: int) -> BaseResponse:
    return go_to(url_for(".index", document=document, job=corrections.go_back(space(), document, version)))
