import csv
import re
from html import unescape
from io import StringIO

import pytest

from tests.support.store import ONION, SHADE, add, choose

API = "/api/projects/default"
SCREEN = "/projects/default/search"


def table_of(response):
    assert response.data.startswith("\ufeff".encode())
    return list(csv.DictReader(StringIO(response.data.decode("utf-8-sig"))))


def test_hits_are_paged_and_tell_gold_from_the_machine(client, space):
    onion, shade = add(space, ONION, "onion"), add(space, SHADE, "shade")
    choose(space, shade, "ב|צל")
    first = client.get(f"{API}/search?form=בצל&limit=3").json
    last = client.get(first["next"]).json
    assert (first["total"], last["next"]) == (4, None)
    assert [(hit["document"], hit["status"]) for hit in first["items"] + last["items"]] == [
        *[(onion, "machine")] * 2,
        (shade, "gold"),
        (shade, "machine"),
    ]
    hit = first["items"][2]
    assert (hit["before"], hit["pieces"], SHADE[slice(*hit["span"])]) == ("ישבנו ", ["ב", "צל"], "בצל")


def test_the_concordance_downloads_as_text_that_excel_does_not_run(client, space):
    document = add(space, "=1+1 בצל @כאן בצל", "=cmd()")
    choose(space, document, "ב|צל")
    decided, guessed = table_of(client.get(f"{API}/search.csv?form=בצל"))
    assert (decided["document"], decided["before"]) == ("'=cmd()", "'=1+1")
    assert [decided[name] for name in ("pieces", "prefixes", "stem", "status")] == ["ב|צל", "ב", "צל", "gold"]
    assert (decided["machine's probability"], guessed["status"]) == ("", "machine")
    assert 0.5 <= float(guessed["machine's probability"]) <= 1


@pytest.mark.parametrize("kind", ["forms", "stems", "prefixes", "chains", "suffixes"])
def test_each_line_of_a_frequency_list_opens_the_tokens_that_it_counts(client, space, kind):
    add(space, f"{SHADE} ובבית ולביתם בביתו ובדרכו מדינה ומדינתו וב-1990")
    filters = ["", "prefix=ו", "prefix=*&exact=1", "suffix=ו", "stem=מדינה", "stem=צל&reading=possible"]
    opened = 0
    for asked in [*filters, "entry=prefixes:ב", "status=machine"]:
        entries = client.get(f"{API}/frequencies?of={kind}&{asked}").json["items"]
        page = client.get(f"{SCREEN}/frequencies?of={kind}&{asked}").text
        links = re.findall(r'<td class="number"><a href="[^"?]*(.*?)">', page)
        totals = [client.get(f"{API}/search{unescape(link)}&limit=1").json["total"] for link in links]
        assert totals == [entry["tokens"] for entry in entries], asked
        opened += len(links)
    assert opened > 5


def test_a_frequency_list_downloads_whole(client, space):
    choose(space, add(space, "בצל בצל בצל אור."), "בצל")
    assert client.get(f"{API}/frequencies?limit=1").json["items"] == [{"text": "בצל", "tokens": 3, "gold": 1}]
    rows = table_of(client.get(f"{API}/frequencies.csv?limit=1"))
    assert [list(row.values()) for row in rows] == [
        ["בצל", "3", "1", "750000.0"],
        ["אור", "1", "0", "250000.0"],
    ]


@pytest.mark.parametrize(
    "asked",
    [
        "search?status=x",
        "search?order=x",
        "search?limit=0",
        "search.csv?reading=x",
        "frequencies?of=x",
        "search?entry=x",
        f"search?stem={'א' * 201}",
    ],
)
def test_a_bad_parameter_is_named(client, asked):
    response = client.get(f"{API}/{asked}")
    assert response.status_code == 400
    assert f"`{asked.split('?')[1].split('=')[0]}`" in response.json["error"]


@pytest.mark.parametrize("path", ["", "/frequencies"])
@pytest.mark.parametrize(
    "asked", ["", "form=בצל", "stem=<b>%00", "category=<b>", f"form=בצל&order=after&offset={2**62}"]
)
def test_the_screens_keep_text_as_text(client, space, path, asked):
    add(space, "</script><b> בצל", "<b>", category="<b>")
    response = client.get(f"{SCREEN}{path}?{asked}")
    assert response.status_code == 200
    assert "</script><b>" not in response.text
    assert '"<b>' not in response.text
