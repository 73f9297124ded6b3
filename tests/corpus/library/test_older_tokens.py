"""Gold that was given to an older tokenizer's tokens."""

import re

from duckseg.text.document import Break, Tokens
from tests.support.store import add, choose, verdicts_of
from webapp.corpus.library import rebuilding
from webapp.corpus.text import token_tables
from webapp.corpus.text.copies import open_copy

TEXT = "בבית המקד[ש] ובג`ונגל ובמקד[ש]"


def shattered(document):
    spans = [match.span() for match in re.finditer(r"\w+|\S", document.text)]
    return Tokens.of((start, end, Break.NONE if start else Break.PARAGRAPH) for start, end in spans)


def test_gold_on_part_of_a_word_outlives_a_tokenizer_that_joins_it(space, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(token_tables, "tokens_of", shattered)
        older.setattr(token_tables, "_DERIVATION", 1)
        document = add(space, TEXT)
        for reading in ("ב|בית", "ה|מקד", "ו|ב|ג"):
            choose(space, document, reading)
    gold = {0: "ב|בית", 5: "ה|מקד", 13: "ו|ב|ג"}
    assert [header.id for header in rebuilding.outdated(space)] == [document]
    assert verdicts_of(space, document) == gold
    list(rebuilding.bring_up_to_date(space, 0))
    assert verdicts_of(space, document) == gold
    words = open_copy(space, document).table.tokens.words(TEXT)
    assert words == ["בבית", "המקד", "[ש]", "ובג", "`ונגל", "ובמקד[ש]"]
    choose(space, document, "ו|ב|מקד[ש]")
    assert verdicts_of(space, document) == gold | {22: "ו|ב|מקד[ש]"}
