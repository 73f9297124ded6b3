"""A file's own cuts: kept, never gold, and made gold by a second import."""

import json
import sqlite3

import pytest
from sqlite_utils import Database

from tests.formats.helpers import read
from tests.formats.test_conllu import TREEBANK, without_marks
from tests.support.store import add, choose, import_all, verdicts_of
from webapp.corpus.library import exporting, maintenance, projects
from webapp.corpus.review import decisions
from webapp.corpus.storage import schema

# Cuts that no model would make, in a word with many candidates and in one with one.
ODD = "הילדים\tהילדים\nאדיר\tא|דיר\nעץ\tעץ\n\nבבית\tב|בית\n"
UNPROJECTED = TREEBANK.replace("3\tצל", "3\tהצל")


def bring(space, name, content, gold=False):
    return import_all(space, read(name, content, gold))


def exported(space, format="tsv", **options):
    return "".join(exporting.export(space, format, **options))


def rows(space, **options):
    lines = exported(space, **options).splitlines()
    return [" ".join(line.split("\t")[1:3]) for line in lines if "\t" in line]


def test_a_files_cuts_stay_and_are_not_gold(space):
    report = bring(space, "a.tsv", ODD)
    assert [note[:32] for note in report.notes] == ["a.tsv: The file has cuts of its "]
    assert rows(space) == ["הילדים file", "א|דיר file", "עץ settled", "ב|בית file"]
    assert exported(space, "text") == "הילדים א|דיר עץ ב|בית"
    assert json.loads(exported(space, "jsonl"))["tokens"][1]["file"] == ["א", "דיר"]
    assert verdicts_of(space, report.documents[0]) == {}
    assert rows(space, machine_cuts=True)[:2] == ["ה|ילדים machine", "אדיר machine"]


def test_a_decision_replaces_them_and_doubt_does_not(space):
    [document] = bring(space, "a.tsv", ODD).documents
    choose(space, document, "ה|ילדים")
    decisions.remark(space, "unsure", document, [(7, 11)])
    assert rows(space)[:2] == ["ה|ילדים gold", "א|דיר file"]


def test_a_sentence_with_a_files_cut_is_not_complete(space):
    choose(space, bring(space, "a.tsv", ODD).documents[0], "ה|ילדים")
    assert exported(space, gold_only=True) == ""


def test_a_decided_part_of_a_files_token_leaves_the_rest_as_it_came(space):
    [document] = bring(space, "a.tsv", "בבית-הספר\tב|בית-הספר\n").documents
    assert rows(space) == ["ב|בית-הספר file"]
    choose(space, document, "ה|ספר")
    assert rows(space) == ["ב|בית-ה|ספר file"]


@pytest.mark.parametrize("treebank", [TREEBANK, UNPROJECTED])
def test_a_treebank_keeps_its_words_and_columns(space, treebank):
    bring(space, "a.conllu", treebank)
    assert without_marks(exported(space, "conllu")) == without_marks(treebank)


@pytest.mark.parametrize("name", ["gold/knesset-dev.conllu", "files/htb-dev.conllu"])
def test_a_real_treebank_keeps_its_words_and_columns(space, shared, name):
    def columns(text):
        return [line.split("\t")[:9] for line in text.splitlines() if "\t" in line]

    text = (shared / "data" / name).read_text("utf-8")
    bring(space, "a.conllu", text)
    output = exported(space, "conllu")
    assert columns(output) == columns(text)
    assert "Segmentation=gold" not in output


def test_a_file_with_no_cut_is_just_tokens_but_one_cut_speaks_for_all_its_documents(space):
    assert bring(space, "a.tsv", "הילדים\tהילדים\n").notes == []
    bring(space, "b.tsv", "הילדות\tהילדות\n# newdoc\nבבית\tב|בית\n")
    assert rows(space) == ["ה|ילדים machine", "הילדות file", "ב|בית file"]


@pytest.mark.parametrize("format", ["tsv", "conllu", "jsonl"])
def test_our_own_export_keeps_its_cuts_and_only_its_gold_becomes_gold(space, format):
    choose(space, bring(space, "a.tsv", ODD).documents[0], "הי|לדים")
    other = projects.create(space.db, "other")
    [document] = bring(other, f"b.{format}", exported(space, format)).documents
    assert rows(other) == ["הי|לדים file", "א|דיר file", "עץ settled", "ב|בית file"]
    report = bring(other, f"b.{format}", exported(space, format), gold=True)
    assert (report.updated, report.errors) == ([document], [])
    assert rows(other) == rows(space)


def test_gold_on_a_second_import_leaves_what_people_decided(space):
    content = ODD + "וב-11\tו|ב-11\n"
    [document] = bring(space, "a.tsv", content).documents
    choose(space, document, "ה|ילדים")
    report = bring(space, "a.tsv", content, gold=True)
    assert "as gold: 4. Tokens that were decided before, and stay as they are: 1." in report.notes[0]
    expected = ["ה|ילדים", "א|דיר", "עץ", "ב|בית", "ו|ב-11"]
    assert list(verdicts_of(space, document).values()) == expected
    maintenance.rebuild_project(space, lambda share: None)
    assert list(verdicts_of(space, document).values()) == expected
    assert bring(space, "a.tsv", content, gold=True).unchanged == 1


def test_gold_finds_its_tokens_in_a_text_with_other_spacing(space):
    document = add(space, "\n הילדים   אדיר\r\nעץ\n\nבבית\n")
    bring(space, "a.tsv", ODD, gold=True)
    assert verdicts_of(space, document) == {2: "הילדים", 11: "א|דיר", 17: "עץ", 21: "ב|בית"}


def test_an_older_stores_treebanks_give_their_cuts(space):
    bring(space, "a.conllu", UNPROJECTED + TREEBANK.replace("חם", "קר"))
    bring(space, "tokens.conllu", "1\tהילדים" + "\t_" * 8)
    older = sqlite3.connect(":memory:")
    space.db.conn.backup(older)
    older.executescript("DROP TABLE file_cuts; DROP TABLE cut_files")
    schema.file_cuts(Database(older))
    sql = "SELECT document, start, end, cuts FROM file_cuts JOIN cut_files ON id = file ORDER BY 1, 2"
    assert older.execute(sql).fetchall() == [tuple(row) for row in space.db.rows(sql)]
    assert [row[3] for row in space.db.rows(sql) if row[3] != ""] == [None, "1"]


def test_a_releases_credits_do_not_outlive_it_but_a_treebanks_own_do(space):
    release = TREEBANK.replace("Note=kept", "Segmentation=gold|Annotator=dana|ImportedBy=eli")
    bring(space, "a.conllu", release.replace("0\troot\t_\t_", "0\troot\t_\tAnnotator=theirs"))
    output = exported(space, "conllu")
    assert ("dana" in output, "eli" in output, "Annotator=theirs" in output) == (False, False, True)
