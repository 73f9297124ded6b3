"""A walk through every screen, dialog and notable state. All that the users in it write is Hebrew."""

from io import BytesIO
from unittest.mock import patch

from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.support.pages import HOME, press
from tests.support.quality import sweep
from tests.support.store import ONION, SHADE, add, await_worker, choose, spans_of
from tests.support.team import PASSWORD, Team, join, withdraw_all
from webapp.corpus.library import corrections, filing, projects, sheets
from webapp.corpus.quality import audits, practice, rulings
from webapp.corpus.quality.release import archives
from webapp.corpus.review import edits
from webapp.corpus.review.rereading import status
from webapp.corpus.team import assignments
from webapp.corpus.text import versions
from webapp.views.app import create_app

PEOPLE = {"אורנה": "owner", "דן": "adjudicator", "אבי": "annotator", "בת": "annotator"}
ENCODER_STATES = {
    "no encoder": status.Status(0, 0, 2, has_encoder=False, failure=None),
    "encoder at work": status.Status(1200, 3400, 0, has_encoder=True, failure=None),
    "encoder stopped": status.Status(1200, 3400, 0, has_encoder=True, failure="אין די זיכרון."),
    "encoder done": status.Status(3400, 3400, 0, has_encoder=True, failure=None),
}


def walk(page, space):
    """Yields a name whenever the page shows another screen. It finds nothing by its words."""
    yield from _visit(page, {"empty": "", "no text": "read", "first account": "/first-account"})
    yield from _visit(page, {f"empty {each}": each for each in ("lint", "rulings", "audit", "releases")})
    yield from _visit(page, {"empty learning": "weights", "empty ladder": "effect/ladder"})
    page.goto(f"{HOME}/documents/99")
    yield "error"
    yield from _sample(page, projects.create(space.db, "דוגמה"))
    onion, shade = add(space, ONION, "מרק", category="בישול"), add(space, SHADE, "טיול", date="2020")
    yield from _documents(page, space)
    yield from _deciding(page, onion)
    yield from _studying(page, space, onion, shade)
    yield from _as_owner(page, space, shade)
    yield from _as_annotator(page, shade)


def _visit(page, screens):
    for name, path in screens.items():
        assert page.goto(path if path.startswith("/") else f"{HOME}/{path}").ok, path
        expect(page.locator(".job > progress, #queue-wait:visible")).to_have_count(0)
        yield name


def _dialogs(page, keys):
    for name, key in keys.items():
        press(page, key)
        expect(page.locator("dialog[open]")).to_be_visible()
        yield name
        press(page, "Escape")


def _menu(page, name, selector):
    page.locator(f"{selector} > summary").click()
    yield name
    page.locator(f"{selector} > summary").click()


def _await_evidence(page):
    expect(page.locator("#candidates .support").first).to_be_attached()


def _sample(page, space):
    home = f"/projects/{space.name}"
    page.goto(f"{home}/")
    page.locator('[hx-post$="/sample"]').click()
    expect(page.locator("#document-list tbody tr")).to_have_count(14)
    yield "sample"
    page.locator('#jobs [href$="#tour"]').click()
    _await_evidence(page)
    yield "tour"
    yield from _dialogs(page, {"guidelines dialog": "KeyG"})
    page.locator("#tour button").click()
    for _ in range(42):
        expect(page.locator("#item")).to_be_visible()
        press(page, "Enter")
    expect(page.locator("#save-status")).to_have_attribute("data-state", "saved")
    document = add(space, "דלא דמלכא", "ארמית", variety="modern")
    for reading in ("ד|לא", "ד|מלכא"):
        choose(space, document, reading)
    await_worker(space)
    yield from _visit(page, {"learnt": f"{home}/weights"})


def _upload(page, files):
    page.goto(f"{HOME}/")
    page.locator("#files").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    )


def _documents(page, space):
    filing.delete(space, add(space, "מסמך ישן", "ישן"))
    other_cuts = ["הבצל", "גדל", "ב|גינה", "ל|יד", "ה|בית", "."]
    _upload(page, {"ריק": "...", "חדש": "הבצל גדל בגינה ליד הבית."})
    expect(page.locator(".job.trouble")).to_be_visible()
    expect(page.locator("#document-list tbody tr")).to_have_count(3)
    yield "documents"
    yield from _menu(page, "export", "#document-list .menu")
    yield from _menu(page, "projects", "#projects")
    page.locator('[hx-get$="/details"]').first.click()
    expect(page.locator("dialog[open]")).to_be_visible()
    yield "details"
    _upload(page, {"כלי.tsv": "".join(f"{each.replace('|', '')}\t{each}\n" for each in other_cuts)})
    expect(page.locator(".job.done")).to_be_visible()
    yield "attached"
    page.goto(f"{HOME}/review?only=disagreements")
    expect(page.locator("#candidates .from-file")).to_be_visible()
    yield "second opinion"
    # The server's machine may have an encoder or not, so these are drawn here.
    client = create_app(space.db.store).test_client()
    language = {"Accept-Language": page.locator("html").get_attribute("lang")}
    for name, state in ENCODER_STATES.items():
        with patch.object(status, "shown", return_value=state):
            html = client.get(f"{HOME}/", headers=language).text.replace("every 1500ms", "none")
        page.route(
            f"**{HOME}/",
            lambda route, _, html=html: route.fulfill(body=html, content_type="text/html"),
            times=1,
        )
        page.goto(f"{HOME}/")
        yield name


def _deciding(page, document):
    page.goto(f"{HOME}/documents/{document}?at={ONION.index('בצל')}")
    _await_evidence(page)
    yield "read"
    press(page, "KeyI")
    page.locator(".panel .more summary").click()
    yield "evidence"
    press(page, "KeyI")
    yield from _dialogs(
        page, {"cuts": "KeyE", "unsure": "KeyU", "no examples": "KeyC", "keys": "Shift+Slash"}
    )
    yield from _dialogs(page, {"note": "KeyN", "typo": "KeyT", "mend": "Shift+KeyT", "pattern": "KeyP"})
    page.goto(f"{HOME}/review")
    _await_evidence(page)
    page.route("**/decisions", lambda route: route.abort())
    press(page, "Shift+Digit2")
    expect(page.locator("#save-status")).to_have_attribute("data-state", "unsaved")
    yield "not saved"
    page.unroute("**/decisions")
    expect(page.locator("#aftermath")).to_be_visible()
    yield from _menu(page, "review", "#more")
    press(page, "KeyZ")
    expect(page.locator("#aftermath")).to_be_hidden()
    press(page, "KeyZ")
    expect(page.locator("#alerts .alert")).to_be_visible()
    yield "refused"
    yield from _visit(page, {"end of the queue": "review?only=unsure"})


def _studying(page, space, onion, shade):
    choose(space, onion, "ב|צל", 0)
    choose(space, onion, "בצל", 1)
    sweep(space, shade)
    rulings.rule(space, "ב|שוק", "תחילית רגילה, גם לפני שם של מקום.")
    archives.start(space, "1.0")
    await_worker(space)
    yield from _visit(page, {"ruling": f"documents/{onion}?at={ONION.index('בשוק')}"})
    yield from _visit(page, {"decided": f"documents/{onion}?at={ONION.index('בצל')}"})
    yield from _dialogs(page, {"examples": "KeyC"})
    yield from _visit(
        page,
        {
            "sweep": f"documents/{onion}/sweep",
            "swept": "sweep",
            "bin": "bin",
            "search": "search",
            "concordance": "search?stem=צל",
            "no hits": "search?stem=פיל",
            "frequencies": "search/frequencies?of=stems",
            "learning": "weights",
        },
    )
    yield from _menu(page, "weights in detail", "#weights > .more")
    yield from _visit(
        page,
        {
            "effect": "effect",
            "own accuracy": "effect/accuracy",
            "shipped effect": "effect?source=iahlt",
            "accuracy": "effect/accuracy?source=iahlt",
            "ladder": f"effect/ladder?document={shade}&word=בצל",
            "playground": "effect/playground",
            **{each: each for each in ("lint", "rulings", "releases", "sheets", "settings")},
        },
    )
    yield from _visit(page, {"sheet": f"sheets/{_edited_sheet(space)}"})
    yield from _visit(page, {"versions": f"documents/{_mended(space, onion)}/versions"})
    audits.start(space, 20)
    await_worker(space)
    yield from _visit(page, {"audit": "audit"})
    audit = audits.under_way(space)
    while question := audits.next_question(space, audit):
        audits.answer(space, audit, question.position, [question.word])
    yield from _visit(page, {"audit answered": "audit"})
    audits.finish(space, audit)
    yield from _visit(page, {"audit result": "audit"})


def _mended(space, document):
    corrections.mend(space, document, spans_of(space, document, "בצל")[0], "שום")
    await_worker(space)
    return versions.current(space.db, document)


def _edited_sheet(space):
    book = load_workbook(BytesIO(sheets.export(space)))
    for cell in (cell for row in book.active for cell in row):
        cell.value = {"ב|שוק": "בשוק", "ה|עץ": "ה|עצים"}.get(cell.value, cell.value)
    book.save(file := BytesIO())
    file.seek(0)
    job = sheets.submit(space, "גיליון.xlsx", file)
    await_worker(space)
    return job


def _sign_in(page, name, password=PASSWORD):
    page.context.clear_cookies()
    page.goto("/sign-in")
    page.locator("[name=name]").fill(name)
    page.locator("[name=password]").fill(password)
    press(page, "Enter")
    expect(page.locator(".account" if password == PASSWORD else "main .trouble")).to_be_visible()


def _as_owner(page, space, exercise):
    team = Team(*(join(space, name, role) for name, role in PEOPLE.items()))
    yield from _visit(page, {"sign in": "/sign-in"})
    _sign_in(page, "אורנה", "לא נכון")
    yield "wrong password"
    _sign_in(page, "אורנה")
    to_fill = ("work", "assignments", "agreement", "adjudication", "practice")
    yield from _visit(page, {f"empty {each}": each for each in to_fill})
    opened = _teamwork(team)
    practice.add(space, exercise)
    paths = ("people", "guidelines", "guidelines/edit", "/account", *to_fill)
    yield from _visit(page, {path.strip("/").replace("/", " "): path for path in paths})
    page.goto(f"{HOME}/adjudication")
    page.locator('[hx-get$="/withdrawal"]').click()
    expect(page.locator("dialog[open]")).to_be_visible()
    yield "withdrawal"
    yield from _visit(page, {"opened": f"work/{opened}"})


def _teamwork(team):
    document = team.make_blind(add(team.owner, f"{ONION} סוף.", "שוק"), hidden_from=1)
    edits.edit(team.avi, "split-sentence", document, spans_of(team.avi, document, "ובצל"))
    for person, readings in ((team.avi, ("ב|צל", "ב|שוק")), (team.bat, ("בצל", "ב|שוק", "ו|בצל"))):
        for reading in readings:
            choose(person, document, reading)
    for person in (team.avi, team.bat):
        assignments.set_finished(person, document, True)
    await_worker(team.owner)
    assignments.hand_out(team.owner, other := add(team.owner, f"{SHADE} סוף.", "יער"), [team.owner.person], 0)
    team.make_blind(add(team.owner, f"{SHADE} בבוקר חזרנו הביתה.", "מדבר"), hidden_from=2)
    choose(team.judge, other, "ב|צל")
    withdraw_all(team, team.judge)
    return document


def _as_annotator(page, exercise):
    _sign_in(page, "אבי")
    yield from _visit(page, {"annotator's documents": "", "annotator's work": "work"})
    yield from _menu(page, "account menu", ".account")
    press(page, "Enter")
    _await_evidence(page)
    yield "blind"
    yield from _visit(page, {"annotator's review": "review?mine=1"})
    page.goto(f"{HOME}/settings")
    yield "forbidden"
    yield from _visit(page, {"annotator's practice": "practice", "question": f"practice/{exercise}"})
    press(page, "Digit2")
    expect(page.locator("#step [data-key=Enter]")).to_be_visible()
    yield "answer"
    yield from _visit(page, {"answers": f"practice/{exercise}/answers"})
