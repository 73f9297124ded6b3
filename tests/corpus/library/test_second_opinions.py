"""Files' cuts as second opinions: attached, weighed, queued, searched and audited."""

import csv
import io
import random
from itertools import islice

import pytest

from duckseg.text.document import Document
from tests.corpus.library.test_file_cuts import ODD, bring, exported, rows
from tests.corpus.library.test_versions import bring as bring_again
from tests.corpus.library.test_versions import bring_tsv
from tests.corpus.search.test_search import found, lines
from tests.formats.helpers import read
from tests.support.store import ONION, SHADE, add, choose, import_all, probability, spans_of, verdicts_of
from webapp.corpus.library import attaching, changes, corrections, maintenance
from webapp.corpus.library.importing import Report, import_items
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.library.updating import Versions
from webapp.corpus.quality import audits
from webapp.corpus.review import edits, queue, undo
from webapp.corpus.review.filters import Filter
from webapp.corpus.scoring import learning_report
from webapp.corpus.text import documents, second_opinions
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker

ONION_CUT = (
    "קניתי בצל ב|שוק . ה|בצל היה חריף , ו|בצל חריף טוב ל|מרק . קצצתי בצל אחד ו|טיגנתי את ה|בצל ב|שמן ."
)
DISAGREEMENTS = Filter(only="disagreements")


def tsv(barred):
    return "".join(f"{each.replace('|', '')}\t{each}\n" for each in barred.split())


def attach(space, barred, name="tool.tsv"):
    return bring(space, name, tsv(barred))


def opinions(space, document):
    copy = open_copy(space, document)
    tokens = copy.tokens_under([(0, len(copy.text))])
    readings = second_opinions.readings(space.db, copy, tokens)
    return " ".join("|".join(each.pieces) for token in tokens.tolist() for each in readings[token])


def asked(space, where=DISAGREEMENTS):
    return [item.word for item in queue.next_items(space.reopened(), 50, where)]


def test_a_tools_output_attaches_by_its_text_and_changes_no_export(space):
    document = add(space, ONION)
    before = rows(space)
    report = attach(space, ONION_CUT.replace("ב|שוק", "בשוק"))
    assert (report.documents, report.attached, report.errors) == ([document], [document], [])
    assert len(documents.live(space)) == 1
    assert opinions(space, document) == ONION_CUT.replace("ב|שוק", "בשוק").replace(" .", "").replace(" ,", "")
    assert rows(space)[2] == before[2] == "ב|שוק machine"
    assert verdicts_of(space, document) == {}


def test_the_same_output_again_is_no_news_and_a_changed_one_replaces_it(space):
    document = add(space, ONION)
    attach(space, ONION_CUT)
    again = attach(space, ONION_CUT)
    assert (again.unchanged, again.documents, again.errors) == (1, [], [])
    attach(space, ONION_CUT.replace("ב|שוק", "בשוק"))
    assert opinions(space, document).split()[:4] == ["קניתי", "בצל", "בשוק", "ה|בצל"]


def test_it_attaches_by_id_despite_other_tokens_points_and_a_few_letters(space):
    document = add(space, "בְּבֵית־הַסֵּפֶר למדו. " + ONION, "doc")
    output = "ב בית - ה|ספר למדו " + ONION_CUT.replace("ל|מרק", "ל|מרקים").replace("ה|בצל היה", "ה|בצלהיה")
    report = attach(space, output, "doc.tsv")
    assert report.attached == [document]
    assert report.notes[0].endswith("no cuts for: 1.")
    said = opinions(space, document).split()
    assert said[:2] == ["בְּ|בֵית", "הַ|סֵּפֶר"]
    assert "ה|בצל היה חריף ו|בצל חריף טוב קצצתי" in " ".join(said)


def test_another_text_of_the_same_name_or_opening_is_a_document_of_its_own(space):
    add(space, ONION, "doc")
    assert attach(space, "ישבנו ב|צל ה|עץ", "doc.tsv").attached == []
    assert attach(space, ONION_CUT + " ו|אחר כך אכלנו").attached == []
    assert len(documents.live(space)) == 3


def test_a_text_and_its_cuts_may_come_together(space):
    [document] = import_all(space, [*read("tool.tsv", tsv(ONION_CUT)), Document("a", ONION, "a")]).documents
    assert open_copy(space, document).text == ONION
    assert opinions(space, document).startswith("קניתי בצל ב|שוק")


def test_an_opinion_moves_its_own_token_and_offers_its_cut(space):
    document = add(space, ONION)
    before = probability(space, document, "ב|צל")
    attach(space, ONION_CUT.replace("קניתי בצל", "קני|תי ב|צל"))
    assert probability(space, document, "ב|צל") > before
    assert 0.005 < probability(space, document, "קני|תי") < 0.2


def test_disagreements_have_a_filter_and_come_early(space):
    document = add(space, ONION + " " + SHADE)
    ours = " ".join(row.split()[0] for row in rows(space))
    assert asked(space) == []
    place = asked(space, Filter()).index("בשוק")
    attach(space, ours.replace("ב|שוק", "בשוק"))
    assert asked(space) == ["בשוק"]
    assert asked(space, Filter()).index("בשוק") < place
    action = choose(space, document, "ב|שוק")
    Worker(space.db).finish()
    assert asked(space) == []
    undo.undo(space, action)
    Worker(space.db).finish()
    assert asked(space) == ["בשוק"]


def test_a_documents_own_wrong_cuts_head_the_queue_and_count_as_errors(space):
    barred = ["ה|ילדים"] * 40
    barred[33] = "הילדים"
    bring(space, "a.tsv", tsv(" ".join(barred) + " ב|צל"))
    for where in (Filter(), DISAGREEMENTS):
        item = queue.next_items(space, 1, where)[0]
        assert item.spans[0] == (33 * 7, 33 * 7 + 6)
    assert len(item.spans) == 1
    assert DocumentList(space).totals()[1].errors > 0.8


@pytest.mark.parametrize("is_right", [True, False])
def test_trust_is_learnt_from_decisions_and_goes_with_the_file(space, is_right):
    chance = random.Random(1)
    words = ["בצל", "שמן", "לבן", "מלח", "כבד", "ברק", "שבר", "לחם", "משה", "בקר", "כלב", "שמר", "מטר", "ברד"]
    truth = [chance.choice([word, f"{word[0]}|{word[1:]}"]) for word in words]
    other = [
        word if "|" in each else f"{word[0]}|{word[1:]}" for word, each in zip(words, truth, strict=True)
    ]
    document = add(space, " ".join([*words, "בשר"]))

    def pull():
        """How much likelier the file makes its cut of a word that nobody has decided."""
        with_file = probability(space, document, "ב|שר")
        space.db.run("UPDATE file_cuts SET cuts = NULL WHERE start = 56")
        without = probability(space, document, "ב|שר")
        space.db.run("UPDATE file_cuts SET cuts = '1' WHERE start = 56")
        return with_file / (1 - with_file) / (without / (1 - without))

    attach(space, " ".join([*(truth if is_right else other), "ב|שר"]))
    first = pull()
    for reading in truth:
        choose(space, document, reading)
    Worker(space.db).finish()
    assert pull() > 2 * first if is_right else pull() < 1 < first
    [listed] = attaching.listed(space, learning_report.load(space))
    assert listed[:5] == ("tool.tsv", True, 1, 14, 14 * is_right)
    attaching.detach(space, "tool.tsv")
    Worker(space.db).finish()
    assert (opinions(space, document), asked(space)) == ("", [])


def test_a_file_earns_no_trust_by_gold_that_it_may_have_copied(space):
    bring(space, "gold.tsv", ODD, gold=True)
    choose(space, add(space, ONION), "בצל")
    attach(space, ONION_CUT)
    Worker(space.db).finish()
    assert [each.decided for each in attaching.listed(space, learning_report.load(space))] == [0]


def test_a_new_version_does_not_make_older_gold_count_for_a_file(space):
    document = add(space, ONION)
    choose(space, document, "בצל")
    attach(space, ONION_CUT)
    choose(space, document, "ב|שוק")
    corrections.mend(space, document, spans_of(space, document, "קניתי")[0], "רכשתי")
    Worker(space.db).finish()
    assert [each.decided for each in attaching.listed(space, learning_report.load(space))] == [1]


def test_an_updated_file_earns_no_trust_by_the_gold_that_moved_to_it(space):
    [document] = bring_tsv(space, ONION_CUT).documents
    choose(space, document, "בצל")
    assert bring_tsv(space, ONION_CUT.replace("קניתי", "רכשתי")).replaced
    Worker(space.db).finish()
    assert attaching.listed(space, learning_report.load(space)) == []


@pytest.mark.parametrize("text", [ONION, ONION.replace("אחד", "אחר"), None])
def test_an_update_of_a_folder_never_puts_a_tools_output_in_place_of_the_text(space, text):
    def folder(text):
        return [*read("a.tsv", "# newdoc id = b\n" + tsv(ONION_CUT)), *(read("b.txt", text) if text else ())]

    bring_again(space, folder(ONION))
    report = bring_again(space, folder(text))
    [header] = documents.live(space)
    assert not report.errors and len(report.replaced) == (text not in (ONION, None))
    assert documents.text_of(space.db, header.id) == (text or ONION)
    assert "file" not in exported(space) and "ב|שוק" in opinions(space, header.id)


def folder_of(text, output=ONION_CUT, id="b", output_first=True):
    items = [*read("a.tsv", f"# newdoc id = {id}\n" + tsv(output)), *read("b.txt", text)]
    return items if output_first else items[::-1]


def in_batches(space, items, size):
    report = Report()
    list(import_items(space, items, report, batch_size=size, versions=Versions(update=True)))
    return report


@pytest.mark.parametrize("size", [1, 10_000])
@pytest.mark.parametrize("output_first", [True, False])
def test_a_tools_output_is_an_opinion_wherever_the_batches_end(space, size, output_first):
    misspelt, more = ONION_CUT.replace("אחד", "אחת"), " אחר כך אכלנו את המרק בשמחה רבה"
    for text, output in ((ONION, misspelt), (ONION, misspelt), (ONION + more, misspelt + more)):
        report = in_batches(space, folder_of(text, output, output_first=output_first), size)
        [header] = documents.live(space)
        assert (documents.text_of(space.db, header.id), report.errors) == (text, [])
        assert len(report.replaced) == (text != ONION) and "ב|שוק" in opinions(space, header.id)


def test_an_output_with_another_id_waits_for_the_text_with_its_letters(space):
    [document] = in_batches(space, folder_of(ONION, id="other"), 1).documents
    assert open_copy(space, document).text == ONION and "ב|שוק" in opinions(space, document)


def test_an_output_for_a_much_older_text_does_not_bring_that_text_back(space):
    text = ONION.replace("קניתי", "אתמול בבוקר השכם הלכנו וקנינו")
    document = add(space, text, "b")
    assert not in_batches(space, folder_of(text), 1).replaced
    assert open_copy(space, document).text == text


@pytest.mark.parametrize("steps", range(1, 9))
def test_an_interrupted_import_resumes_and_keeps_the_order_of_the_documents(space, steps):
    items = [*read("0.txt", SHADE), *read("1.tsv", ODD), *folder_of(ONION)]
    report = Report()
    list(islice(import_items(space, items, report, batch_size=1), steps))
    list(import_items(space, items, report, batch_size=1))
    assert [header.name for header in documents.live(space)] == ["0", "1", "b"]
    assert (report.read, report.unchanged, report.errors) == (4, 0, [])
    assert "ב|שוק" in opinions(space, report.documents[-1])


def test_an_opinion_follows_a_mended_text_and_is_still_not_exported(space):
    document = add(space, ONION)
    attach(space, ONION_CUT.replace("ב|שוק", "בשוק"))
    corrections.mend(space, document, spans_of(space, document, "קניתי")[0], "רכשנו את")
    Worker(space.db).finish()
    assert opinions(space, documents.live(space)[0].id).startswith("בצל בשוק ה|בצל")
    assert "file" not in exported(space)


def test_search_goes_by_what_an_export_writes(space):
    [document] = bring(space, "a.tsv", ODD + "19\t1|9\n").documents
    as_brought = ["הילדים file", "א|דיר file", "עץ settled", "ב|בית file", "1|9 file"]
    assert rows(space) == as_brought
    assert [line.status for line in lines(space)] == [row.split()[1] for row in as_brought]
    assert found(space, status="file") == "הילדים א|דיר ב|בית 1|9"
    assert (found(space, stem="דיר"), found(space, stem="ילדים"), found(space, status="machine")) == (
        "א|דיר",
        "",
        "",
    )
    action = choose(space, document, "ה|ילדים")
    assert found(space, stem="ילדים") == "ה|ילדים"
    undo.undo(space, action)
    for catch_up in (lambda: None, Worker(space.db).finish, lambda: maintenance.rebuild_project(space, id)):
        catch_up()
        assert found(space, stem="הילדים", status="file") == "הילדים"


def test_an_audit_judges_the_files_cuts_in_a_stratum_of_their_own(space):
    bring(space, "a.tsv", ODD)
    audits.start(space, 20, seed=1)
    Worker(space.db).finish()
    drawn = space.db.rows("SELECT stratum, cuts FROM audit_items ORDER BY start")
    assert list(map(tuple, drawn)) == [("file", ""), ("file", "1"), ("settled", ""), ("file", "1")]


def test_the_list_of_changes_has_all_that_people_changed_and_nothing_else(space):
    def listed():
        table = csv.DictReader(io.StringIO(changes.as_csv(space).decode("utf-8-sig")))
        return [(row["change"], row["in the file"], row["now"], bool(row["by"])) for row in table]

    [document] = bring(space, "a.tsv", ODD + "גםכן\tגםכן\nוב-11\tו|ב-11\n").documents
    choose(space, add(space, SHADE), "ב|צל")
    choose(space, document, "ב|בית")
    assert listed() == []
    choose(space, document, "ה|ילדים")
    edits.edit(space, "exclude", document, spans_of(space, document, "עץ"))
    edits.edit(space, "split", document, spans_of(space, document, "גםכן"), ["גם", "כן"])
    assert listed() == [
        ("cuts", "הילדים", "ה|ילדים", True),
        ("excluded", "no", "yes", True),
        ("tokens", "גםכן", "גם כן", True),
    ]
