import random
from dataclasses import replace

import conllu
import pytest

from duckseg.formats.filetypes.conllu import tree
from duckseg.formats.filetypes.conllu.projection import project
from duckseg.formats.filetypes.conllu.rows import COLUMNS
from duckseg.text.document import Break, Document, Tokens, pieces_of
from tests.formats.helpers import assert_valid, cause, gold_pieces, only, read, segmented, written

TREEBANK = """\
# newdoc id = trip
# meta::domain = טיולים
# sent_id = first
# speaker = דנה
# text = ישבנו בצל.
1 ישבנו ישב VERB VERB _ 0 root _ Note=kept
2-3 בצל _ _ _ _ _ _ _ SpaceAfter=No
2 ב ב ADP ADP _ 3 case _ _
3 צל צל NOUN NOUN _ 1 obl _ _
4 . . PUNCT PUNCT _ 1 punct _ _

# sent_id = second
# text = היה חם
1 היה היה AUX AUX _ 2 cop _ _
2 חם חם ADJ ADJ _ 0 root _ _

"""
TREEBANK = "".join(line if line[0] == "#" else line.replace(" ", "\t") for line in TREEBANK.splitlines(True))


def without_marks(text):
    return [line.partition("Segmentation=")[0].rstrip("|_") for line in text.split("\n")]


def test_unchanged_treebank_is_written_back_as_it_came():
    document = only("a.conllu", TREEBANK, gold=True)
    assert (document.id, document.category, document.text) == ("trip", "טיולים", "ישבנו בצל. היה חם")
    assert gold_pieces(document) == ["ישבנו", "ב|צל", ".", "היה", "חם"]
    assert without_marks(written("conllu", document)) == without_marks(TREEBANK)


def test_changed_cut_leaves_the_rest_of_the_tree():
    document = only("a.conllu", TREEBANK, gold=True)
    document.gold[6, 9] = ()
    first, _ = conllu.parse(written("conllu", document))
    assert (first.metadata["sent_id"], first.metadata["speaker"]) == ("first", "דנה")
    columns = [(word["form"], word["upos"], word["head"], word["deprel"]) for word in first]
    assert columns == [("ישבנו", "VERB", 0, "root"), ("בצל", "X", 1, "dep"), (".", "PUNCT", 1, "punct")]


def test_marks_of_an_earlier_export_do_not_linger():
    scored = segmented(Document("a", "ישבנו בצל", gold={(0, 5): ()}))
    scored.remarks[0] = {"Provenance": "single", "CorrectForm": "ישבנו | כאן"}
    scored.remarks[1] = {"Review": "unsure"}
    again = segmented(only("a.conllu", written("conllu", scored), gold=True))
    again.gold = {1: again.cuts(1)}
    output = written("conllu", again)
    assert output.count("Segmentation=") == 2
    assert "Provenance" not in output
    assert "Review" not in output
    assert gold_pieces(only("a.conllu", output, gold=True)) == ["|".join(pieces_of("בצל", again.cuts(1)))]


def test_declared_columns_stay_the_first_line_and_other_columns_are_refused():
    declared = f"# global.columns = {COLUMNS}\n{TREEBANK}"
    document = only("a.conllu", declared)
    output = written("conllu", document, document)
    assert (output.index("# global.columns"), output.count("# global.columns")) == (0, 1)
    assert "CoNLL-U Plus" in cause("a.conllu", declared.replace("FORM LEMMA", "LEMMA FORM"))


def test_the_quick_flat_tree_is_the_rebuilt_one():
    forms, pieces = ["ובצל", "עץ", "שלו"], [["ו", "ב", "צל"], ["עץ"], ["של", "ו"]]
    tokens = [tree.Token(0, 0, rows, False) for rows in map(tree.new_rows, forms, pieces)]
    tree.rebuild(tokens, None)
    assert list(tree.flat_lines(forms, pieces, "___")) == [
        "\t".join(row) for each in tokens for row in each.rows
    ]


def test_sentence_ids_outlive_changes_to_other_sentences():
    scored = segmented(Document("my doc/1", "אחת. שתיים. שלוש."))
    before = [sentence.metadata["sent_id"] for sentence in conllu.parse(written("conllu", scored))]
    scored.tokens.breaks[2] = Break.NONE
    after = [sentence.metadata["sent_id"] for sentence in conllu.parse(written("conllu", scored))]
    assert (before, after) == (["my_doc_1@0", "my_doc_1@5", "my_doc_1@12"], ["my_doc_1@0", "my_doc_1@12"])


def test_awkward_documents_together_are_valid():
    enhanced = TREEBANK.replace("2\tcop\t_", "2\tcop\t2:cop").replace(
        "ADJ\t_\t0\troot\t_", "ADJ\t_\t0\troot\t0:root"
    )
    joined = Document("a", "בבית\nספר כאן", tokens=Tokens.of([(0, 8, 2), (9, 12, 0)]), gold={(0, 8): (1,)})
    odd = Document(
        "a", " \ufb2a\u05b8לוֹם\u200f _ | # e\u0301 \x1b בּ\u05b7ית.\r\n\u05b8א\xa0ב\tג\n", "two\nlines"
    )
    treebanks = [only("a.conllu", text, gold=True) for text in (TREEBANK, enhanced)]
    assert_valid(written("conllu", *treebanks, joined, odd, odd))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("\tNote=kept", "", "line 6: CoNLL-U has 10 columns"),
        ("4\t.", "5\t.", "line 10: the ID is '5'"),
        ("2-3", "2-9", "line 10: the sentence ends"),
        ("2-3", "x", "line 7: the ID"),
    ],
)
def test_malformed_document_names_its_line_and_fails_alone(old, new, expected):
    assert cause("a.conllu", TREEBANK.replace(old, new)).startswith(expected)
    assert read("a.conllu", TREEBANK.replace(old, new) + TREEBANK)[1].id == "trip"


@pytest.mark.parametrize(
    ("token", "words", "pieces"),
    [
        ("בבית", "ב ה_ בית", "ב|בית"),
        ("ובביתם", "ו ב בית_ _של_ _הם", "ו|ב|בית|ם"),
        ("דבריהם", "דבר_ _של_ _הם", "דברי|הם"),
        ("להם", "ל_ _הם", "ל|הם"),
        ("גובהו", "גובה_ _של_ _הוא", "גובה|ו"),
        ("ממני", "מן_ _אני", "ממ|ני"),
        ("לראותו", "לראותו את _הוא", "לראות|ו"),
        ("בַּבַּיִת", "ב ה_ בית", "בַּ|בַּיִת"),
    ],
)
def test_older_style_is_projected_onto_cuts(token, words, pieces):
    assert "|".join(pieces_of(token, project(token, words.split()))) == pieces


def test_words_that_give_no_cuts_are_reported_and_written_back():
    treebank = TREEBANK.replace("3\tצל", "3\tהצל")
    document = only("a.conllu", treebank, gold=True)
    assert (6, 9) not in document.gold
    assert "בצל (ב הצל)" in document.notes[0]
    assert without_marks(written("conllu", document)) == without_marks(treebank)


@pytest.mark.parametrize("name", ["gold/wiki-dev.conllu", "gold/knesset-dev.conllu", "files/htb-dev.conllu"])
def test_real_treebank_keeps_every_line(shared, name):
    text = (shared / "data" / name).read_text("utf-8")

    def lines(treebank):
        split = (line.rpartition("\t") for line in treebank.split("\n") if line != "# newdoc id = a")
        ours = ("_", "Segmentation=", "TokenRange=")
        return [
            (start, {each for each in end.split("|") if not each.startswith(ours)}) for start, _, end in split
        ]

    assert lines(written("conllu", *read("a.conllu", text, gold=True))) == lines(text)


def test_real_treebank_stays_valid_when_cuts_tokens_and_sentences_change(shared):
    chance, changed = random.Random(0).random, []
    for document in read("a.conllu", (shared / "data/gold/knesset-dev.conllu").read_bytes(), gold=True):
        rows = []
        for (start, end), before in zip(
            document.tokens.spans(), document.tokens.breaks.tolist(), strict=True
        ):
            if rows and not before and chance() < 0.02:
                rows[-1] = (rows[-1][0], end, rows[-1][2])
            elif end - start > 1 and chance() < 0.02:
                rows += [(start, start + 1, before), (start + 1, end, Break.NONE)]
            else:
                rows.append((start, end, int(not before) if rows and chance() < 0.01 else before))
        gold = {span: cuts for span, cuts in document.gold.items() if chance() < 0.9}
        changed.append(replace(document, tokens=Tokens.of(rows), gold=gold))
    assert_valid(written("conllu", *changed))
