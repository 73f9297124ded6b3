"""Saves a picture of every screen: light, dark, and in a narrow window. It checks that each is accessible.

python -m tests.bench.screens FOLDER [LANGUAGE]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.chromium import chromium
from tests.support.pages import NARROW, WIDE, assert_accessible
from tests.support.screens import walk
from tests.support.server import Server
from webapp.corpus.library.projects import open_project
from webapp.corpus.storage.database import Store

LOOKS = {"narrow": ("light", NARROW), "dark": ("dark", WIDE), "light": ("light", WIDE)}


def main(folder, language="he"):
    faults = []
    with TemporaryDirectory() as data, Server(Path(data)) as server, chromium() as browser:
        page = browser.new_page(base_url=server.url, locale=language, viewport=WIDE)
        for number, screen in enumerate(walk(page, open_project(Store(Path(data)).db))):
            for look, (theme, size) in LOOKS.items():
                page.emulate_media(color_scheme=theme)
                page.set_viewport_size(size)
                page.evaluate("scrollTo(0, 0)")
                path = Path(folder, f"{language} {look} {number:02} {screen}.png")
                page.screenshot(path=path, full_page=not page.locator("dialog[open]").count())
                try:
                    assert_accessible(page)
                except AssertionError as fault:
                    faults.append(f"{path.stem}: {fault}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main(*sys.argv[1:])
