"""The app factory."""

import mimetypes
from importlib import import_module
from pathlib import Path

from flask import Flask

from duckseg.formats.limits import MAX_UPLOAD_BYTES
from webapp.corpus.storage.database import Store
from webapp.views import access, errors, guard, language, layout

BLUEPRINTS = (
    "api",
    "projects",
    "documents",
    "versions",
    "versions_api",
    "sheets",
    "sheets_api",
    "read",
    "review",
    "search",
    "search_api",
    "weights",
    "learning_api",
    "effect",
    "lint",
    "rulings",
    "audit",
    "releases",
    "quality_api",
    "account",
    "people",
    "work",
    "practice",
    "guidelines",
    "agreement",
    "adjudication",
    "team_api",
    "settings",
    "transfer",
)
"""Each is the `blueprint` of the module with its name."""
_MOST_FILES = 20_000
_STATIC_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
"""On Windows, Python takes types from the registry, where other programs may have made `.js` plain text."""

# A wheel carries the templates and static files inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parents[1]
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent


def create_app(store: Store) -> Flask:
    for ending, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app = Flask(__name__, template_folder=_ASSETS / "templates", static_folder=_ASSETS / "static")
    app.config.update(
        STORE=store,
        MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_UPLOAD_BYTES,
        MAX_FORM_PARTS=_MOST_FILES,
    )
    for part in (guard, access, errors, language, layout):
        part.install(app)
    for name in BLUEPRINTS:
        app.register_blueprint(import_module(f"webapp.views.{name}").blueprint)
    return app
