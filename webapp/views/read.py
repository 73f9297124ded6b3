"""Read and Sweep: two ways through the same passage."""

import numpy as np
from flask import redirect, render_template, url_for
from werkzeug.wrappers import Response

from webapp.corpus.library.listing import DocumentList, last_worked_on
from webapp.corpus.quality import rulings
from webapp.corpus.review import passages, precedents
from webapp.corpus.scoring import explaining
from webapp.corpus.storage import log
from webapp.corpus.storage.settings import SPEAKER_LABELS
from webapp.corpus.team import progress
from webapp.corpus.text import references, versions
from webapp.corpus.text.copies import Copy, open_copy
from webapp.views.context import db, is_fragment, number, project_blueprint, space

blueprint = project_blueprint("read")


@blueprint.get("/read")
def resume() -> Response | str:
    """Opens Read where this person last worked."""
    document, offset = last_worked_on(space())
    return redirect(url_for(".read", document=document, at=offset or None)) if document else no_text("Read")


@blueprint.get("/sweep")
def resume_sweep() -> Response | str:
    document, _ = last_worked_on(space())
    return redirect(url_for(".sweep", document=document)) if document else no_text("Sweep")


def no_text(screen: str) -> str:
    """The page that a screen shows while the project has no documents."""
    return render_template("read/empty.html", current=screen)


@blueprint.get("/documents/<int:document>")
def read(document: int) -> Response | str:
    if (latest := versions.current(db(), document)) != document and not is_fragment():
        return redirect(url_for(".read", document=latest, at=number("at") or None))
    return _passage("read", open_copy(space(), document), number("at"))


@blueprint.get("/documents/<int:document>/sweep")
def sweep(document: int) -> Response | str:
    if (latest := versions.current(db(), document)) != document and not is_fragment():
        return redirect(url_for(".sweep", document=latest))
    copy = open_copy(space(), document)
    offset = number("at", -1)
    return _passage("sweep", copy, passages.first_unswept(space(), copy) if offset < 0 else offset)


def _passage(screen: str, copy: Copy, offset: int) -> str:
    if part := number("part"):
        offset = passages.offset_of_part(copy, part)
    with db().snapshot():
        passage = passages.passage_at(space(), copy, offset)
        starts = [token.start for each in passage.paragraphs for sentence in each for token in sentence]
        return render_template(
            "read/_passage.html" if is_fragment() else f"read/{screen}.html",
            screen=screen,
            document=copy.header,
            closed=copy.header.blind and copy.author != space().person,
            at=offset,
            revision=log.head(db()),
            passage=passage,
            references=references.changes(db(), copy.id, starts),
            listing=DocumentList(space(), document=copy.id).page("oldest", 1)[0],
            gold=passages.gold_tokens(space(), copy),
            speed=passages.tokens_per_hour(space()) if screen == "sweep" else None,
            is_to_do=progress.is_to_do(space(), copy.id),
            speaker_labels=SPEAKER_LABELS,
        )


@blueprint.get("/documents/<int:document>/evidence")
def evidence(document: int) -> str:
    """The panel for the token at `at`: meanings, evidence, its ruling and its file's cuts."""
    copy = open_copy(space(), document)
    token = copy.token_near(number("at"))
    supports = explaining.explain(space(), copy, token)
    return render_template(
        "read/_evidence.html",
        supports=supports,
        described=precedents.describe(space(), copy, token, [each.pieces for each in supports]),
        ruling=rulings.for_token(space(), copy, token),
        from_files=passages.file_readings(space(), copy, token),
        document=copy.header,
        at=number("at"),
    )


@blueprint.get("/documents/<int:document>/examples")
def examples(document: int) -> str:
    """A dialog of the project's gold for the form of the token at `at`."""
    with db().snapshot():
        copy = open_copy(space(), document)
        token = copy.token_near(number("at"))
        return render_template(
            "read/_examples.html",
            word=copy.words(np.array([token]))[0],
            examples=precedents.examples(space(), copy, token),
            document=copy.header,
        )
