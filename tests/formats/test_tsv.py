import pytest

from duckseg.text.document import Break, Document
from tests.formats.helpers import cause, gold_pieces, only, read, written

ROWS = 'בצל\tב|צל\n#\t#\n|\t|\nצה"ל\tצה"ל\n\nבבית\nוגם\tו|גם\tmachine\n'


def test_gold_is_only_what_the_file_vouches_for():
    document = only("a.tsv", ROWS, gold=True)
    assert gold_pieces(document) == ["ב|צל", "#", "|", 'צה"ל']
    assert document.tokens.sentences() == [range(4), range(4, 6)]


def test_cuts_are_ignored_unless_gold_is_asked_for():
    document = only("a.tsv", ROWS + "שגוי\tא|ב\n")
    assert len(document.tokens) == 7
    assert not document.gold


def test_file_keeps_its_own_tokens():
    output = written("tsv", only("a.tab", '#\nב-11\n"שלום"\n'))
    assert output.split("\n")[2:4] == ["#\t#", "ב-11\tב|-|11"]
    assert output.split("\n")[4].startswith('"שלום"\t"|')


def test_malformed_document_fails_alone():
    first, problem, last = read("a.tsv", "א\tא\n# newdoc id = b\nבצל\tב|ית\n# newdoc\nג\tג\n", gold=True)
    assert (first.id, last.id) == ("a", "a-2")
    assert problem.cause == "line 3: the pieces 'ב|ית' do not join to the token 'בצל'"


@pytest.mark.parametrize(
    "content",
    [
        'Token\tPieces\r\n# newdoc id = a\t\r\n"לצה""ל"\t"ל|צה""ל"\r\n\t\r\n","\t","\r\n',
        '"לצה""ל"\t"ל|צה""ל"\n\n","\t","',
    ],
)
def test_gold_saved_by_a_spreadsheet(content):
    document = only("a.tsv", content, gold=True)
    assert gold_pieces(document) == ['ל|צה"ל', ","]
    assert document.tokens.breaks[1] == Break.SENTENCE


@pytest.mark.parametrize("format", ["tsv", "conllu", "jsonl"])
def test_output_of_the_segmenter_never_becomes_gold(format):
    output = written(format, Document("a", "ישבנו בצל העץ."))
    assert "holds no gold" in cause(f"a.{format}", output, gold=True)


def test_checked_output_becomes_gold_once_its_comment_is_deleted():
    output = written("tsv", Document("a", "בצל"))
    assert "# cuts = machine" in cause("a.tsv", output, gold=True)
    assert only("a.tsv", output.replace("# cuts = machine\n", ""), gold=True).gold


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("רשימת המילים\nבצל\tב|צל\n", "has a space"),
        ("ב|צל\tבצל\n", "swap the two columns"),
        ("בצל;ב|צל\n", "separated by ';'"),
        ("עץ,עץ\n", "separated by ','"),
    ],
)
def test_rows_of_another_shape_are_refused_with_the_cause(text, why):
    assert why in cause("tokens.tsv", text)
