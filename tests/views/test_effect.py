import csv
from xml.etree import ElementTree

import pytest

from duckseg.evaluation.effect import report
from tests.support.gold import gold_document
from tests.support.store import ONION, add, import_all

EFFECT = "/projects/default/effect"
FRAGMENT = {"HX-Request": "true"}
HOSTILE = "=<script>&"


@pytest.fixture
def labelled(space):
    return import_all(space, [gold_document("בצל ה|בצל ב|צל בצל", HOSTILE)]).documents[0]


def table(response):
    return list(csv.DictReader(response.data.decode("utf-8-sig").splitlines()))


def test_with_no_gold_the_shipped_figures_come_with_their_credit(client):
    for path in ("", "/accuracy", "/recurrence.csv", "/accuracy.csv", "/recurrence-independent.svg"):
        assert "CC BY-SA 4.0" in client.get(EFFECT + path, headers=FRAGMENT).text
    assert "duck import --gold" in client.get(EFFECT).text


def test_a_projects_gold_replaces_them_until_they_are_asked_for(client, labelled):
    for path in ("", "/accuracy"):
        assert "CC BY-SA" not in client.get(EFFECT + path, headers=FRAGMENT).text
        assert "CC BY-SA" in client.get(f"{EFFECT}{path}?source=iahlt").text
    row = table(client.get(f"{EFFECT}/recurrence.csv"))[0]
    assert (row["with two segmentations"], row["recurring"]) == ("1", "1")
    assert "nothing to be shuffled with" in client.get(EFFECT).text


def test_a_title_stays_text_in_the_page_and_the_spreadsheet(client, labelled):
    assert "=&lt;script&gt;&amp;" in client.get(EFFECT).text
    rows = table(client.get(f"{EFFECT}/exceptions.csv"))
    assert [(row["document"], row["segmentation"]) for row in rows] == [
        (f"'{HOSTILE}", reading) for reading in ("בצל", "בצל", "ב|צל")
    ]


@pytest.mark.parametrize("chart", ["recurrence-independent", "accuracy-ambiguous", "ladder"])
def test_charts_download_as_svg_that_stands_alone(client, labelled, chart):
    response = client.get(f"{EFFECT}/{chart}.svg?document={labelled}")
    assert response.headers["Content-Disposition"].startswith("attachment")
    root = ElementTree.fromstring(response.data)
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert "%" in "".join(root.itertext())


def test_the_ladder_downloads_as_a_table(client, space):
    rows = table(client.get(f"{EFFECT}/ladder.csv?document={add(space, ONION)}&at=6"))
    [onion] = [row for row in rows if (row["level"], row["segmentation"]) == ("document", "בצל")]
    assert (onion["witnesses"], onion["witness count"], onion["paper's rule"]) == (
        "הבצל 2, ובצל 1",
        "3",
        "0.75",
    )


def test_the_rule_stops_beside_the_reading_that_it_chooses(client, space):
    page = client.get(f"{EFFECT}/ladder?document={add(space, 'ישבנו בצל כשהצל התארך')}&at=6").text
    assert page.count("stops here") == 1
    assert page.partition("stops here")[0].rpartition("<b>")[2].startswith("100%")


def test_the_ladder_says_what_it_lacks(client, space):
    assert "needs a document" in client.get(f"{EFFECT}/ladder").text
    ladder = f"{EFFECT}/ladder?document={add(space, ONION)}"
    assert "only one candidate" in client.get(f"{ladder}&at=999999").text
    assert "does not have the word" in client.get(f"{ladder}&word=גזר").text


def test_the_playground_escapes_its_text_and_saves_nothing(client, store):
    before = store.db.conn.total_changes
    form = {"text1": "<i>בצל</i> הבצל", "text2": "", "word": "בצל", "level": "document"}
    answer = client.post(f"{EFFECT}/playground", data=form).text
    assert "&lt;i&gt;" in answer and "<i>" not in answer
    assert "does not have the word" in answer
    assert store.db.conn.total_changes == before


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("?page=0", 400),
        ("/recurrence-swept.svg", 404),
        ("/accuracy-other.svg", 404),
        ("/ladder?document=9", 404),
        ("/ladder?document=x", 400),
        ("/ladder.csv", 404),
    ],
)
def test_bad_addresses(client, path, status):
    assert client.get(EFFECT + path).status_code == status


@pytest.mark.parametrize(
    ("form", "status"), [({}, 200), ({"level": "planet"}, 400), ({"text1": "א" * 5001}, 413)]
)
def test_bad_playground_forms(client, form, status):
    assert client.post(f"{EFFECT}/playground", data=form).status_code == status


@pytest.mark.parametrize("path", ["", "/accuracy"])
def test_older_hebrew_stands_beside_the_shipped_figures_alone(client, labelled, path):
    assert "Open Scriptures" not in client.get(EFFECT + path, headers=FRAGMENT).text
    page = client.get(f"{EFFECT}{path}?source=iahlt").text
    assert "Mishnaic Hebrew" in page and "Open Scriptures" in page and "ETCBC" in page


@pytest.mark.parametrize("name", ["recurrence", "accuracy"])
def test_each_older_table_downloads_with_its_credit(client, name):
    bible, mishnaic = (table(client.get(f"{EFFECT}/{name}.csv?source={each}"))[0] for each in report.OLDER)
    assert bible["source"] == mishnaic["source"] == report.OLDER_CREDIT
    assert bible["percent"] != mishnaic["percent"]
