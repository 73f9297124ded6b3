"""The main job in Firefox, which Playwright cannot drive. Run by hand: see docs/development/platforms.md."""

import json
import os
import shutil
from pathlib import Path

import pytest
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from duckseg.languages import HEBREW

SCREENS = (
    *("", "review", "sweep", "search?stem=בצל", "search/frequencies", "weights", "effect", "effect/ladder"),
    *("effect/playground", "lint", "rulings", "audit", "releases", "settings"),
)
FOCUSED = """const token = document.querySelector('.token.focus');
return [Number(token.dataset.start), JSON.parse(token.dataset.candidates).map(([pieces]) => pieces)];"""


class Window:
    def __init__(self, driver, url, shots):
        self.driver, self.url, self.shots = driver, url, shots

    def open(self, path):
        self.driver.get(f"{self.url}/projects/default/{path}")

    def until(self, condition):
        return WebDriverWait(self.driver, 90, 0.1, [StaleElementReferenceException]).until(
            lambda _: condition()
        )

    def find(self, selector, text=""):
        """Waits for a visible element that has this text."""

        def found():
            matches = self.driver.find_elements(By.CSS_SELECTOR, selector)
            return next((each for each in matches if each.is_displayed() and text in each.text), None)

        return self.until(found)

    def upload(self, selector, *paths):
        self.driver.find_element(By.CSS_SELECTOR, selector).send_keys("\n".join(map(str, paths)))

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def look(self, name):
        self.driver.save_screenshot(self.shots / f"{name}.png")
        assert self.driver.execute_script("return document.documentElement.scrollWidth <= innerWidth"), name


@pytest.fixture
def window(server, tmp_path):
    """A script error fails the test."""
    options, faults = FirefoxOptions(), []
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    options.add_argument("-headless")
    options.enable_bidi = True
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(tmp_path / "downloads"))
    shots = Path(os.environ.get("DUCK_SCREENSHOTS", tmp_path))
    shots.mkdir(parents=True, exist_ok=True)
    geckodriver = shutil.which("geckodriver")
    assert geckodriver, "geckodriver is not on PATH"
    with Firefox(options, FirefoxService(geckodriver)) as driver:
        driver.set_window_size(1280, 900)
        driver.script.add_javascript_error_handler(faults.append)
        yield Window(driver, server.url, shots)
    assert not faults


def test_the_main_job(window, server, tmp_path):
    client = server.client()
    window.open("")
    window.upload("#files", *(HEBREW / "sample/בישול").iterdir())
    window.find("#jobs", "Added 4 documents")
    window.find("#document-list tbody tr:nth-child(4)")
    window.look("uploaded")

    window.find("#jobs a").click()
    window.find(".token.focus")
    meant = {}
    for digit in (1, 2, 1):
        start, candidates = window.driver.execute_script(FOCUSED)
        meant[start] = candidates[digit - 1]
        window.press(str(digit))
    window.until(lambda: {start: pieces for (start, _), pieces in client.gold(1).items()} == meant)
    window.find("#save-status", "Saved")
    window.look("read")
    window.press("e")
    window.find("#cutter")
    window.look("cutter")
    window.press(Keys.ESCAPE)
    window.until(lambda: not window.driver.find_elements(By.CSS_SELECTOR, "dialog[open]"))
    window.press("z")
    window.until(lambda: len(client.gold(1)) == 2)

    def all_gold():
        return [client.gold(each["id"]) for each in client.get("documents")["items"]]

    window.open("review")
    window.find("#candidates li")
    before = all_gold()
    window.press(Keys.RETURN)
    window.until(lambda: all_gold() != before)
    window.find("#save-status", "Saved")
    window.look("decided")

    window.open("sweep")
    window.find(".token.focus")
    before = all_gold()
    window.press(Keys.RETURN)
    window.until(lambda: all_gold() != before)

    earlier = len(client.wait_for_all())
    window.open("weights")
    window.find("button", "Refit").click()
    window.until(lambda: len(client.wait_for_all()) > earlier)
    assert set(client.wait_for_all()) == {"done"}

    window.open("")
    # Firefox likes to restore a form on reload, which would make the next upload gold.
    window.find("[name=gold]").click()
    window.driver.refresh()
    assert not window.find("[name=gold]").is_selected()
    window.upload("#files", *(HEBREW / "sample/טיולים").iterdir())
    window.find("#jobs", "Added 3 documents")
    window.find("#paste textarea").send_keys("ישבנו בצל העץ.")
    window.find("#paste button").click()
    window.find("#jobs", "Added 1 document")
    window.find("#document-list tbody tr:nth-child(8)")

    window.find("summary", "Export").click()
    Select(window.find("[data-export] [name=format]")).select_by_value("jsonl")
    window.find("[name=gold_only]").click()
    window.look("export")
    window.find("[data-export] button", "Download").click()
    file = tmp_path / "downloads/default-gold.jsonl"
    window.until(lambda: file.exists() and file.stat().st_size)
    records = map(json.loads, file.read_text("utf-8").splitlines())
    exported = [token["gold"] for each in records for token in each["tokens"] if token["gold"]]
    assert exported == [pieces for gold in all_gold() for pieces in gold.values()]

    for path in SCREENS:
        window.open(path)
        assert window.driver.execute_script("return performance.getEntries()[0].responseStatus") == 200, path
        window.look(path.partition("?")[0].replace("/", "-") or "documents")
