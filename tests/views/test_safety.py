import pytest

from tests.support.store import add
from webapp.corpus.library import projects

API = "/api/projects/default"


@pytest.mark.parametrize(
    ("host", "allowed"), [("localhost:8000", True), ("[::1]:8000", True), ("duck.example", False)]
)
def test_without_accounts_only_loopback_names_are_answered(client, host, allowed):
    assert (client.get(f"{API}/documents", headers={"Host": host}).status_code == 200) == allowed


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://duck.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost"}, 202),
        ({"Sec-Fetch-Site": "same-origin"}, 202),
        ({}, 202),
    ],
)
def test_cross_site_writes_are_refused(client, headers, status):
    assert client.post(f"{API}/documents", json={"text": "שלום"}, headers=headers).status_code == status


@pytest.mark.parametrize(
    "page", ["", "documents/1", "documents/1/sweep", "documents/1/details", "review?document=1"]
)
def test_users_text_stays_text_under_a_strict_policy(client, space, page):
    markup = "\"'><img src=x>"
    add(space, f"שלום {markup} בצל", markup, category=markup)
    response = client.get(f"/projects/default/{page}")
    assert response.status_code == 200
    assert "<img src=x" not in response.text
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_an_error_page_keeps_the_navigation_but_not_for_a_foreign_host(client, space):
    projects.create(space.db, "secret")
    missing = "/projects/secret/documents/9"
    page = client.get(missing).text
    assert 'href="/projects/secret/review"' in page
    assert 'href="/projects/secret/">Back to the documents' in page
    assert "secret" not in client.get("/projects/default/", headers={"Host": "duck.example"}).text
