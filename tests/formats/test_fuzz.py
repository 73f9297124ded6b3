"""Damaged input gives documents that can be written, or a message of our own; never a stray exception."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckseg.formats.common.visual import with_brackets_righted
from duckseg.formats.filetypes.conllu.projection import project
from duckseg.formats.filetypes.pdf.layout import Box, page_text
from duckseg.formats.writing import FORMATS
from duckseg.text.document import Document
from tests.formats.helpers import read, written
from tests.formats.test_conllu import TREEBANK

SEEDS = {
    "conllu": TREEBANK,
    "tsv": '# newdoc id = a\nבצל\tב|צל\tgold\n\n"א""ב"\t"א""ב"\n',
    "jsonl": '{"text": "בצל", "date": "2020", "tokens": [{"start": 0, "end": 3, "gold": ["ב", "צל"]}]}\n',
    "csv": 'text,date\n"בצל, טרי",2020-01-02\n',
    "html": "<title>א</title><p>בצל<pre>\nטרי</pre><svg><title>ב",
    "wikitext": "== א ==\nב[[צל|צל]] {{ציטוט|א}} <ref>ב</ref> [[קובץ:א|ממוזער|ב]] &amp; [[קטגוריה:ג]]",
}
BITS = [
    *'\t\n\r "#|\\_-.,:=[]{}<>&0129אבָ²\x1c\uffff\u2028',
    *(
        "",
        "1.1",
        "1-2",
        "null",
        "&#0;",
        "&#xD800;",
        "\\ud800",
        "# newdoc\n",
        "SpacesAfter=\\u0000",
        "9" * 5000,
    ),
]
EDITS = st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 3), st.sampled_from(BITS)), max_size=5)


@pytest.mark.parametrize("ending", SEEDS)
@given(edits=EDITS, gold=st.booleans())
def test_damaged_file(ending, edits, gold):
    text = SEEDS[ending]
    for position, length, bit in edits:
        position %= len(text)
        text = text[:position] + bit + text[position + length :]
    for result in read(f"a.{ending}", text, gold and ending in FORMATS):
        if isinstance(result, Document):
            assert all(written(format, result, marked=True).encode() for format in FORMATS)
        else:
            assert "is damaged" not in result.cause


@given(
    st.text("בהוםלָ_", min_size=1),
    st.lists(st.sampled_from(["ב", "ה_", "_", "ל_", "_של_", "את", "_הם", "_הוא"])),
)
def test_projected_cuts_lie_inside_the_token(token, words):
    cuts = project(token, words) or ()
    assert list(cuts) == sorted(set(cuts) & set(range(1, len(token))))


@given(st.lists(st.tuples(st.sampled_from("אבa1(ָ."), *[st.integers(0, 30)] * 4)))
def test_layout_loses_no_letter(rows):
    glyphs = [Box(text, x, y, x + width, y + height) for text, x, y, width, height in rows]
    letters = sorted(row[0] for row in rows if row[0].isalnum())
    assert sorted(filter(str.isalnum, with_brackets_righted(page_text(glyphs)))) == letters
