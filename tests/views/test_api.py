import io

import pytest

from tests.support.store import ONION, SHADE, add
from webapp.corpus.worker.runner import Worker

API = "/api/projects/default"


@pytest.fixture
def document(space):
    return add(space, SHADE, "צל")


def finished(client, store, response):
    assert response.status_code == 202
    assert client.get(response.json["job"]).json["state"] == "queued"
    Worker(store.db).finish()
    return client.get(response.json["job"]).json


def test_a_posted_document_comes_back_unchanged_with_its_candidates(client, store):
    text = "  😀 ישבנו\r\nבצל "
    job = finished(
        client, store, client.post(f"{API}/documents", json={"title": "א", "text": text, "date": "2024"})
    )
    assert (job["state"], job["errors"]) == ("done", [])
    found = client.get(f"{API}/documents/{job['documents'][0]}").json
    assert (found["id"], found["title"], found["text"]) == (job["documents"][0], "א", text)
    for token in found["tokens"]:
        odds = [candidate["p"] for candidate in token["candidates"]]
        assert {"".join(each["pieces"]) for each in token["candidates"]} == {
            text[token["start"] : token["end"]]
        }
        assert (odds, sum(odds), token["gold"]) == (
            sorted(odds, reverse=True),
            pytest.approx(1, abs=0.001),
            None,
        )


def test_a_batch_keeps_hebrew_names_and_reports_its_bad_files(client, store):
    files = [(io.BytesIO(ONION.encode("cp1255")), "מרק בצל.txt"), (io.BytesIO(b"\0\1\2\xff"), "תמונה.txt")]
    job = finished(client, store, client.post(f"{API}/documents", data={"file": files, "category": "בישול"}))
    [item] = client.get(f"{API}/documents").json["items"]
    assert (item["title"], item["category"], job["state"]) == ("מרק בצל", "בישול", "done")
    assert "תמונה.txt" in job["errors"][0]


def test_the_list_pages(client, space):
    ids = [add(space, f"מסמך {number}", str(number)) for number in range(3)]
    first = client.get(f"{API}/documents?limit=2").json
    second = client.get(first["next"]).json
    assert ([item["id"] for item in first["items"] + second["items"]], second["next"]) == (ids, None)


def test_queue_decision_weights_and_undo(client, document):
    weights = client.get(f"{API}/weights").json["weights"]
    [item] = client.get(f"{API}/queue?limit=1").json["items"]
    pieces = item["candidates"][-1]["pieces"]
    body = {
        "document": item["document"],
        "spans": item["spans"],
        "pieces": pieces,
        "revision": item["revision"],
    }
    made = client.post(f"{API}/decisions", json=body)

    def gold():
        tokens = client.get(f"{API}/documents/{document}").json["tokens"]
        return [each["gold"] for each in tokens if each["gold"]]

    assert (made.status_code, gold()) == (201, [pieces] * len(item["spans"]))
    assert client.get(f"{API}/weights").json["weights"] != weights
    assert client.post(f"{API}/decisions", json=body).status_code == 409
    assert client.delete(f"{API}/decisions/{made.json['id']}").status_code == 200
    assert (gold(), client.get(f"{API}/weights").json["weights"]) == ([], weights)


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("post", "documents", '{"text": ""}', 400),
        ("post", "documents", '{"text": "English"}', 400),
        ("post", "documents", '{"text": "שלום", "date": "yesterday"}', 400),
        ("post", "documents", '{"text": "\\ud800שלום"}', 400),
        ("post", "documents", '{"text": 3}', 400),
        ("post", "documents", "[", 400),
        ("post", "documents", "[" * 100_000, 400),
        ("post", "decisions", '{"document": 1, "spans": [], "pieces": ["בצל"]}', 400),
        ("post", "decisions", '{"document": 1, "spans": [[6]], "pieces": ["בצל"]}', 400),
        ("post", "decisions", '{"document": 1, "spans": [[-1, 99999999999]], "pieces": ["בצל"]}', 400),
        ("post", "decisions", '{"document": 2, "spans": [[6, 9]], "pieces": ["בצל"]}', 404),
        ("post", "edits", '{"document": 1, "kind": "exclude-lines", "pattern": "("}', 400),
        ("post", "undo", "{}", 404),
        ("get", "queue?limit=many", None, 400),
        ("get", "queue?limit=-1", None, 400),
        ("get", "documents/99999999999999999999999", None, 404),
        ("get", "jobs/99999999999999999999999", None, 404),
        ("get", "export?format=doc", None, 400),
        ("get", "nothing", None, 404),
        ("get", "../missing/queue", None, 404),
        ("delete", "decisions/7", None, 404),
        ("put", "weights", None, 405),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_are_json(client, document, method, path, body, status):
    url = f"{API}/{path}".replace("default/../", "")
    response = client.open(url, method=method, data=body, content_type="application/json")
    assert (response.status_code, list(response.json)) == (status, ["error"])


def test_an_upload_past_the_limit_is_refused(client):
    client.application.config["MAX_CONTENT_LENGTH"] = 1000
    response = client.post(f"{API}/documents", data={"file": (io.BytesIO(b"x" * 2000), "big.txt")})
    assert response.status_code == 413
    assert "limited to" in response.json["error"]


def test_gold_only_writes_complete_sentences_and_counts_the_rest(client, space):
    document = add(space, "ירד גשם בערב. ישבנו בצל.")
    for token in client.get(f"{API}/documents/{document}").json["tokens"][:3]:
        pieces = token["candidates"][0]["pieces"]
        client.post(
            f"{API}/decisions",
            json={"document": document, "spans": [[token["start"], token["end"]]], "pieces": pieces},
        )
    response = client.get(f"{API}/export?format=tsv&gold_only=1")
    assert ("בערב" in response.text, "בצל" in response.text) == (True, False)
    assert response.headers["X-Sentences-Left-Out"] == "1"


def test_a_hebrew_file_name_downloads_through_waitress(server, document):
    assert "ישבנו" in server.client().get(f"export?format=tsv&document={document}")


def test_an_upload_may_state_its_variety(client, store):
    def sent(variety):
        file = io.BytesIO(ONION.encode()), "onion.txt"
        return (
            client.post(f"{API}/documents", json={"text": SHADE, "variety": variety}),
            client.post(f"{API}/documents", data={"file": file, "variety": variety}),
        )

    for refused in sent("klingon"):
        assert refused.status_code == 400 and "rabbinic" in refused.text
    sent("biblical")
    Worker(store.db).finish()
    assert [each["variety"] for each in client.get(f"{API}/documents").json["items"]] == ["biblical"] * 2
    assert not store.db.value("SELECT 1 FROM jobs WHERE kind = 'rebuild'")
