"""Effect: one segmentation per document, its counts, the ablation by level, and the playground."""

from math import ceil

import numpy as np
from flask import render_template, request
from werkzeug.wrappers import Response

from duckseg.context.levels import checked_levels
from duckseg.errors import NotFound
from duckseg.evaluation.effect import playground, report
from duckseg.evaluation.effect.accuracy import COMPARISONS, KINDS_OF_TOKEN, Accuracy
from duckseg.evaluation.effect.ladder import Ladder
from duckseg.evaluation.effect.recurrence import PAPER, SHUFFLES
from duckseg.evaluation.effect.report import CREDIT, KINDS_OF_LABEL, OLDER, OLDER_CREDIT, Counts, Figures
from duckseg.formats import effect_tables
from duckseg.messages import Message
from duckseg.text.forms import form_of
from webapp.corpus import effect
from webapp.corpus.library.listing import last_worked_on
from webapp.corpus.text.copies import Copy, open_copy
from webapp.views import effect_charts as charts
from webapp.views.context import download, is_fragment, number, project_blueprint, space, typed

blueprint = project_blueprint("effect")
_EXCEPTIONS_A_PAGE = 20
_PLAYGROUND_LEVELS = ("sentence", "document", "corpus", "language")
_SENTENCE_REACH = 25


def _wants_shipped() -> bool:
    return request.args.get("source") == "iahlt"


def _older() -> Figures | None:
    """The older Hebrew that a download asks for."""
    return report.shipped().older.get(request.args.get("source", ""))


@blueprint.context_processor
def _older_figures() -> dict[str, object]:
    return {"older": report.shipped().older, "older_titles": OLDER, "older_credit": OLDER_CREDIT}


def _counts() -> tuple[Counts, bool]:
    return (report.shipped().counts, True) if _wants_shipped() else effect.counts_or_shipped(space())


def _accuracy() -> tuple[Accuracy, bool]:
    return (report.shipped().accuracy, True) if _wants_shipped() else effect.accuracy_or_shipped(space())


def _source(is_shipped: bool) -> str:
    return CREDIT if is_shipped else Message("Counted on the gold of the project {name}.", name=space().name)


def _svg(chart: str, name: str) -> Response:
    return download(chart.encode(), f"{name}.svg", "image/svg+xml")


@blueprint.get("/effect")
def index() -> str:
    counts, is_shipped = _counts()
    splits = [(kind, split) for kind, found in counts.exceptions.items() for split in found]
    pages = max(1, ceil(len(splits) / _EXCEPTIONS_A_PAGE))
    page = min(number("page", 1, least=1), pages)
    return render_template(
        "effect/index.html",
        counts=counts,
        own=effect.recurrence_counts(space()),
        is_shipped=is_shipped,
        credit=CREDIT,
        paper=PAPER,
        shuffles=SHUFFLES,
        kinds_of_label=KINDS_OF_LABEL,
        chart=charts.recurrence_chart,
        splits=splits[(page - 1) * _EXCEPTIONS_A_PAGE :][:_EXCEPTIONS_A_PAGE],
        page=page,
        pages=pages,
    )


@blueprint.get("/effect/recurrence-<kind>.svg")
def recurrence_svg(kind: str) -> Response:
    counts, is_shipped = _counts()
    if kind not in counts.recurrence:
        raise NotFound(Message("No type recurs among labels of that kind."))
    caption = Message(
        "{labels}, with 95% intervals. {source}", labels=KINDS_OF_LABEL[kind], source=_source(is_shipped)
    )
    return _svg(charts.recurrence_chart(counts.recurrence[kind], caption), f"recurrence-{kind}")


@blueprint.get("/effect/recurrence.csv")
def recurrence_csv() -> Response:
    if older := _older():
        table = effect_tables.recurrence_csv(older.counts, OLDER_CREDIT)
    else:
        counts, is_shipped = _counts()
        table = effect_tables.recurrence_csv(counts, _source(is_shipped))
    return download(table, "recurrence.csv", "text/csv")


@blueprint.get("/effect/exceptions.csv")
def exceptions_csv() -> Response:
    table = effect_tables.exceptions_csv(effect.recurrence_counts(space()))
    return download(table, "exceptions.csv", "text/csv")


@blueprint.get("/effect/accuracy")
def accuracy() -> str:
    """Accuracy by level. Scoring can take seconds, so the page comes first and then asks for its figures."""
    if not (is_fragment() or _wants_shipped()):
        return render_template("effect/accuracy.html", name=space().name)
    found, is_shipped = _accuracy()
    return render_template(
        "effect/_accuracy.html" if is_fragment() else "effect/accuracy.html",
        accuracy=found,
        is_shipped=is_shipped,
        credit=CREDIT,
        most=effect.MOST_SCORED,
        kinds_of_token=KINDS_OF_TOKEN,
        comparisons=COMPARISONS,
        chart=charts.accuracy_chart,
        level_label=charts.level_label,
    )


@blueprint.get("/effect/accuracy-<kind>.svg")
def accuracy_svg(kind: str) -> Response:
    found, is_shipped = _accuracy()
    if kind not in found.tokens:
        raise NotFound(Message("No token of that kind is labelled."))
    caption = Message(
        "Method duck on {documents:,} documents, with 95% intervals. {source}",
        documents=found.documents,
        source=_source(is_shipped),
    )
    return _svg(charts.accuracy_chart(found.tokens[kind], kind, caption), f"accuracy-{kind}")


@blueprint.get("/effect/accuracy.csv")
def accuracy_csv() -> Response:
    if older := _older():
        table = effect_tables.accuracy_csv(older.accuracy, OLDER_CREDIT)
    else:
        found, is_shipped = _accuracy()
        table = effect_tables.accuracy_csv(found, _source(is_shipped))
    return download(table, "accuracy.csv", "text/csv")


@blueprint.get("/effect/ladder")
def ladder() -> str:
    """The ladder of the token at `at`, or of the next occurrence of `word`."""
    document, offset = (
        (number("document"), number("at")) if "document" in request.args else last_worked_on(space())
    )
    if document is None:
        return render_template("effect/ladder.html")
    copy = open_copy(space(), document)
    token, starts = copy.token_near(offset), copy.table.tokens.starts
    ambiguous = np.flatnonzero(copy.table.ambiguous)
    word = form_of(request.args.get("word", "").strip())
    found = effect.next_occurrence(copy, word, token) if word else None
    if found is not None:
        token = found
    elif "at" not in request.args:
        token = int(next(iter(ambiguous[ambiguous >= token]), token))
    return render_template(
        "effect/ladder.html",
        document=copy.header,
        at=int(starts[token]),
        missing=word if found is None else "",
        sentence=_sentence(copy, token),
        previous=starts[ambiguous[ambiguous < token][-1:]].tolist(),
        next=starts[ambiguous[ambiguous > token][:1]].tolist(),
        ladder=effect.ladder_for(space(), copy, token),
        chart=charts.ladder_chart,
        level_label=charts.level_label,
    )


def _sentence(copy: Copy, token: int) -> list[tuple[int, str, str, bool]]:
    """For each token near this one: its offset, the gap before it, its text, and whether it is ambiguous."""
    sentence = copy.sentence_of(token)
    near = np.arange(
        max(sentence.start, token - _SENTENCE_REACH), min(sentence.stop, token + _SENTENCE_REACH)
    )
    spans = copy.spans(near)
    ends = [spans[0][0], *(end for _, end in spans)]
    return [
        (start, copy.text[before:start], copy.text[start:end], is_ambiguous)
        for (start, end), before, is_ambiguous in zip(spans, ends, copy.table.ambiguous[near], strict=False)
    ]


def _asked_ladder() -> Ladder:
    copy = open_copy(space(), number("document"))
    return effect.ladder_for(space(), copy, copy.token_near(number("at")))


@blueprint.get("/effect/ladder.svg")
def ladder_svg() -> Response:
    return _svg(charts.ladder_chart(_asked_ladder()), "ladder")


@blueprint.get("/effect/ladder.csv")
def ladder_csv() -> Response:
    return download(effect_tables.ladder_csv(_asked_ladder()), "ladder.csv", "text/csv")


@blueprint.get("/effect/playground")
def play() -> str:
    """The playground with its prepared texts."""
    space()  # A project that does not exist has no pages.
    word, examples = playground.examples()
    return render_template(
        "effect/playground.html",
        word=word,
        examples=examples,
        levels=_PLAYGROUND_LEVELS,
        most=playground.MOST_CHARACTERS,
        outcomes=playground.run_playground([each.text for each in examples], word, ("document",)),
    )


@blueprint.post("/effect/playground")
def replay() -> str:
    """Scores the playground's texts. It is a POST only because they outgrow a URL: nothing is stored."""
    form = request.form
    texts = [typed("text1"), typed("text2")]
    word = form.get("word", "")
    outcomes = playground.run_playground(
        texts, word, checked_levels(form.getlist("level")) if "level" in form else ()
    )
    return render_template("effect/_outcomes.html", word=word, outcomes=outcomes)
