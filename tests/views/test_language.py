"""Which language a request gets, and what is never translated."""

import re
from io import BytesIO

import pytest

from duckseg.messages import Message, joined, plural
from tests.support.store import add
from webapp.corpus.team import guidelines
from webapp.corpus.worker.runner import Worker
from webapp.views.app import create_app
from webapp.views.language import translated

HOME, API = "/projects/default", "/api/projects/default"
HEBREW = {"Accept-Language": "he"}


def plain(text):
    return re.sub("[\u2068\u2069]", "", text)


@pytest.mark.parametrize(
    ("browser", "switch", "expected"),
    [
        ("", None, "en"),
        ("he-IL,en;q=0.8", None, "he"),
        ("en-US,he;q=0.8", None, "en"),
        ("en;q=0.5,he;q=0.9", None, "he"),
        ("ru,he;q=0.7,en;q=0.5", None, "he"),
        ("fr,he;q=0", None, "en"),
        ("he", "en", "en"),
        ("en", "he", "he"),
        ("he", "nonsense", "he"),
    ],
)
def test_the_switch_overrides_the_browser(client, browser, switch, expected):
    if switch:
        client.set_cookie("language", switch)
    page = client.get(f"{HOME}/", headers={"Accept-Language": browser}).text
    assert f'<html lang="{expected}" dir="{"rtl" if expected == "he" else "ltr"}">' in page


def test_the_api_is_in_english_except_for_the_pages_scripts(client):
    client.set_cookie("language", "he")
    assert client.get(f"{API}/jobs/7", headers=HEBREW).json == {"error": "There is no job 7."}
    error = client.get(f"{API}/jobs/7", headers={"X-Language": "he"}).json["error"]
    assert error == "אין עבודת רקע מספר \u20687\u2069."


@pytest.mark.parametrize(("count", "expected"), [(1, "נוסף מסמך אחד."), (2, "נוספו 2 מסמכים.")])
def test_plurals(client, store, count, expected):
    files = [(BytesIO(f"בצל {number}".encode()), f"{number}.txt") for number in range(count)]
    job = client.post(f"{API}/documents", data={"file": files}).json["job"].rpartition("/")[2]
    Worker(store.db).finish()
    assert expected in plain(client.get(f"{HOME}/jobs/{job}", headers=HEBREW).text)


def test_a_stored_report_is_read_in_either_language(client, store):
    table = 'text,date\nבצל,1\n"",2000\n'.encode()
    files = [(BytesIO(b"onion"), "<b>{name}.txt"), (BytesIO(table), "Save.csv")]
    job = client.post(f"{API}/documents", data={"file": files}).json["job"].rpartition("/")[2]
    Worker(store.db).finish()
    page = plain(client.get(f"{HOME}/jobs/{job}", headers=HEBREW).text)
    assert "&lt;b&gt;{name}.txt: אין בטקסט עברית" in page
    assert "Save.csv: שורה 3: " in page
    assert "התאריך הושמט: הערך &#39;1&#39; אינו תאריך" in page
    assert client.get(f"{API}/jobs/{job}").json["errors"][0] == "<b>{name}.txt: the text has no Hebrew"


def test_users_text_is_never_translated_or_taken_for_markup(client, space):
    document = add(space, "קניתי בצל", "Save", category="<i>{n}")
    assert "<bdi>Save</bdi>" in client.get(f"{HOME}/", headers=HEBREW).text
    assert "<i>{n}" not in client.get(f"{HOME}/", headers=HEBREW).text
    assert "רק <bdi>Save</bdi>" in plain(
        client.get(f"{HOME}/review?document={document}", headers=HEBREW).text
    )
    page = plain(client.get(f"{HOME}/lint", query_string={"word": "<i>{word}"}, headers=HEBREW).text)
    assert "&lt;i&gt;{word}" in page


def test_a_message_with_no_translation_stays_as_it_is(store):
    untranslated = [joined(", ", []), Message("Unheard of"), plural("{n} yak", "{n} yaks", 2)]
    with create_app(store).test_request_context(headers=HEBREW):
        assert list(map(translated, untranslated)) == ["", "Unheard of", "2 yaks"]


@pytest.mark.parametrize("path", ["", "settings"])
def test_a_page_keeps_nothing_of_the_last_visitors_language(client, space, path):
    add(space, "ישבנו בצל העץ.")
    for language, name, other in (("he", "עברית חדשה", "Modern"), ("en", "Modern", "עברית חדשה")):
        page = client.get(f"{HOME}/{path}", headers={"Accept-Language": language}).text
        assert f">{name}<" in page
        assert f">{other}<" not in page


def guideline_headings(client, language):
    dialog = client.get(
        "/projects/default/guidelines", headers={"Accept-Language": language, "HX-Request": "true"}
    )
    return re.findall('<h2 dir="auto">(.*?)</h2>', dialog.text)


def test_guidelines_start_in_the_readers_language(client):
    assert guideline_headings(client, "he") == ["איך חותכים", "How to cut"]
    assert guideline_headings(client, "en") == ["How to cut", "איך חותכים"]


def test_other_guidelines_keep_their_order(client, space):
    guidelines.save(space, "# כללי\n\n# TEI\n\n# שמות", guidelines.version(space))
    assert guideline_headings(client, "en") == ["כללי", "TEI", "שמות"]
