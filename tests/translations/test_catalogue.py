"""Every text is marked, and every marked text is translated."""

import ast
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from jinja2 import Environment

from webapp.translations import LANGUAGES
from webapp.translations.extraction import catalogue, marked_texts

ROOT = Path(__file__).parents[2]
TRANSLATED = sorted(LANGUAGES.keys() - {"en"})
# No page shows what these raise.
FOR_COMMANDS = ("webapp/cli/", "duckseg/training/")


@pytest.fixture(scope="module")
def marked():
    return {text.id: text for text in marked_texts() if text.id}


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def fields(text):
    return set(re.findall(r"\{(\w+)", text)) - {"n"}


def files(entry):
    return {path for path, _ in entry.locations}


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_marked_text_has_a_translation(marked, code):
    """If this fails, run `python -m webapp.translations.extraction` and fill in the catalogue."""
    entries = {each.id: each for each in catalogue(code) if each.id}
    done = {text for text, entry in entries.items() if all(forms(entry.string)) and not entry.fuzzy}
    assert not marked.keys() - done
    assert not entries.keys() - marked.keys()
    # A page carries the texts that the catalogue says are in a script.
    assert not [text for text in marked if files(marked[text]) != files(entries[text])]


@pytest.mark.parametrize("code", TRANSLATED)
def test_a_translation_keeps_the_values_and_the_markup(code):
    for entry in catalogue(code):
        english = forms(entry.id)[-1]
        for text in forms(entry.string) if english else ():
            assert fields(text) == fields(english), english
            if any(path.startswith("templates/") for path in files(entry)):
                assert sorted(re.findall("<.*?>", text)) == sorted(re.findall("<.*?>", english)), english
                assert '"' not in re.sub("<.*?>", "", text), "it would end an attribute"


class UnmarkedWords(HTMLParser):
    """Collects the English of a template's own text, on all of its branches."""

    SHOWN = ("title", "aria-label", "placeholder", "alt", "hx-confirm")

    def __init__(self, source):
        super().__init__()
        self.found, self.is_code = [], False
        tokens = Environment().lex(source)
        self.feed(
            "".join(text if kind == "data" else " " * kind.endswith("_end") for _, kind, text in tokens)
        )

    def handle_starttag(self, tag, attributes):
        self.is_code = False
        for name, value in attributes:
            if name in self.SHOWN:
                self.handle_data(value)
        self.is_code = tag in ("code", "kbd")

    def handle_endtag(self, tag):
        self.is_code = False

    def handle_data(self, data):
        # A macro may hold attributes without their tag.
        if not self.is_code and '="' not in data:
            self.found += re.findall(r"\b[A-Za-z][a-z]+\b(?!\()", data)


def test_no_template_has_unmarked_english():
    assert UnmarkedWords('<p title="Up">{% if a %}left{% endif %} {{ _("out") }}').found == ["Up", "left"]
    found = {
        path.relative_to(ROOT).as_posix(): words
        for path in (ROOT / "templates").rglob("*.*")
        if (words := UnmarkedWords(path.read_text("utf-8")).found)
    }
    assert not found


def is_plain_text(node):
    if isinstance(node, ast.IfExp):
        return is_plain_text(node.body) or is_plain_text(node.orelse)
    return isinstance(node, ast.JoinedStr | ast.BinOp | ast.Constant)


def test_no_error_that_can_reach_a_page_is_plain_text():
    sources = {
        path.relative_to(ROOT).as_posix(): list(ast.walk(ast.parse(path.read_text("utf-8"))))
        for package in ("duckseg", "webapp")
        for path in (ROOT / package).rglob("*.py")
    }
    errors = {"UserError", "Problem", "problem"} | {
        node.name
        for nodes in sources.values()
        for node in nodes
        if isinstance(node, ast.ClassDef) and "UserError" in map(ast.unparse, node.bases)
    }
    plain = [
        f"{path}:{node.lineno}"
        for path, nodes in sources.items()
        for node in nodes
        if isinstance(node, ast.Call) and node.args and not path.startswith(FOR_COMMANDS)
        if getattr(node.func, "id", getattr(node.func, "attr", "")) in errors and is_plain_text(node.args[-1])
    ]
    assert not plain
