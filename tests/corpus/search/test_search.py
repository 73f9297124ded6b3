from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from duckseg.errors import TooLarge
from duckseg.text.document import pieces_of
from duckseg.text.tokenizer import tokens_of
from duckseg.util.final_letters import fold_finals
from tests.support.store import ONION, SHADE, add, choose, spans_of
from webapp.corpus.learned import gold
from webapp.corpus.library import filing, maintenance, projects
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.search import concordance, dictionary
from webapp.corpus.search.frequencies import frequencies
from webapp.corpus.search.hits import Hits
from webapp.corpus.search.query import Query, analysis_of
from webapp.corpus.text import documents
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker

CUT = (
    "בית ו|ב|בית ל|בית|ם ה|בית בית|ו דרך דרכ|ו ב|דרכ|ם מדינה ה|מדינה מדינת|ו מדינת"
    " ל|ו ו|ש|ל|ה בְּ|בַיִת בֵּית ש|ב|צל בצל"
)


def add_gold(space, cut=CUT, title="gold", **fields):
    """A document of the words, each imported as gold with the cuts that it is written with."""
    cuts, start = {}, 0
    for reading in cut.split():
        pieces = reading.split("|")
        end = start + len("".join(pieces))
        cuts[start, end] = tuple(np.cumsum([len(piece) for piece in pieces[:-1]], dtype=int).tolist())
        start = end + 1
    return add(space, cut.replace("|", ""), title, gold=cuts, **fields)


def lines(space, order="text", offset=0, limit=1000, **query):
    hits = Hits(space.reopened(), Query(**query))
    return concordance.lines(hits, hits.ordered(order, offset, limit))


def found(space, **query):
    return " ".join("|".join(pieces_of(line.word, line.cuts)) for line in lines(space, **query))


def listed(space, kind, **query):
    return frequencies(Hits(space.reopened(), Query(**query)), kind).entries


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"stem": "בית"}, "בית ו|ב|בית ל|בית|ם ה|בית בית|ו בְּ|בַיִת בֵּית"),
        ({"stem": "דרך"}, "דרך דרכ|ו ב|דרכ|ם"),
        ({"stem": "דרכ", "suffix": "מ"}, "ב|דרכ|ם"),
        ({"stem": "מדינה"}, "מדינה ה|מדינה מדינת|ו"),
        ({"stem": "מדינה", "exact": True}, "מדינה ה|מדינה"),
        ({"stem": "מדינת"}, "מדינת|ו מדינת"),
        ({"stem": "ל"}, "ל|ו ו|ש|ל|ה"),
        ({"form": "בֵּית"}, "בית בֵּית"),
        ({"form": "בֵּית", "points": True}, "בֵּית"),
        ({"form": "בַית", "points": True}, ""),
        ({"stem": "בַית", "points": True}, "בְּ|בַיִת"),
        ({"stem": "בית", "points": True}, "בְּ|בַיִת בֵּית"),
        ({"prefix": "ב־"}, "ו|ב|בית ב|דרכ|ם בְּ|בַיִת ש|ב|צל"),
        ({"prefix": "ב", "exact": True}, "ב|דרכ|ם בְּ|בַיִת"),
        ({"prefix": "ו|ב"}, "ו|ב|בית"),
        ({"prefix": "*", "suffix": "*"}, "ל|בית|ם ב|דרכ|ם ו|ש|ל|ה"),
        ({"suffix": "ו"}, "בית|ו דרכ|ו מדינת|ו ל|ו"),
        ({"stem": "צל"}, "ש|ב|צל"),
        ({"stem": "צל", "reading": "possible"}, "ש|ב|צל בצל"),
        ({"stem": "צל", "reading": "other"}, "בצל"),
        ({"stem": "אין"}, ""),
        ({"stem": "ָ"}, ""),
        ({"prefix": "-"}, ""),
    ],
)
def test_a_query_finds_exactly_its_hits(space, query, expected):
    add_gold(space)
    assert found(space, **query) == expected


def test_an_empty_project_has_no_hits(space):
    assert found(space, stem="בית", order="after") == ""
    assert listed(space, "stems") == listed(space, "prefixes") == []


def test_categories_and_projects_are_searched_apart(space):
    add(space, ONION, "onion", category="food")
    add(space, SHADE, "shade", category="trips")
    add(projects.create(space.db, "other"), "בצל ועוד בצל")
    assert [line.document.title for line in lines(space, form="בצל")] == ["onion"] * 2 + ["shade"] * 2
    assert [line.document.title for line in lines(space, form="בצל", category="trips")] == ["shade"] * 2


@pytest.mark.parametrize("worker_runs", [False, True])
def test_decisions_and_undo_show_at_once(space, worker_runs):
    def then():
        if worker_runs:
            Worker(space.db).finish()
        return {
            status: len(lines(space, form="בצל", status=status)) for status in ("gold", "machine", "unsure")
        }

    document = add(space, SHADE)
    before = found(space, stem="בצל"), found(space, stem="צל")
    free = choose(space, document, "בצ|ל")
    assert then() == {"gold": 1, "machine": 1, "unsure": 0}
    assert found(space, stem="בצ", suffix="ל", status="gold") == "בצ|ל"
    assert ("ל", 1 + worker_runs, 1) in listed(space, "suffixes"), "the worker carries the cut to the other"
    assert ("בץ", 1 + worker_runs, 1) in listed(space, "stems")
    unsure = decisions.remark(space, "unsure", document, spans_of(space, document, "בצל")[1:])
    assert then() == {"gold": 1, "machine": 0, "unsure": 1}
    undo.undo(space, unsure)
    undo.undo(space, free)
    assert then() == {"gold": 0, "machine": 2, "unsure": 0}
    assert (found(space, stem="בצל"), found(space, stem="צל")) == before
    assert found(space, stem="בצ") == ""


def test_a_decision_writes_nothing_to_the_index(space):
    document = add(space, SHADE)
    before = space.db.rows("SELECT * FROM search_rows")
    choose(space, document, "בצל")
    assert space.db.rows("SELECT * FROM search_rows") == before


def test_an_edited_document_waits_for_the_worker(space):
    document = add(space, SHADE)
    first, second = spans_of(space, document, "בצל")
    edits.edit(space, "split", document, [first], ["בצ", "ל"])
    edits.edit(space, "exclude", document, [second])
    assert Hits(space, Query(form="בצל")).stream.waiting == 1
    Worker(space.db).finish()
    assert (found(space, form="בצ").replace("|", ""), found(space, form="בצל")) == ("בצ", "")


def test_a_blind_document_is_left_out(space):
    document = add_gold(space)
    space.db.run("UPDATE documents SET blind = 1 WHERE id = ?", document)
    assert (found(space, stem="בית"), listed(space, "forms")) == ("", [])
    assert Hits(space, Query()).stream.blind == 1


def test_a_deleted_document_leaves_and_its_words_are_erased(space):
    add_gold(space)
    document = add(space, "ראינו קרנף")
    filing.delete(space, document)
    assert found(space, form="קרנף") == ""
    filing.restore(space, document)
    assert len(lines(space, form="קרנף")) == 1
    head = "קרנפ".encode("cp1255")
    assert head in dictionary.load(space).columns.heads
    filing.delete(space, document)
    filing.empty_bin(space)
    Worker(space.db).finish()
    assert head not in dictionary.load(space).columns.heads
    assert found(space, stem="דרך") == "דרך דרכ|ו ב|דרכ|ם"
    add(space, "עוד קרנף")
    assert len(lines(space, form="קרנף")) == 1


def test_new_affix_lists_are_searched(space):
    add(space, "דרכו ארוכה")
    assert len(lines(space, suffix="ו", reading="possible")) == 1
    projects.configure(space, replace(space.settings, suffixes=False))
    Worker(space.db).finish()
    assert found(space, suffix="*", reading="possible") == ""
    assert len(lines(space, form="דרכו")) == 1


def test_check_rebuilds_the_index(space):
    add_gold(space)
    before = listed(space, "stems")
    space.db.run("UPDATE search_dictionary SET arrays = zeroblob(48), version = 1")
    space.db.run("DELETE FROM search_rows")
    maintenance.rebuild_project(space, lambda _: None)
    assert listed(space, "stems") == before != []


def test_frequency_lists_agree_with_a_plain_count(space):
    copy = open_copy(space, add_gold(space))
    add(space, "! ?", "signs")
    verdicts = gold.verdicts(space.db, copy)
    words = copy.words(np.arange(len(copy)))
    analyses = [analysis_of(space.affixes, words[token], each.cuts) for token, each in verdicts.items()]
    expected = {
        "forms": ["".join(each.prefixes) + each.host for each in analyses],
        "stems": [each.stem.replace("דרכ", "דרך") for each in analyses],
        "prefixes": [piece for each in analyses for piece in each.prefixes],
        "chains": ["|".join(each.prefixes) for each in analyses if each.prefixes],
        "suffixes": [each.suffix for each in analyses if each.suffix],
    }
    for kind, texts in expected.items():
        entries = listed(space, kind)
        assert {entry.text: entry.tokens for entry in entries} == Counter(texts)
        assert [entry.gold for entry in entries] == sorted(Counter(texts).values(), reverse=True)
    narrowed = frequencies(Hits(space, Query(stem="דרך")), "forms")
    assert {entry.text for entry in narrowed.entries} == {"דרך", "דרכו", "בדרכם"}
    assert narrowed.words == len(words)


def test_prefixes_that_a_dash_or_a_quote_parts_from_their_host_are_no_stems(space):
    document = add(space, 'ב-1990 וב־17 כש-X ל"הארץ" , סעיף ב נמחק')
    choose(space, document, "ו|ב")
    choose(space, document, "כש")
    choose(space, document, "סעיף")
    choose(space, document, "הארץ")
    choose(space, document, "נמחק")
    assert {entry.text: entry.tokens for entry in listed(space, "prefixes")} == {
        "ב": 2,
        "ו": 1,
        "כש": 1,
        "ל": 1,
    }
    assert {entry.text for entry in listed(space, "chains")} == {"ב", "ו|ב", "כש", "ל"}
    stems = {entry.text: entry.tokens for entry in listed(space, "stems")}
    assert stems == dict.fromkeys(["1990", "17", "X", "הארץ", "סעיף", "ב", "נמחק"], 1)
    assert found(space, prefix="ב") == "ב ו|ב"
    assert [line.after for line in lines(space, stem="ב")] == [" נמחק"]
    rows = concordance.table(Hits(space.reopened(), Query(prefix="ב")), "text")
    assert [row[8:10] for row in rows] == [("ב", ""), ("ו|ב", "")]


def test_the_most_doubtful_come_first_and_gold_last(space):
    space = projects.configure(space, replace(space.settings, method="duck"))
    add_gold(space, "ב|צל")
    add(space, ONION)
    ordered = lines(space, "doubt", form="בצל") + lines(space, "doubt", status="machine")
    assert [line.status for line in ordered[:3]] == ["machine", "machine", "gold"]
    odds = np.array([line.candidates[0][1] for line in ordered[3:]])
    assert (np.diff(odds) > -0.01).all()
    assert odds[-1] > odds[0] + 0.1


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["before", "after"]), st.integers(0, 130), st.integers(1, 40))
def test_a_page_is_a_run_of_all_hits_sorted_by_context(space, order, offset, limit):
    words = ["אור", "אורן", "אורנים", "גן", "תה", "abc", "Abd", "."]
    if not documents.live(space):
        for seed in range(3):
            add(space, " ".join(np.random.default_rng(seed).choice(words + ["גן"] * 6, 80)), f"d{seed}")
    hits = []
    for header in documents.live(space):
        source = documents.source_of(space.db, header)
        tokens = tokens_of(source)
        text = [fold_finals(word).lower() for word in tokens.words(source.text)]
        for index, span in enumerate(tokens.spans()):
            if text[index] == "גנ":
                context = text[index + 1 :] if order == "after" else text[:index][::-1]
                hits.append((context[:3], header.id, span))
    page = [(line.document.id, line.span) for line in lines(space, order, offset, limit, form="גן")]
    assert page == [hit[1:] for hit in sorted(hits)[offset : offset + limit]]


def test_a_download_past_the_limit_is_refused(space, monkeypatch):
    add_gold(space)
    monkeypatch.setattr(concordance, "MOST_EXPORTED", 2)
    with pytest.raises(TooLarge, match="has 3"):
        list(concordance.table(Hits(space, Query(stem="דרך")), "text"))
