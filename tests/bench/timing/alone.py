"""One person with no account: reviewing, every screen, and then all that changes a project."""

import statistics
import subprocess
import time
from io import BytesIO

from duckseg.context.levels import LEVELS
from duckseg.evaluation.effect.report import shipped
from tests.bench.common import median_and_p95, review_times
from tests.bench.timing import changes
from tests.bench.timing.visitor import Visitor
from tests.support.chromium import chromium
from tests.support.server import Server
from tests.support.store import ONION, SHADE
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.quality import audits
from webapp.corpus.team import guidelines

SCREENS = """
    / /static/duck.css ./ bin read sweep review documents/{long} documents/{long}/sweep
    documents/{long}/evidence?at=9 documents/{long}/details weights weights.csv model.duck settings
    documents/{long}/examples?at=9
    search?stem=בית search?stem=מרגולינה search?prefix=ב search/frequencies?of=stems
    effect effect/recurrence-{kind}.svg?source=iahlt effect/recurrence.csv effect/exceptions.csv
    effect/accuracy effect/accuracy-ambiguous.svg effect/accuracy.csv effect/playground
    effect/ladder?document={long}&at=9 effect/ladder.svg?document={long}&at=9
    effect/ladder.csv?document={long}&at=9 guidelines guidelines/edit /first-account
"""
CALLS = """
    api/documents api/queue?limit=1 api/queue?limit=10 api/weights api/learning api/model.duck
    api/search?stem=בית api/search.csv?stem=בית
    api/frequencies?of=stems api/frequencies.csv?of=stems api/documents/{long}
    api/export?format=tsv&document={long}
"""
KEY_TO_PAINT = """() => new Promise(done => {
    const start = performance.now(), place = document.querySelector('#item').dataset.place;
    document.body.dispatchEvent(new KeyboardEvent('keydown', {code: 'Enter', bubbles: true}));
    requestAnimationFrame(() => setTimeout(() => done(
        document.querySelector('#item').dataset.place === place ? null : performance.now() - start)));
})"""


def measure(column):
    longest = max(DocumentList(column.space).page("oldest", -1), key=lambda listing: listing.tokens)
    column.cells["Tokens in the longest document, LONG below"] = f"{longest.tokens:,}"
    start = time.perf_counter()
    with Server(column.data) as server:
        me = Visitor(column, server, {"long": longest.id, "kind": next(iter(shipped().counts.recurrence))})
        me.fetch("./")
        column.served(time.perf_counter() - start)
        column.wait_for_worker()
        for row, times in (
            ("Save a choice and get the next", review_times(server.client(), 200)[0]),
            ("Key to next group painted in Chromium", key_to_paint(server)),
        ):
            column.cells[f"{row}: median; 95th percentile"] = "{:.1f}; {:.1f} ms".format(
                *median_and_p95(times)
            )
        me.look(*SCREENS.split(), *CALLS.split())
        me.look("effect/accuracy", note="its figures", fragment=True)
        column.cells["Server and worker after all that"] = f"{megabytes(server):.0f} MB"
        for part in (decisions, changes.pages, documents, quality, settings):
            part(me)


def key_to_paint(server):
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"{server.url}/projects/default/review")
        page.wait_for_selector("#candidates li")
        times = []
        for _ in range(40):
            times.append(page.evaluate(KEY_TO_PAINT))
            page.wait_for_timeout(150)
    assert None not in times
    return times


def megabytes(server):
    pid = str(server.process.pid)
    listed = subprocess.check_output(["ps", "-o", "rss=", "-p", pid, "--ppid", pid])
    return sum(map(int, listed.split())) / 1024


def added(me, text, **fields):
    """Adds a document off the record, and returns its id."""
    job = me.request("POST", "api/documents", json={"text": text, **fields})[1]["job"]
    me.column.wait_for_worker()
    return me.fetch(job)["documents"][0]


def choices(me, document, rank=0):
    """For each token of the document, its candidate of that rank."""
    return [
        {
            "document": document,
            "span": [each["start"], each["end"]],
            "pieces": each["candidates"][rank]["pieces"],
        }
        for each in me.fetch(f"api/documents/{document}")["tokens"]
    ]


def decisions(me):
    """In the longest document: the median of five, each undone."""
    token = next(each for each in me.fetch("api/documents/{long}")["tokens"] if len(each["candidates"]) > 1)
    target = {"document": me.names["long"], "spans": [[token["start"], token["end"]]]}
    pieces = max((each["pieces"] for each in token["candidates"]), key=len)
    for path, note, body in (
        ("api/decisions", "in LONG", {"pieces": pieces}),
        ("api/remarks", "in LONG", {"kind": "unsure"}),
        ("api/edits", "excluding in LONG", {"kind": "exclude"}),
        ("api/edits", "splitting in LONG", {"kind": "split", "pieces": pieces}),
    ):
        pairs = [
            (me.request("POST", path, json=target | body)[0], me.request("POST", "api/undo", json={})[0])
            for _ in range(5)
        ]
        doing, undoing = map(statistics.median, zip(*pairs, strict=True))
        me.record("POST", path, note, f"{doing:.1f} ms")
        me.record("POST", "api/undo", f"of {path.removeprefix('api/')} {note}", f"{undoing:.1f} ms")
    me.names["action"] = me.request("POST", "api/decisions", json=target | {"pieces": pieces})[1]["id"]
    me.send("DELETE", "api/decisions/{action}")


def documents(me):
    me.post("documents", file=(BytesIO(ONION.encode()), "onion.txt"))
    me.post("documents/paste", text=f"{ONION} {SHADE}")
    me.names["job"] = me.post("api/documents", text=SHADE)["job"].rpartition("/")[2]
    me.look("jobs/{job}", "api/jobs/{job}")
    [me.names["short"]] = me.fetch("api/jobs/{job}")["documents"]
    me.send("DELETE", "jobs/{job}")
    me.post("documents/{long}/details", title="The longest", category="long")
    me.send("DELETE", "documents/{long}")
    me.post("bin/{long}/restore")
    me.send("DELETE", "documents/{short}")
    me.send("DELETE", "bin")
    me.post("documents/sample")


def quality(me):
    document = added(me, SHADE)
    swept = choices(me, document)
    me.post("api/decisions", "a sweep", choices=swept, how="sweep")
    me.post("rulings", cut="ב|צל", reason="Shade is likelier than onions")
    me.look("lint", "rulings")
    me.post("api/dismissals", document=document, spans=[swept[1]["span"]])
    me.post("rulings/withdraw", word="בצל")

    space = me.column.space
    me.post("audit", size=20, machine=1)
    me.names["audit"] = audits.under_way(space)
    me.post("audit/{audit}/discard")
    me.post("audit", size=20, machine=1)
    me.names["audit"] = audit = audits.under_way(space)
    me.look("audit", "audit/drawing")
    while question := audits.next_question(space, audit):
        me.post("api/audit-answers", audit=audit, position=question.position, pieces=question.candidates[0])
    me.post("audit/{audit}/finish")
    me.look("audit", note="its results")

    me.post("releases", name="v1")
    me.post("api/releases", name="v2")
    me.look("releases", "api/releases", "api/releases/v1")
    me.post("releases/v1/delete")


def settings(me):
    me.post("effect/playground", word="בצל", text1=ONION, text2=SHADE, level="document")
    me.post(
        "guidelines", text="# Guidelines\n\nCut every prefix.", version=guidelines.version(me.column.space)
    )
    me.post("settings/preview", speaker_labels=1)
    me.post("settings", "unchanged", method="best", levels=list(LEVELS), shipped_lists=1, cut_suffixes=1)
    document = added(me, "דלא דמלכא")
    me.post(f"documents/{document}/details", "another variety", title="Aramaic", variety="modern")
    for span, pieces in (([0, 3], ["ד", "לא"]), ([4, 9], ["ד", "מלכא"])):
        me.post("api/decisions", "a free cut", document=document, spans=[span], pieces=pieces)
    me.post("weights/affixes", name="ד", ignored=1)
    me.post("api/learning/affixes", name="ד", ignored=False)
    tool = BytesIO("דלא\tד|לא\nדמלכא\tדמלכא\n".encode())
    me.send("POST", "api/documents", "a second opinion", data={"file": (tool, "tool.tsv")})
    me.look("api/queue?limit=1&only=disagreements", "api/export?format=changes")
    me.look("api/search?form=על *", "api/search?stem=בי*")
    me.post("weights/detach", name="tool.tsv")
    me.post("weights/reset", to="shipped")
    me.post("weights/refit")
    me.look("project.duckproject")
    me.post("/projects", name="another")
    whole = BytesIO(me.fetch("/projects/another/project.duckproject"))
    me.post("imported-projects", "an empty one", file=(whole, "another.duckproject"), name="moved")
    me.send("DELETE", "/projects/moved/settings")
    me.send("DELETE", "/projects/another/settings")
