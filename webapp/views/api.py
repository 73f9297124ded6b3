"""The JSON API. The review screens save through it too."""

import re

import msgspec
import numpy as np
from flask import Response, request, url_for

from duckseg.errors import Conflict, Forbidden, UserError
from duckseg.formats.filetypes.jsonl import record
from duckseg.formats.writing import FORMATS, LeftOut
from duckseg.messages import Message
from webapp.corpus.learned import weight_history
from webapp.corpus.library import changes, exporting, sheets, uploads
from webapp.corpus.library.listing import DocumentList, Listing
from webapp.corpus.review import decisions, edits, filters, queue, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.storage import jobs, log
from webapp.corpus.team import progress
from webapp.corpus.text import documents
from webapp.corpus.text.copies import open_copy
from webapp.views import api_shapes as shapes
from webapp.views.access import can, needs, require
from webapp.views.api_shapes import Json
from webapp.views.context import db, download, json_body, number, project_blueprint, space
from webapp.views.model_download import model
from webapp.views.queue_items import item_json

blueprint = project_blueprint("api", "/api/projects")
blueprint.add_url_rule("/model.duck", view_func=model)
_MOVES_SHOWN = 4


def submit_upload() -> int:
    """Starts the import of a form's files."""
    files = [(file.filename, file.stream) for file in request.files.getlist("file") if file.filename]
    form = request.form
    gold, update = (form.get(name, "").lower() in ("1", "true", "on", "yes") for name in ("gold", "update"))
    about = {name: form.get(name, "") for name in ("category", "date", "variety")}
    return uploads.submit_files(space(), files, **about, gold=gold, update=update)


@blueprint.post("/documents")
@needs("owner")
def add_documents() -> tuple[Json, int]:
    if request.mimetype == "multipart/form-data":
        job = submit_upload()
    else:
        new = json_body(shapes.NewDocument)
        job = uploads.submit_text(
            space(), new.text, *(each or "" for each in (new.title, new.category, new.date, new.variety))
        )
    return {"job": url_for(".job", job=job)}, 202


@blueprint.get("/jobs/<int:job>")
def job(job: int) -> Json:
    found = jobs.get(space(), job)
    lists = {name: found.result.get(name, []) for name in ("documents", "replaced", "errors", "notes")}
    return {"state": found.state, "progress": round(found.progress, 3), **lists}


@blueprint.get("/documents")
def list_documents() -> Json:
    limit = number("limit", 100, 1, 1000)
    category = request.args.get("category") or None
    page = DocumentList(space(), category, after=number("after")).page("id", limit + 1)
    following = None
    if len(page) > limit:
        following = url_for(".list_documents", after=page[limit - 1].id, limit=limit, category=category)
    items = [
        {"id": each.id, "title": each.title, "category": each.category, "date": each.date}
        | {"variety": each.variety, "blind": bool(each.blind), **_progress(each)}
        for each in page[:limit]
    ]
    return {
        "items": items,
        "next": following,
        "totals": _progress(DocumentList(space(), category).totals()[1]),
    }


def _progress(listing: Listing) -> Json:
    counts = {name: getattr(listing, name) for name in ("tokens", "ambiguous", "open", "unresolved")}
    return counts | {
        "errors": round(listing.errors, 2),
        "errors_range": [round(each, 2) for each in listing.errors_range],
    }


@blueprint.get("/documents/<int:document>")
def get_document(document: int) -> Response:
    with db().snapshot():
        segmented = exporting.as_seen(space(), document)
        found = record(segmented) | {"variety": segmented.variety}
        found |= {"id": document, "name": found["id"], "revision": log.head(db())}
    # A long document is tens of megabytes, which the standard encoder takes seconds over.
    return Response(msgspec.json.encode(found), mimetype="application/json")


def queue_filter() -> filters.Filter:
    """The part of the queue that the query string asks for."""
    only = request.args.get("only", "")
    if only not in filters.ONLY:
        raise UserError(Message("`only` is `unknown`, `disagreements` or `unsure`."))
    mine = bool(number("mine", most=1))
    return filters.Filter(number("document") or None, request.args.get("category") or None, only, mine)


@blueprint.get("/queue")
def get_queue() -> Json:
    """The next items, or with `again` the one that an undo returns to, or with `tokens` one shown before."""
    revision = log.head(db())
    if again := _places("again"):
        items = queue.item_at(space(), *again[0])
    elif shown := _places("tokens"):
        items = queue.item_of(space(), shown[0][0], [offset for _, offset in shown])
    else:
        items = queue.next_items(space(), number("limit", 10, 1, 1000), queue_filter(), _places("skip"))
    return {"items": [item_json(item, revision) for item in items]}


def _places(name: str) -> list[tuple[int, int]]:
    """A query parameter of DOCUMENT:OFFSET pairs."""
    return [(int(a), int(b)) for a, b in re.findall(r"([0-9]{1,9}):([0-9]{1,9})", request.args.get(name, ""))]


@blueprint.post("/decisions")
def decide() -> tuple[Json, int]:
    body = json_body(shapes.Decision)
    choices = [Choice(body.document, span, body.pieces) for span in body.spans]
    choices += [Choice(each.document, each.span, each.pieces) for each in body.choices]
    several = len(set(body.spans)) + len(body.choices) > 1
    how = body.how if body.how in ("sweep", "bulk", "adjudicated") else "group" if several else "single"
    if how == "adjudicated":
        require("adjudicator")
    action = decisions.decide(space(), choices, how, body.request, can("adjudicator"))
    moves = weight_history.moves(space(), action)[:_MOVES_SHOWN]
    moved = [
        {**move._asdict(), "change": round(move.change, 6), "label": weight_history.affix_label(move.affix)}
        for move in moves
    ]
    return {"id": action, "moved": moved}, 201


@blueprint.post("/remarks")
def remark() -> tuple[Json, int]:
    body = json_body(shapes.Remark)
    action = decisions.remark(space(), body.kind, body.document, body.spans, body.text, body.request)
    return {"id": action}, 201


@blueprint.post("/edits")
def edit() -> tuple[Json, int]:
    body = json_body(shapes.Edit)
    action = edits.edit(
        space(),
        body.kind,
        body.document,
        body.spans,
        body.pieces,
        body.pattern,
        body.request,
        can("adjudicator"),
    )
    return {"id": action}, 201


@blueprint.delete("/decisions/<int:action>")
def undo_decision(action: int) -> Json:
    return _undone(undo.undo(space(), action))


@blueprint.post("/undo")
def undo_last() -> Json:
    body = json_body(shapes.UndoLast)
    sender = log.Request(body.key, tab=body.tab)
    if body.of:
        return _undone(undo.undo_by_key(space(), body.of, sender))
    return _undone(undo.undo_last(space(), body.document, sender))


def _undone(entries: list[log.Entry]) -> Json:
    first = next((entry for entry in entries if documents.live_among(space(), [entry.document])), None)
    if first is None:
        raise Conflict(Message("That key was used before, for something that cannot be shown as undone."))
    copy = open_copy(space(), first.document)
    start, end = (first.spans or [(0, 0)])[0]
    if first.kind == "break" or not first.spans:
        [(start, end)] = copy.spans(np.array([copy.token_near(start)]))
    tokens = len({(entry.document, span[0]) for entry in entries for span in entry.spans})
    text = copy.text[start:end][:80]
    return {
        "undone": first.action,
        "kind": first.kind,
        "document": copy.id,
        "at": start,
        "text": text,
        "spans": tokens,
    }


@blueprint.get("/weights")
def get_weights() -> Json:
    return weight_history.current(space())


@blueprint.get("/export")
def export() -> Response:
    format, gold_only = request.args.get("format", "conllu"), bool(number("gold_only", most=1))
    document, category = number("document") or None, request.args.get("category") or None
    listed = exporting.filtered(space(), category, request.args.get("q", ""))
    headers = [documents.find(space(), document)] if document else listed
    if not gold_only and progress.hides_suggestion(space(), document):
        raise Forbidden(
            Message("This export would show you suggestions that are hidden from you. Export gold only.")
        )
    left_out = LeftOut()
    machine_cuts = bool(number("machine_cuts", most=1))
    title = headers[0].title if headers and document else category or space().name
    if format == "changes":
        return download(changes.as_csv(space(), headers), f"{title}-changes.csv", "text/csv")
    if format == "xlsx":
        content = sheets.export(space(), gold_only, headers, left_out, machine_cuts)
        response = download(content, f"{title}{'-gold' * gold_only}.xlsx", sheets.MEDIA_TYPE)
        response.headers["X-Sentences-Left-Out"] = str(left_out.sentences)
        return response
    chunks = exporting.export(space(), format, gold_only, headers, left_out, machine_cuts)
    _, ending, media_type = FORMATS[format]
    name = f"{title}{'-gold' * gold_only}{ending}"
    if not gold_only:
        return download(chunks, name, media_type)
    response = download("".join(chunks).encode(), name, media_type)
    response.headers["X-Sentences-Left-Out"] = str(left_out.sentences)
    return response
