"""A walk through every screen, in a project where all that users wrote is Hebrew."""

import time
from io import BytesIO

from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.support.pages import HOME, press
from tests.support.quality import sweep
from tests.support.store import ONION, SHADE, add, choose, spans_of
from tests.support.team import PASSWORD, Team, join, withdraw_all
from webapp.corpus.library import corrections, filing, sheets
from webapp.corpus.quality import audits, practice
from webapp.corpus.quality.release import archives
from webapp.corpus.review import edits
from webapp.corpus.storage import jobs
from webapp.corpus.team import assignments
from webapp.corpus.text import versions

PEOPLE = {"אורנה": "owner", "דן": "adjudicator", "אבי": "annotator", "בת": "annotator"}


def walk(page, space):
    """Yields a name whenever the page shows another screen. It finds nothing by its words."""

    def visit(screens):
        for name, path in screens.items():
            assert page.goto(path if path.startswith("/") else f"{HOME}/{path}").ok, path
            expect(page.locator(".job > progress, #queue-wait:visible")).to_have_count(0)
            yield name

    yield from visit({"empty": "", "no text": "read", "first account": "/first-account"})
    page.goto(f"{HOME}/documents/99")
    yield "error"
    onion, shade = add(space, ONION, "מרק", category="בישול"), add(space, SHADE, "טיול", date="2020")
    filing.delete(space, add(space, "מסמך ישן", "ישן"))
    page.goto(f"{HOME}/")
    files = {"ריק": "...", "חדש": "הבצל גדל בגינה ליד הבית."}
    page.locator("#files").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    )
    expect(page.locator(".job.trouble")).to_be_visible()
    yield "documents"
    page.locator('[hx-get$="/details"]').first.click()
    expect(page.locator("dialog[open]")).to_be_visible()
    yield "details"
    yield from _deciding(page, onion)
    choose(space, onion, "ב|צל", 0)
    choose(space, onion, "בצל", 1)
    sweep(space, shade)
    archives.start(space, "1.0")
    _await_jobs(space)
    yield from visit(
        {
            "sweep": "sweep",
            "bin": "bin",
            "search": "search",
            "concordance": "search?stem=צל",
            "frequencies": "search/frequencies?of=stems",
            "learning": "weights",
            "effect": "effect",
            "own accuracy": "effect/accuracy",
            "shipped effect": "effect?source=iahlt",
            "accuracy": "effect/accuracy?source=iahlt",
            "ladder": f"effect/ladder?document={shade}&word=בצל",
            "playground": "effect/playground",
            "lint": "lint",
            "rulings": "rulings",
            "releases": "releases",
            "sheets": "sheets",
            "settings": "settings",
        }
    )
    yield from visit(
        {"sheet": f"sheets/{_edited_sheet(space)}", "versions": f"documents/{_mended(space, onion)}/versions"}
    )
    audits.start(space, 20)
    _await_jobs(space)
    yield from visit({"audit": "audit"})
    audit = audits.under_way(space)
    while question := audits.next_question(space, audit):
        audits.answer(space, audit, question.position, [question.word])
    audits.finish(space, audit)
    yield from visit({"audit result": "audit"})
    blind = _teamwork(space)
    yield from visit({"sign in": "/sign-in"})
    page.locator("[name=name]").fill("אורנה")
    page.locator("[name=password]").fill(PASSWORD)
    press(page, "Enter")
    expect(page.locator(".account")).to_be_visible()
    team_screens = ("work", "assignments", "people", "agreement", "guidelines", "guidelines/edit", "/account")
    yield from visit({path.strip("/").replace("/", " "): path for path in (*team_screens, "adjudication")})
    page.locator('[hx-get$="/withdrawal"]').click()
    expect(page.locator("dialog[open]")).to_be_visible()
    yield "withdrawal"
    practice.add(space, shade)
    yield from visit({"opened": f"work/{blind}", "practice": "practice", "question": f"practice/{shade}"})
    press(page, "Digit2")
    expect(page.locator("#step [data-key=Enter]")).to_be_visible()
    yield "answer"
    yield from visit({"answers": f"practice/{shade}/answers"})


def _await_jobs(space):
    deadline = time.monotonic() + 60
    while jobs.under_way(space):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def _deciding(page, document):
    page.goto(f"{HOME}/documents/{document}?at={ONION.index('בצל')}")
    expect(page.locator("#evidence > *").first).to_be_attached()
    yield "read"
    press(page, "KeyI")
    yield "evidence"
    press(page, "KeyI")
    for name, key in (("cuts", "KeyE"), ("unsure", "KeyU"), ("examples", "KeyC"), ("keys", "Shift+Slash")):
        press(page, key)
        expect(page.locator("dialog[open]")).to_be_visible()
        yield name
        press(page, "Escape")
    page.goto(f"{HOME}/review#tour")
    expect(page.locator("#item")).to_be_visible()
    yield "tour"
    page.goto(f"{HOME}/review?only=")
    expect(page.locator("#item")).to_be_visible()
    press(page, "Shift+Digit2")
    expect(page.locator("#aftermath")).to_be_visible()
    page.locator("#more summary").click()
    yield "review"
    page.locator("h1").click()
    press(page, "KeyZ")
    expect(page.locator("#aftermath")).to_be_hidden()
    press(page, "KeyZ")
    expect(page.locator("#alerts .alert")).to_be_visible()
    yield "refused"


def _mended(space, document):
    span = spans_of(space, document, "בצל")[0]
    corrections.mend(space, document, span, "שום")
    _await_jobs(space)
    return versions.current(space.db, document)


def _edited_sheet(space):
    book = load_workbook(BytesIO(sheets.export(space)))
    for cell in (cell for row in book.active for cell in row):
        cell.value = {"ב|שוק": "בשוק", "ה|עץ": "ה|עצים"}.get(cell.value, cell.value)
    book.save(file := BytesIO())
    file.seek(0)
    job = sheets.submit(space, "גיליון.xlsx", file)
    _await_jobs(space)
    return job


def _teamwork(space):
    team = Team(*(join(space, name, role) for name, role in PEOPLE.items()))
    document = team.make_blind(add(team.owner, f"{ONION} סוף.", "שוק"), hidden_from=1)
    edits.edit(team.avi, "split-sentence", document, spans_of(team.avi, document, "ובצל"))
    for person, readings in ((team.avi, ("ב|צל", "ב|שוק")), (team.bat, ("בצל", "ב|שוק", "ו|בצל"))):
        for reading in readings:
            choose(person, document, reading)
    for person in (team.avi, team.bat):
        assignments.set_finished(person, document, True)
    _await_jobs(space)
    assignments.hand_out(team.owner, other := add(team.owner, f"{SHADE} סוף.", "יער"), [team.owner.person], 0)
    choose(team.judge, other, "ב|צל")
    withdraw_all(team, team.judge)
    return document
