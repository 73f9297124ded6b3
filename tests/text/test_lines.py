"""Hard-wrapped prose is told from verse, lists and protocols."""

import textwrap

import pytest

from duckseg.text.lines import paragraph_ends
from duckseg.text.tokenizer import tokenize

PROSE = (
    "בבוקר יצאנו מן הכפר בדרך העולה אל ההר, והשמש עוד לא הספיקה לייבש את הטל שעל העשב. "
    "המדריך הלך בראש וסיפר על הבארות שחפרו כאן לפני מאות שנים, ואנחנו השתרכנו אחריו ושתקנו. "
    "כשהגענו אל החורבה ישבנו בצל החרוב הגדול, פתחנו את התרמילים ואכלנו לחם וזיתים עד שהחום ירד מעט."
)
VERSE = """הרוח עוברת בשדות הקמה,
והערב יורד על הכפר הקטן,
אישה עומדת לבדה בפתח,
ומחכה לבנה שישוב מן הגן."""
PROTOCOL = """חברי הוועדה:
דנה לוי, מנהלת אגף התקציבים במשרד החינוך
יוסי כהן, היועץ המשפטי של רשות המים
רות אברהם, נציגת מרכז השלטון המקומי
היו"ר דנה לוי:
אני פותחת את הישיבה, ומבקשת שקט.
יוסי כהן:
רציתי רק לומר – – –"""

HEADLINES = "\n".join(
    f"הממשלה אישרה היום את התקציב החדש של משרד החינוך לשנת {year}" for year in range(2001, 2021)
)
AGENDA = "\n".join(f"{number}. {line}" for number, line in enumerate(HEADLINES.splitlines(), 1)) + "."


def paragraphs(text):
    ends = paragraph_ends(text)
    return [" ".join(words) for a, b in zip([0, *ends], ends, strict=False) if (words := text[a:b].split())]


@pytest.mark.parametrize("width", [40, 60, 80, 100])
@pytest.mark.parametrize("between", ["\n\n", "\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_wrapped_prose_has_the_sentences_that_it_had_before(width, between, line_end):
    parts = ["הטיול", PROSE, "הדרך חזרה", PROSE]
    text = between.join(textwrap.fill(part, width) for part in parts).replace("\n", line_end)
    assert tokenize(text).breaks.tolist() == tokenize("\n".join(parts)).breaks.tolist()


@pytest.mark.parametrize(
    "text",
    [VERSE, PROTOCOL, PROSE.replace(". ", ".\n"), f"{VERSE}\n" * 20, HEADLINES, AGENDA],
    ids=["verse", "protocol", "sentences", "long poem", "headlines", "agenda"],
)
def test_other_lines_stay_apart(text):
    assert paragraphs(text) == text.splitlines()


def test_verse_and_speakers_stay_apart_among_wrapped_prose():
    wrapped = textwrap.fill(PROSE, 80)
    text = "\n".join([wrapped, "יוסי כהן:", wrapped, VERSE, wrapped])
    assert paragraphs(text) == [PROSE, "יוסי כהן:", PROSE, *VERSE.splitlines(), PROSE]


def test_one_wrapped_passage_among_long_lines():
    assert paragraphs("\n\n".join([PROSE, textwrap.fill(PROSE, 60), PROSE, PROSE])) == [PROSE] * 4


def test_real_files(shared):
    def text(path):
        return (shared / path).read_text("utf-8")

    assert len(tokenize(text("cases/files/wrapped.txt")).sentences()) == 1
    assert len(paragraphs(text("data/older/files/wrapped-prose.txt"))) == 6
    poem = text("data/files/niqqud_bialik_m1162.txt")
    assert len(paragraph_ends(poem)) == len(poem.splitlines())
