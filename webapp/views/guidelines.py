"""Guidelines: a dialog that one key opens over any screen, and a page to write them on."""

from flask import render_template, request, url_for
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markupsafe import Markup
from werkzeug.wrappers import Response

from duckseg.text.forms import has_hebrew
from webapp.corpus.team import guidelines
from webapp.views.access import needs
from webapp.views.context import db, go_to, is_fragment, project_blueprint, space, typed
from webapp.views.language import language

blueprint = project_blueprint("guidelines")
_DIRECTED = {"paragraph", "heading", "bullet_list", "ordered_list", "blockquote", "table"}


def _own_language_first(state: StateCore) -> None:
    """Guidelines with two top headings, one Hebrew and one not, start at the one in the page's language."""
    tokens = state.tokens
    tops = [n for n, token in enumerate(tokens) if (token.tag, token.nesting, token.level) == ("h1", 1, 0)]
    if [bool(has_hebrew(tokens[n + 1].content)) == (language() == "he") for n in tops] == [False, True]:
        first, second = tops
        tokens[first:] = tokens[second:] + tokens[first:second]


def _fit_the_page(state: StateCore) -> None:
    for token in state.tokens:
        if token.type.startswith("heading"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        # The security policy forbids the inline style that aligns a table's column.
        token.attrs.pop("style", None)
        # A container takes its direction from its text only if what holds that text has no `dir` itself.
        if token.level == 0 and token.type.removesuffix("_open") in _DIRECTED:
            token.attrSet("dir", "auto")


_MARKDOWN = MarkdownIt("js-default").disable("image")
"""This preset escapes HTML, and makes no link of a script's address."""
_MARKDOWN.core.ruler.push("own_language_first", _own_language_first)
_MARKDOWN.core.ruler.push("fit_the_page", _fit_the_page)


@blueprint.get("/guidelines")
def index() -> str:
    return render_template(
        "guidelines/_dialog.html" if is_fragment() else "guidelines/index.html",
        guidelines=Markup(_MARKDOWN.render(guidelines.text(space()))),
    )


@blueprint.get("/guidelines/edit")
@needs("adjudicator")
def edit() -> str:
    with db().snapshot():
        return render_template(
            "guidelines/edit.html", text=guidelines.text(space()), version=guidelines.version(space())
        )


@blueprint.post("/guidelines")
@needs("adjudicator")
def save() -> Response:
    guidelines.save(space(), typed("text"), request.form.get("version", -1, int))
    return go_to(url_for(".index"))
