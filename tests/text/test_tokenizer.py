import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckseg.candidates.affixes import affixes_for
from duckseg.text.document import Break, Document, Tokens, cuts_of, pieces_of
from duckseg.text.forms import INVISIBLE, POINTS, form_cuts, form_of, surface_cuts
from duckseg.text.tokenizer import tokenize, tokens_of

TEXTS = st.text("ובלהמשאצתםן\u05b8\u05bc\u200f\ufb35\"'׳״‘.,-־!? \n\r17aZ😀[]()`׃") | st.text()


def cases(path):
    return [line.split("\t")[:2] for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]


def test_shared_token_cases(shared):
    rows = cases(shared / "cases/tokens.tsv")
    assert rows
    for text, reading in rows:
        words = tokenize(text).words(text)
        assert words == reading.replace("|", "").split()
        for word, pieces in zip(words, reading.split(), strict=True):
            assert cuts_of(pieces.split("|")) in affixes_for().options(word), pieces


def test_shared_sentence_cases(shared):
    rows = cases(shared / "cases/sentences.tsv")
    assert rows
    for text, count in rows:
        assert len(tokenize(text.replace("\\n", "\n")).sentences()) == int(count), text


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ('ב"בית הספר"', 'ב " בית הספר "'),
        ('מנכ"לית ומ"כים ודו"חותיו', 'מנכ"לית ומ"כים ודו"חותיו'),
        ('מה"ג\'ונגל"', 'מה " ג\'ונגל "'),
        ("אמר 'בוקר טוב' והלך", "אמר ' בוקר טוב ' והלך"),
        ("ל'עיר הבירה', וכו'", "ל ' עיר הבירה ' , וכו'"),
        ("'הסנדוויץ' שלי'", "' הסנדוויץ' שלי '"),
        ("ה'תשע\"ד וכו'", "ה'תשע\"ד וכו'"),
        ("אמר ''כן''", "אמר '' כן ''"),
        ("ד.ר. כהן בדק ד.נ.א", "ד.ר. כהן בדק ד.נ.א"),
        ("סעיף 7א והערה12", "סעיף 7א והערה 12"),
        ("dana1@example.org, U.S.", "dana1@example.org , U.S."),
        ("ב-2.8.2018 ב-09:45...", "ב - 2.8.2018 ב - 09:45 ..."),
        ("👩🏽\u200d🔬🇮🇱", "👩🏽\u200d🔬 🇮🇱"),
        ("`בוקר טוב` לג`ון", "` בוקר טוב ` לג`ון"),
        ("'אמר ג'\u200fון שלום'", "' אמר ג'\u200fון שלום '"),
        ('ב"\u200fבית הספר"', 'ב "\u200f בית הספר "'),
        ("בית המק[דש אשר ב]נה [שלמה]", "בית המק[דש אשר ב]נה [ שלמה ]"),
        ("בעי[ר הגדולה] עמד", "בעי[ר הגדולה ] עמד"),
        ("פעל[דרוש מקור] שם[א] ואז[1]", "פעל [ דרוש מקור ] שם [ א ] ואז [ 1 ]"),
        ("סעיף 4יא(ב) ו(ג) למדינה(כלומר לנו)", "סעיף 4 יא ( ב ) ו ( ג ) למדינה ( כלומר לנו )"),
        ("(ב)סכום של מורה(ים)", "( ב ) סכום של מורה ( ים )"),
        ("שלום\u200f, עולם", "שלום\u200f , עולם"),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text).words(text) == tokens.split()


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("הוּא בָּא. הִיא הָלְכָה.", 2),
        ("ירד גשם.\u200f נשארנו.", 2),
        ("ירד גשם.[12] נשארנו.", 2),
        ("הוא בן מאה (!) היום.", 1),
        ("ראו עמ. 5 אצל א. לוי.", 1),
        ("2.1. החוק יחול.", 1),
        ("נולד ב-1948. גדל בחיפה.", 2),
        ("וַיְהִי אוֹר׃ וַיַּרְא אֱלֹהִים׃ וַיִּקְרָא", 3),
        ("ויהי אור׃וירא", 2),
        ("יום אחד׃ {פ} ויאמר׃ ס", 2),
    ],
)
def test_sentences(text, count):
    assert len(tokenize(text).sentences()) == count


@pytest.mark.parametrize(
    ("word", "plain"),
    [
        *[(f"ובג{mark}ונגל", "ובג'ונגל") for mark in "`´‘′ʼ"],
        *[("לפרופ`", "לפרופ'"), ("בצה``ל", 'בצה"ל'), ("בצה″ל", 'בצה"ל'), ("בד.\u200fנ.א", "בד.נ.א")],
        *[(f'בצה"{mark}ל', 'בצה"ל') for mark in "\u200e\u200f\u202b\u2067"],
        *[(word, "והמקדש") for word in ("והמקד[ש]", "[ו]המקדש", "וה[מקדש]", "ו<ה>מ{ק}דש", "(ו)המקדש")],
        *[("וה⟨מק⟩דש", "והמקדש"), ("ועג(ו)לים", "ועגולים"), ("לשתות(ן)", "לשתותן"), ("הַשֵּׂ[י]בָה", "השיבה")],
    ],
)
def test_a_word_has_the_candidates_of_its_plain_spelling(word, plain):
    text = f"ראה {word} שם"
    assert tokenize(text).words(text) == ["ראה", word, "שם"]
    assert form_of(word) == plain
    options = affixes_for().options
    assert tuple(form_cuts(word, cuts) for cuts in options(word)) == options(plain)


def test_a_bracket_stays_with_the_letter_inside_it():
    word = "[ו]ה[מקדש]"
    assert pieces_of(word, surface_cuts(word, (1, 2))) == ["[ו]", "ה", "[מקדש]"]


def test_a_section_mark_stays_with_its_verse():
    text = "אחד׃ {פ} ויאמר"
    assert tokenize(text).sentences() == [range(5), range(5, 6)]


def test_only_a_blank_line_breaks_wrapped_text():
    assert tokenize("אחת\nשתיים\r\n\r\nשלוש", wrapped=True).breaks.tolist() == [2, 0, 2]


@given(TEXTS)
def test_no_visible_character_is_lost_or_repeated(text):
    words = tokenize(text).words(text)
    unseen = re.compile(f"[\\s{INVISIBLE}]")
    assert all(words)
    assert unseen.sub("", "".join(words)) == unseen.sub("", text)


@given(TEXTS)
def test_pieces_rejoin_and_keep_their_points(text):
    for word in tokenize(text).words(text):
        options = affixes_for().options(word)
        assert options[0] == ()
        assert len(set(options)) == len(options)
        for pieces in (pieces_of(word, cuts) for cuts in options):
            assert "".join(pieces) == word
            assert all(pieces)
            assert not any(re.match(f"[{POINTS}]", piece) for piece in pieces[1:])


@pytest.mark.parametrize("unit", ["ו", "a", "1", ".", "א\u05b8", "www.", "א.", "א'", "א[ב]"])
def test_an_enormous_token(unit):
    assert len(tokenize(unit * 300_000)) <= 2


def test_a_files_own_token_is_split_into_glued_parts():
    tokens = tokens_of(Document("d", "ב-11 שלום", tokens=Tokens.of([(0, 4, 2), (5, 9, 0)])))
    assert tokens.spans() == [(0, 1), (1, 2), (2, 4), (5, 9)]
    assert tokens.breaks.tolist() == [Break.PARAGRAPH, Break.GLUED, Break.GLUED, Break.NONE]
