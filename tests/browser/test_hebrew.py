"""Every screen in both languages, in Chromium."""

import re
from urllib.parse import unquote, urlsplit

from playwright.sync_api import expect

from tests.support.pages import HOME, NARROW, WIDE, assert_accessible, fits
from tests.support.screens import walk
from webapp.views.app import create_app


def latin_words(text):
    return set(re.findall("[A-Za-z]{2,}", text))


SHOWN = """() => {
  const page = document.documentElement.cloneNode(true);
  const exempt = "script, code, kbd, textarea, .guidelines, #language";
  for (const each of page.querySelectorAll(exempt)) each.remove();
  const walker = document.createTreeWalker(page, NodeFilter.SHOW_TEXT), texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  for (const name of ["title", "aria-label", "placeholder", "alt", "hx-confirm"])
    for (const each of page.querySelectorAll(`[${name}]`)) texts.push(each.getAttribute(name));
  return texts;
}"""
# Of formats, keys, methods and sources, which are the same in Hebrew.
NAMES = latin_words(
    "DUCK default best duck thorough encoder API Markdown SHA kB Pr YYYY MM DD Shift Enter Esc"
    " CSV TSV SVG JSON JSONL CoNLL TEI PDF HTML Word Excel xlsx tsv zip CWB Sketch Engine"
    " IAHLT Universal Dependencies Hebrew IAHLTwiki IAHLTknesset CC BY SA Zeldes Howell Ordan Ben Moshe"
    " Open Scriptures Bible https github com openscriptures morphhb ETCBC VU Amsterdam MIT"
)
NOT_PAGES = {"static", "projects.home", "audit.drawing", "versions.text"}


def english_on(page):
    return [text.strip() for text in page.evaluate(SHOWN) if latin_words(text) - NAMES]


def test_every_screen_is_in_hebrew_and_accessible(open_page, store, space):
    page, paths, english = open_page(locale="he-IL"), set(), {}
    page.on("request", lambda request: request.method == "GET" and paths.add(urlsplit(request.url).path))
    for screen in walk(page, space):
        if left := english_on(page):
            english[screen] = left
        assert is_accessible_and_narrows(page), screen
    assert not english

    routes = create_app(store).url_map
    pages = {rule.endpoint for rule in routes.iter_rules() if "GET" in rule.methods and is_page(rule.rule)}
    unvisited = pages - NOT_PAGES - {routes.bind("").match(unquote(path))[0] for path in paths}
    assert not unvisited


def test_every_screen_is_accessible_in_english_and_the_dark(open_page, space):
    page = open_page(color_scheme="dark")
    assert not [screen for screen in walk(page, space) if not is_accessible_and_narrows(page)]


def is_accessible_and_narrows(page):
    assert_accessible(page)
    page.set_viewport_size(NARROW)
    narrows = fits(page)
    page.set_viewport_size(WIDE)
    return narrows


def is_page(path):
    return not path.startswith("/api/") and "." not in path


def test_the_switch_overrides_the_browser_and_is_remembered(open_page):
    page = open_page(locale="he-IL")
    page.goto(f"{HOME}/search?stem=צל")
    expect(page.locator("html")).to_have_attribute("dir", "rtl")
    page.get_by_role("button", name="English").press("Enter")
    expect(page.get_by_label("Stem", exact=True)).to_have_value("צל")
    assert {"Whole form", "List the keys"} <= set(english_on(page))
    page.get_by_role("link", name="Documents").click()
    page.get_by_role("button", name="עברית").click()
    expect(page.get_by_role("heading", name="הוספת מסמכים")).to_be_visible()
