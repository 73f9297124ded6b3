"""An edition's references on each screen, its TEI export, and its move to another project."""

import pytest
from playwright.sync_api import expect

from tests.formats.helpers import only
from tests.formats.test_tei import tei, without_added_tags
from tests.support.store import import_all

EDITION = tei('<pb n="3r"/><div n="2"><ab n="1">ישבנו בצל העץ.</ab><ab n="2">קניתי בצל בשוק.</ab></div>')


@pytest.fixture
def document(space):
    return import_all(space, [only("a.xml", EDITION)]).documents[0]


def test_references_show_and_the_file_comes_back(document, page):
    page.goto(f"/projects/default/documents/{document}")
    expect(page.locator(".text .reference")).to_have_text(["2.1, 3r", "2.2, 3r"])
    page.get_by_text("Export", exact=True).click()
    page.get_by_label("Format").select_option("tei")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert without_added_tags(download.value.path().read_bytes().decode()) == EDITION
    page.goto("/projects/default/review")
    expect(page.locator("#item-reference")).to_contain_text(", 3r")
    page.goto("/projects/default/search?form=בשוק")
    expect(page.locator("#occurrences .reference")).to_have_text(["2.2, 3r"])
    assert "2.2, 3r" in page.request.get("/api/projects/default/search.csv?form=בשוק").text()


def test_a_project_is_downloaded_and_imported_in_settings(document, page, tmp_path):
    page.goto("/projects/default/settings")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the whole project").click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    (bad := tmp_path / "bad.duckproject").write_bytes(path.read_bytes()[:500])
    for file, answer in ((bad, "not a project that DUCK exported"), (path, "Made the project")):
        page.get_by_label("from another data folder").set_input_files(file)
        page.get_by_label("Its name here").fill("עותק")
        page.get_by_role("button", name="Import as a new project").click()
        expect(page.locator("#transfer")).to_contain_text(answer, timeout=30_000)
    page.get_by_role("link", name="Open it").click()
    expect(page.get_by_role("link", name="ספר הצל", exact=True)).to_be_visible()
