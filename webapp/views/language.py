"""Chooses the language of a request, and translates for templates, messages and scripts."""

import re
from functools import cache
from io import BytesIO
from typing import Any, NamedTuple

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations
from flask import Flask, request
from flask.json.provider import DefaultJSONProvider
from flask_babel import Babel, get_locale
from markupsafe import Markup, escape
from werkzeug.sansio.response import Response

from duckseg.messages import Message, fill
from webapp.translations import FOLDER, LANGUAGES, one_line
from webapp.views.context import wants_json

_CODE = re.compile(r"`[^`]+`")


class _Catalogue(NamedTuple):
    translations: NullTranslations
    for_scripts: dict[str, Any]


class _Json(DefaultJSONProvider):
    ensure_ascii = sort_keys = False

    def response(self, *args: Any, **kwargs: Any) -> Response:
        return super().response(*(args if _choose() == "en" else translated_throughout(args)), **kwargs)


def install(app: Flask) -> None:
    # Its own template functions take `%(name)s`, where messages and scripts take `{name}`.
    Babel(app, configure_jinja=False, locale_selector=_choose)
    app.json = _Json(app)
    app.jinja_env.policies["json.dumps_function"] = app.json.dumps
    app.jinja_env.finalize = translated
    app.jinja_env.filters["translated"] = translated_throughout
    app.jinja_env.globals.update(
        _=gettext,
        ngettext=ngettext,
        language=language,
        languages=LANGUAGES,
        direction=lambda: get_locale().text_direction,
        script_messages=lambda: _catalogue(language()).for_scripts,
    )


def _choose() -> str:
    """The switch's choice, or else the browser's. The API speaks English, except to the pages' scripts."""
    chosen = request.headers.get("X-Language", "en") if wants_json() else request.cookies.get("language")
    if chosen in LANGUAGES:
        return str(chosen)
    # Werkzeug's `best_match` would prefer an exact `en` to a `he-IL` that stands before it.
    wanted = (tag[:2].lower() for tag, quality in request.accept_languages if quality)
    return next((code for code in wanted if code in LANGUAGES), "en")


def language() -> str:
    return str(get_locale().language)


@cache
def _catalogue(code: str) -> _Catalogue:
    """Compiled in memory when first wanted, so that no install has a step to forget."""
    if code == "en":
        return _Catalogue(NullTranslations(), {})
    with (FOLDER / f"{code}.po").open("rb") as file:
        entries = read_po(file)
    write_mo(compiled := BytesIO(), entries)
    compiled.seek(0)
    for_scripts = {
        entry.id if isinstance(entry.id, str) else entry.id[0]: entry.string
        for entry in entries
        if any(path.endswith(".js") for path, _ in entry.locations)
    }
    return _Catalogue(Translations(compiled), for_scripts)


def _isolated(text: str) -> str:
    """Keeps a number, a range or a Latin name in one piece, whatever the direction around it."""
    return f"\u2068{text}\u2069" if text else ""


def translated(value: Any) -> Any:
    """A `Message` in the request's language, as plain text. Anything else is returned as it is."""
    # In a catalogue, the empty text stands for the header.
    if not (isinstance(value, Message) and value) or (code := language()) == "en":
        return value
    translations = _catalogue(code).translations
    if value.number is None:
        template = translations.gettext(value.template)
    else:
        template = translations.ngettext(value.template, "", value.number)
    if not template:
        return value
    values = {
        name: translated(part) if isinstance(part, Message) else _isolated(part)
        for name, part in value.values.items()
    }
    return fill(_CODE.sub(lambda code: _isolated(code[0]), template), values)


def translated_throughout(value: Any) -> Any:
    """Like `translated`, for all the messages in data for JSON."""
    if isinstance(value, dict):
        return {key: translated_throughout(item) for key, item in value.items()}
    return list(map(translated_throughout, value)) if isinstance(value, list | tuple) else translated(value)


def gettext(text: str, /, **values: object) -> Markup:
    """A template's text, which may hold HTML. The values are escaped."""
    code = language()
    return _markup(_catalogue(code).translations.gettext(one_line(text)), values, code)


def ngettext(one: str, many: str, n: float, /, **values: object) -> Markup:
    """Like `gettext`, for a text that depends on a number, which `{n}` shows."""
    code, n = language(), round(n)
    text = _catalogue(code).translations.ngettext(one_line(one), one_line(many), n)
    return _markup(text, {"n": f"{n:,}", **values}, code)


def _markup(text: str, values: dict[str, object], code: str) -> Markup:
    if not values:
        return Markup(text)
    shown = {}
    for name, value in values.items():
        html = str(escape(translated(value)))
        is_bare = code == "en" or name.endswith("url") or isinstance(value, Message)
        shown[name] = html if is_bare else _isolated(html)
    return Markup(fill(text, shown))
