"""A text changes, and the work on it moves to the new version."""

from io import BytesIO
from itertools import count, product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from duckseg.errors import Conflict, NotFound, UserError
from duckseg.formats.reading import read_file
from duckseg.text.document import Document
from tests.corpus.search.test_search import lines
from tests.corpus.test_invariants import perform, state, steps, texts
from tests.formats.test_tei import tei
from tests.support.store import ONION, SHADE, add, choose, spans_of, verdicts_of
from tests.support.team import withdraw_all
from webapp.corpus.learned import weights
from webapp.corpus.library import corrections, exporting, filing, maintenance, projects
from webapp.corpus.library.importing import Report, import_items
from webapp.corpus.library.listing import DocumentList
from webapp.corpus.library.updating import Versions
from webapp.corpus.quality import audits
from webapp.corpus.quality.release import archives, splits
from webapp.corpus.review import decisions, undo
from webapp.corpus.review.decisions import Choice
from webapp.corpus.review.edits import edit
from webapp.corpus.storage import jobs, log
from webapp.corpus.team import agreement, assignments, progress, withdrawals
from webapp.corpus.text import documents, file_cuts, versions
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker

OPENING = "פתיחה חדשה לסיפור הזה.\n"
MENDED = OPENING + SHADE.replace("מהצל", "מהבית")
shares_a_store = settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
numbers = count()


def bring(space, items, update=True):
    report = Report()
    list(import_items(space, items, report, versions=Versions(update)))
    return report


def update(space, text, title="document"):
    report = bring(space, [Document(title, text, title)])
    assert not report.errors
    [document] = report.replaced
    return document


def bring_tsv(space, rows, gold=False):
    content = "".join(f"{row.replace('|', '')}\t{row}\n" for row in rows.split())
    return bring(space, read_file("a.tsv", BytesIO(content.encode()), gold))


def finished(space, job):
    Worker(space.db).finish()
    result = jobs.get(space, job).result
    assert not result["errors"]
    return result["documents"][0]


def readings(space, document):
    return list(verdicts_of(space, document).values())


def is_sound(space):
    problems = maintenance.rebuild_project(space.reopened(), lambda _: None)
    return not problems and not maintenance.damage(space.db)


def test_work_moves_with_its_authors_and_the_rest_is_listed_and_queued(team):
    space, old = team.owner, add(team.owner, SHADE)
    choose(team.avi, old, "ב|צל")
    choose(team.avi, old, "ה|צל")
    choose(team.bat, old, "הצל")
    choose(team.bat, old, "מ|ה|צל")
    decisions.remark(team.bat, "note", old, spans_of(space, old, "הכלב"), "כלב של מי?")
    edit(team.avi, "exclude", old, spans_of(space, old, "ונרדם"))
    report = bring(space, [Document("document", MENDED)])
    [new] = report.replaced

    assert verdicts_of(space, new) == {MENDED.index("בצל"): "ב|צל", MENDED.index("הצל"): "disputed"}
    copy = open_copy(space, new)
    assert copy.words(copy.table.excluded.nonzero()[0]) == ["ונרדם"]
    [[note]] = decisions.remarks(space, copy).values()
    assert (note.person, note.spans) == (team.bat.person, spans_of(space, new, "הכלב"))
    before, after = (log.standing(space.db, each, ["choice"]) for each in (old, new))
    assert [(each.person, each.time) for each in after] == [(each.person, each.time) for each in before[:3]]
    [version] = versions.earlier(space.db, documents.find(space, new))
    assert version.unmoved == [("מהצל", "choice", "מ|ה|צל", "Bat", MENDED.index(" מהבית"))]
    assert "moved to the new version: 5. Left behind on changed tokens: 1." in report.notes[0]
    [listing] = DocumentList(space).page("oldest", -1)
    assert (listing.id, listing.open) == (new, listing.ambiguous - 2)
    assert documents.text_of(space.db, old) == SHADE
    assert is_sound(space)


STEMS = ["".join(letters) for letters in product("גדזחטסעקר", repeat=2)]
edits = st.dictionaries(st.integers(0, 9), st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=5)


@shares_a_store
@given(st.lists(st.sampled_from(["בצל", "הצל", "ובצל", "לביתם"]), min_size=10, max_size=10), edits)
def test_after_random_edits_each_decision_on_an_unchanged_token_is_on_it_and_on_no_other(store, words, edits):
    """The ambiguous words recur, each with cuts of its own. An edit deletes and inserts tokens at one."""
    space, stems = projects.create(store.db, f"project {next(numbers)}"), iter(STEMS)
    old, new = [], []
    for index, word in enumerate(words):
        cut = index % len(word)
        own = [f"{word[:cut]}|{word[cut:]}".strip("|"), *(f"ו|{next(stems)}" for _ in range(3))]
        deleted, inserted = edits.get(index, (0, 0))
        rest = [f"ב|{next(stems)}", "."]
        old += [*own[1:], own[0], *rest] if index % 2 else [*own, *rest]
        new += [*(f"ש{next(stems, 'ם')}" for _ in range(inserted)), *old[deleted - 6 :]]
    old_text, new_text = (" ".join(each).replace("|", "") for each in (old, new))
    document = add(space, old_text)
    spans = open_copy(space, document).table.tokens.spans()
    choices = [Choice(document, span, each.split("|")) for span, each in zip(spans, old, strict=True)]
    decisions.decide(space, choices, "sweep")
    report = bring(space, [Document("document", new_text)])
    assert (report.errors, report.unchanged) == ([], old == new)
    [header] = documents.live(space)
    starts = open_copy(space, header.id).table.tokens.starts.tolist()
    expected = {start: each for start, each in zip(starts, new, strict=True) if each[0] != "ש"}
    assert verdicts_of(space, header.id) == expected


@shares_a_store
@given(texts, steps)
def test_any_history_moves_whole_and_can_still_be_undone_step_by_step(store, text, steps):
    space = projects.create(store.db, f"project {next(numbers)}")
    old, history = add(space, text), []
    for step in steps:
        before = state(space, old)
        if perform(space, old, *step):
            history.append(before)
    last = state(space, old)
    new = update(space, f"{text} ")
    assert state(space, new) == last
    for before in reversed(history):
        undo.undo_last(space)
        assert state(space, new) == before


def test_undo_goes_by_when_people_acted_and_reaches_every_document_of_an_action(space):
    shade, onion = add(space, SHADE), add(space, ONION, "onion")
    both = [Choice(each, spans_of(space, each, "בצל")[0], ["בצל"]) for each in (shade, onion)]
    decisions.decide(space, both, "bulk")
    choose(space, onion, "ה|בצל")
    shade = update(space, MENDED)
    undo.undo_last(space)
    assert (readings(space, shade), readings(space, onion)) == (["בצל"], ["בצל"])
    undo.undo_last(space)
    assert (readings(space, shade), readings(space, onion)) == ([], [])


def test_weights_keep_the_steps_that_moved_and_none_that_a_reset_set_aside(space):
    old = add(space, SHADE)
    choose(space, old, "בצל")
    weights.reset(space, "shipped")
    choose(space, old, "הצל")
    kept = space.reopened().packed_weights
    choose(space, old, "מהצל")
    assert space.reopened().packed_weights != kept
    update(space, MENDED)
    assert space.reopened().packed_weights == kept


def test_withdrawn_work_stays_withdrawn_and_can_be_reinstated(team):
    choose(team.avi, add(team.owner, SHADE), "ב|צל")
    withdraw_all(team, team.avi)
    new = update(team.owner, MENDED)
    assert readings(team.owner, new) == []
    withdrawals.reinstate(team.judge, withdrawals.listed(team.judge)[0].action)
    assert readings(team.owner, new) == ["ב|צל"]


def test_a_blind_document_waits_and_then_keeps_its_people_and_agreement(team):
    old = team.make_blind(add(team.owner, SHADE))
    choose(team.avi, old, "ב|צל")
    choose(team.bat, old, "בצל")
    assert "blind" in bring(team.owner, [Document("document", MENDED)]).errors[0]
    with pytest.raises(Conflict, match="blind"):
        corrections.mend(team.owner, old, (0, 5), "עמדנו")
    team.finish(old)
    measured = agreement.report(team.owner)
    new = update(team.owner, MENDED)
    assert readings(team.owner, new) == ["disputed"]
    assert agreement.report(team.owner) == measured
    assert [(task.document, task.finished) for task in progress.own_tasks(team.avi, 9)] == [(new, True)]


def test_a_finished_assignment_reopens_when_work_is_left_behind(team):
    old = add(team.owner, SHADE)
    assignments.hand_out(team.owner, old, [team.avi.person])
    choose(team.avi, old, "מ|ה|צל")
    assignments.set_finished(team.avi, old, True)
    assert progress.is_to_do(team.avi, update(team.owner, MENDED))


def test_a_dispute_over_a_joined_token_does_not_turn_into_gold_when_a_part_changes(team):
    old = add(team.owner, "ישבנו שם בבית-הספר כל היום")
    choose(team.avi, old, "ב|בית")
    edit(team.bat, "join", old, spans_of(team.owner, old, "בבית"))
    assert readings(team.owner, update(team.owner, "ישבנו שם בבית הספר כל היום")) == []


def test_a_new_version_keeps_its_place_description_and_seat_in_releases(space):
    def seat(document):
        digest = space.db.value("SELECT digest FROM documents WHERE id = ?", document)
        return splits.seat(space, {document: splits.Entrant(digest, "document", 20, [])})[document]

    old, onion = add(space, SHADE), add(space, ONION, "onion")
    filing.describe(space, old, "Shade", "trips", "1999")
    first = seat(old)
    new = update(space, MENDED)
    assert [each[:5] for each in documents.live(space)] == [
        (new, "document", "Shade", "trips", "1999"),
        (onion, "onion", "onion", "", ""),
    ]
    assert seat(new) == first


def test_a_release_stays_as_it_was_and_an_audit_goes_on_with_its_unchanged_tokens(space):
    def released():
        return b"".join(archives.content(space, archives.find(space, "v1")))

    def sampled():
        rows = space.db.rows(
            "SELECT substr(text, start + 1, end - start) FROM audit_items JOIN texts USING (document)"
            " JOIN documents ON id = document WHERE state = 'live' ORDER BY position"
        )
        return [word for (word,) in rows]

    choose(space, add(space, f"עץ 17.\n{SHADE}"), "עץ")
    archives.start(space, "v1")
    audits.start(space, 20, seed=1)
    Worker(space.db).finish()
    archive, sample = released(), sampled()
    update(space, f"עץ 17.\n{MENDED}")
    sample.remove("מהצל")
    assert (released(), sampled()) == (archive, sample)


def test_what_an_import_does_with_a_known_id(space):
    old = add(space, SHADE, "trips/shade")
    choose(space, old, "ב|צל")
    for is_update, id in product((False, True), ("trips/shade", "shade")):
        report = bring(space, [Document(id, SHADE)], is_update)
        assert (report.errors, report.documents, report.unchanged) == ([], [], 1)
    held = bring(space, [Document("shade", MENDED)], update=False)
    assert (held.held_back, held.documents) == (1, [])
    assert "almost no token in common" in bring(space, [Document("trips/shade", OPENING)]).errors[0]
    other = bring(space, [Document("shade", "סיפור אחר לגמרי")])
    assert (len(other.documents), other.replaced) == (1, [])
    new = update(space, MENDED, "shade")
    assert documents.find(space, new).name == "trips/shade"
    assert "an earlier version" in bring(space, [Document("trips/shade", SHADE)]).notes[0]
    with pytest.raises(NotFound, match="new version"):
        decisions.decide(space, [Choice(old, (6, 9), ["בצל"])])


def test_a_new_files_gold_replaces_the_old_files_but_not_what_people_decided(space):
    [old] = bring_tsv(space, "ישבנו בצל ה|עץ עד ה|ערב", gold=True).documents
    choose(space, old, "העץ")
    [new] = bring_tsv(space, "אז ישבנו ב|צל ה|עץ עד ה|ערב", gold=True).replaced
    assert readings(space, new) == ["אז", "ישבנו", "ב|צל", "העץ", "עד", "ה|ערב"]
    assert bring_tsv(space, "אז ישבנו ב|צל ה|עץ עד ה|ערב", gold=True).unchanged == 1
    assert is_sound(space)


@pytest.mark.parametrize(
    ("word", "correction", "expected"),
    [
        ("את", "", "ראיתי את ה|בית ב|ערב"),
        ("את", "גם את", "ראיתי גם את את ה|בית ב|ערב"),
        ("ראיתי", "", "את את ה|בית ב|ערב"),
    ],
)
def test_mending_moves_a_files_tokens_and_cuts(space, word, correction, expected):
    [old] = bring_tsv(space, "ראיתי את את ה|בית ב|ערב").documents
    kept = spans_of(space, old, "את")[1]
    choose(space, old, "את", 1)
    new = finished(space, corrections.mend(space, old, spans_of(space, old, word)[0], correction))
    [segmented] = exporting.segmented(space)
    assert segmented.words == expected.replace("|", "").split()
    growth = len(segmented.document.text) - len(documents.text_of(space.db, old))
    assert verdicts_of(space, new) == {kept[0] + growth: "את"}
    cuts = file_cuts.load(space.db, documents.find(space, new)).cuts
    assert [segmented.document.text[slice(*span)] for span in cuts if cuts[span]] == ["הבית", "בערב"]


def test_mending_moves_references_and_refuses_half_a_token(space):
    old = add(space, SHADE, references=[(0, "1"), (SHADE.index("גם"), "2")])
    with pytest.raises(UserError, match="not a run of tokens"):
        corrections.mend(space, old, (0, 2), "ע")
    new = finished(space, corrections.mend(space, old, (0, 5), "התיישבנו"))
    source = documents.source_of(space.db, documents.find(space, new))
    assert source.references == [(0, "1"), (source.text.index("גם"), "2")]


def test_a_correction_that_would_cost_an_edition_its_markup_is_refused(space):
    file = tei("<p>יש לו ז<lb/>כות</p>").encode()
    [document] = bring(space, read_file("a.xml", BytesIO(file), False)).documents
    job = corrections.mend(space, document, (6, 11), "זכות")
    Worker(space.db).finish()
    assert "would lose its markup" in jobs.get(space, job).result["errors"][0]
    assert [documents.source_of(space.db, each).markup for each in documents.live(space)] == [file]


def test_an_update_names_the_corrections_that_it_undoes(space):
    document = add(space, "ישבנו שם בצך העץ כל היום. אחר כך הלכנו לביט שלנו ונחנו.")
    for typo, word in (("בצך", "בצל"), ("לביט", "לבית")):
        document = finished(
            space, corrections.mend(space, document, spans_of(space, document, typo)[0], word)
        )
    report = bring(space, [Document("document", "ישבנו שם בצך העץ כל היום. אחר כך הלכנו לבית שלנו ונחנו.!")])
    [note] = report.notes
    assert note.endswith("“שם בצל העץ” is “שם בצך העץ” again.")


def test_going_back_restores_what_was_left_behind_and_keeps_what_was_done_since(space):
    first = add(space, SHADE)
    choose(space, first, "ב|צל")
    choose(space, first, "מ|ה|צל")
    second = update(space, MENDED)
    choose(space, second, "בצל")
    choose(space, second, "ה|כלב")
    third = finished(space, corrections.go_back(space, second, first))
    assert open_copy(space, third).text == SHADE
    assert readings(space, third) == ["בצל", "מ|ה|צל", "ה|כלב"]
    assert [each.id for each in versions.earlier(space.db, documents.find(space, third))] == [second, first]
    assert is_sound(space)


def test_old_versions_outlast_emptying_the_bin_and_are_erased_with_their_document(space):
    old = add(space, SHADE)
    new = update(space, MENDED)
    filing.empty_bin(space)
    with pytest.raises(NotFound):
        filing.restore(space, old)
    assert space.db.column("SELECT id FROM documents ORDER BY id") == [old, new]
    filing.delete(space, new)
    filing.empty_bin(space)
    assert space.db.column("SELECT document FROM texts") == []


def test_a_new_version_keeps_its_place_in_search_and_in_the_list(space):
    texts = {"first": "ישבנו כולנו בְּצֵל העץ הגדול", "second": "קניתי בָּצָל", "third": "גם הכלב שכב בְּצֵל ונרדם"}
    for title, text in texts.items():
        add(space, text, title)
    first = update(space, texts["first"] + " עד הערב", "first")
    decisions.remark(space, "typo", first, spans_of(space, first, "הגדול"), "הירוק")
    Worker(space.db).finish()

    def hits(**query):
        return [(line.document.title, line.word) for line in lines(space, **query)]

    assert hits(form="בצל") == [("first", "בְּצֵל"), ("second", "בָּצָל"), ("third", "בְּצֵל")]
    assert hits(form="בְּצֵל", points=True) == [("first", "בְּצֵל"), ("third", "בְּצֵל")]
    assert hits(form="הירוק") == [("first", "הגדול")]
    assert [each.title for each in DocumentList(space).page("newest", -1)] == ["third", "second", "first"]
