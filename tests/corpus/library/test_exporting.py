import io

import pytest

from duckseg.formats.reading import read_file, read_paths
from duckseg.formats.writing import LeftOut
from duckseg.languages import HEBREW
from tests.support.store import add, choose, import_all
from webapp.corpus.library import exporting, maintenance, projects
from webapp.corpus.review import decisions, edits, queue
from webapp.corpus.review.decisions import Choice
from webapp.corpus.review.edits import edit


def gold_only(space):
    return "".join(exporting.export(space, "tsv", gold_only=True))


def add_own_tokens(space, text):
    return import_all(space, read_file("tokens.tsv", io.BytesIO(text.encode()))).documents[0]


def test_the_cuts_alone_are_those_of_full_scoring(space):
    import_all(space, read_paths([HEBREW / "sample"]))
    choose(space, add(space, "קראתי את הספר. סגרתי את הספר."), "הספר")
    quick, full = (list(exporting.segmented(space, need=need)) for need in ("cuts", "probabilities"))
    assert [each.choices for each in quick] == [each.choices for each in full]
    assert full[-1].cuts(6) == (), "a vote overrules even a sure prior"


def test_an_unsure_token_keeps_its_sentence_out_even_with_one_candidate(space):
    document = add(space, "עץ על")
    choose(space, document, "עץ")
    assert "על" in gold_only(space)
    decisions.remark(space, "unsure", document, [(3, 5)])
    assert "על" not in gold_only(space)


def test_a_word_with_one_candidate_is_asked_about_and_is_not_gold_until_decided(space):
    document = add(space, "אמר דלא , 17 ר' על")
    choose(space, document, "אמר")
    assert [item.word for item in queue.next_items(space.reopened(), 10)] == ["דלא"]
    assert gold_only(space) == ""
    choose(space, document, "ד|לא")
    statuses = [line.split("\t")[2] for line in gold_only(space).splitlines() if "\t" in line]
    assert statuses == ["gold", "gold", *["settled"] * 4]


def test_a_files_own_token_is_not_gold_while_a_part_is_unsure(space):
    document = add_own_tokens(space, "עץ-אדיר\n")
    choose(space, document, "-")
    decisions.remark(space, "unsure", document, [(3, 7)])
    assert "\tgold" not in "".join(exporting.export(space, "tsv"))


@pytest.mark.parametrize("format", ["tsv", "conllu", "jsonl"])
def test_exclusions_survive_an_export_and_can_still_be_lifted(space, format):
    def excluded(project):
        [document] = exporting.segmented(project)
        return document.excluded

    edits.edit(space, "exclude", add(space, "משה אמר שלום"), [(0, 7)])
    exported, other = "".join(exporting.export(space, format)), projects.create(space.db, "other")
    [document] = import_all(other, read_file(f"a.{format}", io.BytesIO(exported.encode()))).documents
    assert excluded(other) == {0, 1}
    edits.edit(other, "include", document, [(4, 7)])
    maintenance.rebuild_project(other, lambda share: None)
    assert excluded(other) == {0}


def test_a_files_own_token_can_be_decided_as_it_is_exported(space):
    document = add_own_tokens(space, "וב-11\n")
    decisions.decide(space, [Choice(document, (0, 5), ["ו", "ב", "-", "11"])])
    assert "וב-11\tו|ב|-|11\tgold" in gold_only(space)


def test_the_sentences_of_documents_with_no_gold_count_as_left_out(space):
    choose(space, add(space, "עץ 17. ישבנו בצל.", "some"), "עץ")
    edit(space, "exclude", add(space, "ירד גשם. היה קר. הלכנו לבית.", "none"), [(0, 8)])
    left_out = LeftOut()
    assert "".join(exporting.export(space, "text", gold_only=True, left_out=left_out)) == "עץ 17.\n"
    assert left_out.sentences == 3
    assert len(list(exporting.export(space, "jsonl", gold_only=True))) == 2
