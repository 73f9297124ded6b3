"""Checks that browser tests share."""

import time

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.team import PASSWORD

expect.set_options(timeout=15_000)

HOME = "/projects/default"
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 400, "height": 800}


def wait_until_saved(page):
    expect(page.locator("#save-status")).to_have_text("Saved")


def sign_in(page, name):
    page.goto("/")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Your account")).to_be_visible()
    return page


def open_from_menu(page, screen):
    page.locator("#more summary").click()
    page.locator("#more").get_by_role("link", name=screen).click()


def slow_double_click(page, control, arrived):
    """The second click comes once the first has brought the next item, and lands on that item's control."""
    for count in (1, 2):
        box = control.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(arrived).to_be_visible()
        wait_until_saved(page)


def assert_accessible(page):
    """No serious axe-core finding, and nothing wider than the window."""
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    faults = [(each["id"], [node["html"][:200] for node in each["nodes"][:3]]) for each in serious]
    assert not faults, faults
    assert fits(page), "wider than the window"


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press_in_hebrew(page, code, key):
    """The key at `code` as a Hebrew keyboard layout reports it: `key` is the Hebrew letter."""
    session = page.context.new_cdp_session(page)
    for kind in ("keyDown", "keyUp"):
        session.send("Input.dispatchKeyEvent", {"type": kind, "code": code, "key": key, "text": key})


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def delay(page, path):
    """Holds the next request back. Returns a function that lets it go."""
    held = []
    page.route(f"**/{path}", lambda route: held.append(route), times=1)

    def release():
        deadline = time.monotonic() + 15
        while not held:
            assert time.monotonic() < deadline, f"no request went to {path}"
            page.wait_for_timeout(20)
        held[0].continue_()

    return release
