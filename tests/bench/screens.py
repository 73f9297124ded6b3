"""Saves a picture of every screen, light and dark, and checks that each is accessible.

python -m tests.bench.screens FOLDER [LANGUAGE]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.chromium import chromium
from tests.support.pages import assert_accessible
from tests.support.screens import walk
from tests.support.server import Server
from webapp.corpus.library.projects import open_project
from webapp.corpus.storage.database import Store


def main(folder, language="he"):
    with TemporaryDirectory() as data, Server(Path(data)) as server, chromium() as browser:
        page = browser.new_page(base_url=server.url, locale=language, viewport={"width": 1280, "height": 800})
        for number, screen in enumerate(walk(page, open_project(Store(Path(data)).db))):
            for theme in ("light", "dark"):
                page.emulate_media(color_scheme=theme)
                page.screenshot(
                    path=Path(folder, f"{language} {theme} {number:02} {screen}.png"), full_page=True
                )
                assert_accessible(page)


if __name__ == "__main__":
    main(*sys.argv[1:])
