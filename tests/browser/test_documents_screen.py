from playwright.sync_api import expect

from duckseg.languages import HEBREW
from tests.support.pages import HOME, assert_accessible, delay, open_from_menu
from tests.support.store import ONION, SHADE, add

IS_WAITING = "() => getComputedStyle(document.querySelector('.top'), '::after').animationName === 'waiting'"


def test_paste_rename_delete_and_restore(page, server):
    page.goto("/")
    page.get_by_label("Or paste Hebrew text").fill(SHADE)
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#document-list tbody")).to_contain_text("ישבנו בצל")
    assert server.client().get("documents/1")["text"] == SHADE

    page.get_by_role("button", name="Edit").click()
    dialog = page.locator("#modal dialog")
    dialog.get_by_label("Title").fill("צהריים")
    dialog.get_by_label("Date").fill("soon")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("soon")
    dialog.get_by_label("Date").fill("2024")
    dialog.get_by_label("Category").fill("טיולים")
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.locator("#document-list tbody")).to_contain_text("טיולים")

    page.get_by_role("button", name="Edit").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("link", name="Bin: 1 document").click()
    assert_accessible(page)
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("#document-list tbody")).to_contain_text("צהריים")


def test_a_bad_file_is_named_and_the_rest_go_in(page):
    page.goto("/")
    files = {"מרק.txt": ONION.encode(), "ריק.txt": b"", "old.doc": b"\xd0\xcf\x11\xe0"}
    page.set_input_files(
        "#files", [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )
    expect(page.locator("#jobs")).to_contain_text("Added 1 document.")
    expect(page.locator("#jobs li")).to_contain_text(["ריק.txt", "old.doc"])


def test_a_refused_paste_stays_in_its_box(page):
    page.goto("/")
    page.get_by_label("Or paste Hebrew text").fill("No Hebrew here")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#alerts")).to_contain_text("no Hebrew")
    expect(page.get_by_label("Or paste Hebrew text")).to_have_value("No Hebrew here")


def test_a_form_says_so_when_the_server_is_down(page, server):
    page.goto("/")
    server.stop()
    page.get_by_role("button", name="Try the sample corpus").click()
    expect(page.locator("#alerts")).to_contain_text("cannot be reached")


def test_a_new_project_with_its_own_method_levels_and_affixes(page, server):
    page.goto("/")
    page.get_by_title("Project").click()
    page.get_by_label("Name of a new project").fill("הרצאה")
    page.keyboard.press("Enter")
    expect(page.get_by_title("Project")).to_have_text("הרצאה")
    client = server.client("הרצאה")
    document = client.add("הלכנו לביתם")
    open_from_menu(page, "Settings")
    assert_accessible(page)
    page.locator("[name=method][value=duck]").check()
    page.get_by_label("language").uncheck()
    page.get_by_label("Cut suffixes").uncheck()
    page.get_by_role("button", name="Save").first.click()
    expect(page.locator("#applying")).to_contain_text("Saved and applied")
    assert "language" not in client.get("weights")["weights"]
    assert "language" in server.client().get("weights")["weights"]
    candidates = client.get(f"documents/{document}")["tokens"][1]["candidates"]
    assert not [each for each in candidates if each["pieces"][-1] == "ם"]


def test_weights_reset_refit_and_export(page, server, space):
    document = add(space, SHADE)
    server.client().post("decisions", {"document": document, "spans": [[6, 9]], "pieces": ["ב", "צל"]})
    page.goto(f"{HOME}/weights")
    page.get_by_role("button", name="Reset to 0.5").click()
    expect(page.locator(".cards strong")).to_have_text(["0.500"] * 8)
    page.get_by_role("button", name="Refit").click()
    expect(page.locator("#weights")).to_contain_text("Refitted on 1 ambiguous gold token")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert '"document","ה־",' in download.value.path().read_text("utf-8-sig")


def test_a_chosen_folder_brings_its_subfolders_as_categories(page, server):
    page.goto("/")
    page.set_input_files("#folder", HEBREW / "sample")
    expect(page.locator("#jobs")).to_contain_text("Added 14 documents")
    assert len({each["category"] for each in server.client().get("documents")["items"]}) == 4


def test_settings_show_the_lines_that_a_pattern_would_exclude(page, space):
    add(space, "משה לוי:\nפתחנו.\nמשה לוי:\nסגרנו.", "protocol")
    add(
        space,
        "במקום הסעיף הקודם, שנמחק בשנה שעברה לפי הצעת הוועדה המיוחדת,\nיבוא:\n\nסעיף חדש.",
        "law",
        wrapped=True,
    )
    page.goto(f"{HOME}/settings")
    page.get_by_label("Speaker labels").check()
    expect(page.locator("#preview")).to_contain_text("would exclude 2 lines")
    expect(page.locator("#preview li")).to_have_text(["משה לוי: ×2"])


def test_a_slow_form_shows_the_wait_and_a_second_click_does_nothing(page):
    page.goto("/")
    release, sent = delay(page, "sample"), []
    page.on("request", lambda request: request.method == "POST" and sent.append(request))
    page.get_by_role("button", name="Try the sample corpus").dblclick()
    page.wait_for_function(IS_WAITING)
    release()
    expect(page.locator("#jobs")).to_contain_text("Added 14 documents")
    assert len(sent) == 1


def test_a_slow_export_shows_the_wait_until_it_is_answered(page, space):
    add(space, SHADE)
    page.goto("/")
    release = delay(page, "export?*")
    page.get_by_text("Export", exact=True).click()
    page.get_by_label("Gold only").check()
    page.get_by_role("button", name="Download").click()
    page.wait_for_function(IS_WAITING)
    release()
    expect(page.locator("#alerts")).to_contain_text("No sentence is all gold yet")
    assert not page.evaluate(IS_WAITING)


def test_a_files_cuts_are_reported_across_a_reload_and_shown_in_review(page):
    page.goto("/")
    cuts = "הילדים\tהי|לדים\nישבו\tישבו\nבצל\tב|צל\n".encode()
    page.set_input_files("#files", [{"name": "a.tsv", "mimeType": "text/plain", "buffer": cuts}])
    expect(page.locator("#jobs")).to_contain_text("has cuts of its own")
    page.reload()
    page.locator("#jobs").get_by_role("button", name="Dismiss").click()
    expect(page.locator("#jobs .job")).to_have_count(0)
    page.goto(f"{HOME}/documents/1")
    expect(page.locator("#from-file .pieces span")).to_have_text(["הי", "לדים"])
    assert_accessible(page)
    page.goto(f"{HOME}/review")
    expect(page.locator("#from-file")).to_contain_text("a.tsv")
