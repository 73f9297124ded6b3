import pytest
from playwright.sync_api import expect

from tests.support.store import add, choose
from tests.support.varieties import all_modern
from webapp.corpus.library import projects


@pytest.fixture
def space(space):
    return all_modern(space)


def test_a_downloaded_model_starts_a_new_project(space, page, tmp_path):
    document = add(space, "אמר דלא ידע, דמלכא בא.")
    for reading in ("ד|לא", "ד|מלכא"):
        choose(space, document, reading)
    page.goto("/projects/default/weights")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the model").click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    (bad := tmp_path / "bad.duck").write_bytes(path.read_bytes()[:1000])

    page.get_by_title("Project", exact=True).click()
    page.get_by_label("Name of a new project").fill("ארמית")
    page.get_by_label("exported model").set_input_files(bad)
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_text("bad.duck: not a usable DUCK model")).to_be_visible()
    page.get_by_label("exported model").set_input_files(path)
    page.get_by_role("button", name="Create").click()
    expect(page.get_by_title("Project", exact=True)).to_have_text("ארמית")
    assert projects.open_project(space.db, "ארמית").model.reranker.prefixes == ("ד",)
