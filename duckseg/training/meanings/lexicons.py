"""Reads the lexicons as senses, each under its spelling with `|` before any pronoun suffix."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from duckseg.meanings.table import Sense
from duckseg.text.document import pieces_of
from duckseg.text.forms import form_of, surface_cuts
from duckseg.training.unimorph import Inflection

Senses = Iterator[tuple[str, Sense]]

_PARTS_OF_SPEECH = {
    "noun": "noun",
    "verb": "verb",
    "adj": "adjective",
    "adv": "adverb",
    "name": "name",
    "prep": "preposition",
    "conj": "conjunction",
    "pron": "pronoun",
    "num": "number",
    "intj": "interjection",
    "det": "determiner",
    "particle": "particle",
    "abbrev": "abbreviation",
}
_HIRIQ, _HOLAM, _QUBUTS = "\u05b4", "\u05b9", "\u05bb"
_MAQAF = "־"
_has_vowel = re.compile("[\u05b0-\u05b8]").search
_has_a = re.compile("[\u05b7\u05b8]").search
_ACCENTS = re.compile("[\u0591-\u05af\u05bd\u05c4\u05c5\u034f\u200c-\u200f]")
_LETTER = re.compile("([א-ת'\"׳״])([^א-ת'\"׳״]*)")
_is_word = re.compile("[א-ת][א-ת\u05b0-\u05bc\u05c1\u05c2\u05c7'\"׳״]+").fullmatch
_SUFFIX = re.compile("(נו|[כה][םן]|[והיךםן])$")
_POSSESSIVE_ENDINGS = "וֹ ָהּ ךָ ֵךְ ַיִךְ ָיו ֶיהָ כֶם כֶן יהֶם יהֶן ֵנוּ ֵינוּ ָם ָן ַי ִי"
_looks_possessed = re.compile(
    # A dagesh or a shin's dot may stand between a vowel and the next letter.
    "(?:{})$".format("|".join("[\u05bc\u05c1\u05c2]*".join(each) for each in _POSSESSIVE_ENDINGS.split()))
).search


def plain_points(word: str) -> str:
    """With its vowel points in one order, and without accents."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", word))


def spellings(pointed: str, listed: Iterable[str]) -> set[str]:
    """A pointed word's own letters, and those of the listed words that are its full spelling."""
    pattern = before = ""
    for letter, points in _LETTER.findall(pointed):
        is_consonant = _has_vowel(points) or _has_a(before)
        pattern += f"{letter}{{1,2}}" if letter in "וי" and is_consonant else form_of(letter)
        before = points
        pattern += "ו?" if _HOLAM in points or _QUBUTS in points else "י?" if _HIRIQ in points else ""
    return {form_of(pointed), *filter(re.compile(pattern).fullmatch, listed)}


def wiktionary(path: Path) -> Senses:
    for headword, tag, forms in rows(path):
        if tag in _PARTS_OF_SPEECH and _is_word(headword):
            yield from _page(form_of(headword), _PARTS_OF_SPEECH[tag], re.split(r"\|| \\+ ", forms))


def _page(headword: str, part_of_speech: str, listed: list[str]) -> Senses:
    """A row has the forms of all the words on a page, but only the first one's part of speech."""
    words = [word for each in listed if _is_word(word := plain_points(each.removesuffix(_MAQAF)))]
    construct = {plain_points(each[:-1]) for each in listed if each.endswith(_MAQAF)}
    letters = {headword, *map(form_of, words)}
    pointed = {word: spellings(word, letters) for word in words if word != form_of(word)}
    heads = [word for word, spelt in pointed.items() if headword in spelt]
    is_one_word = len(set(heads) - construct) <= 1
    known = part_of_speech if is_one_word else ""
    has_possessives = known in ("noun", "preposition") and any(form.endswith("כם") for form in letters)
    yield headword, Sense("", part_of_speech)
    for word in sorted(pointed, key=construct.__contains__):
        has_article = word not in heads and word[0] == "ה" and form_of(word)[1:] in letters
        if has_article and known != "verb":
            continue
        if word in heads or known in ("verb", "adjective") or not _looks_possessed(word):
            yield from ((spelling, Sense(word, known)) for spelling in sorted(pointed[word]))
        elif has_possessives:
            yield from _possessed(word, pointed[word], known)


def unimorph(pointed_path: Path, unpointed_path: Path) -> Senses:
    """The two files are in different orders, so their rows are paired by features and spelling."""
    unpointed = defaultdict(list)
    for _, form, features in rows(unpointed_path):
        unpointed[features, re.sub("[וי]", "", form)].append(form)
    for _, form, features in rows(pointed_path):
        word, inflection = plain_points(form.removesuffix(_MAQAF)), Inflection.of(features)
        if not _is_word(word) or word == form_of(word) or inflection.has_article:
            continue
        spelt = spellings(word, unpointed[features, re.sub("[וי]", "", form_of(word))])
        part_of_speech = "verb" if inflection.is_verb else "noun"
        if inflection.possessor:
            yield from _possessed(word, spelt, part_of_speech)
        else:
            yield from ((spelling, Sense(word, part_of_speech)) for spelling in sorted(spelt))


def finite_verbs(pointed_path: Path) -> set[str]:
    """Pointed forms that are nothing else. A masculine singular imperative is often an infinitive too."""
    finite: set[str] = set()
    other: set[str] = set()
    for _, form, features in rows(pointed_path):
        tags = set(features.split(";"))
        is_finite = tags & {"PST", "FUT", "IMP"} and not tags >= {"IMP", "SG", "MASC"}
        (finite if is_finite else other).add(plain_points(form))
    return finite - other


def names(path: Path, kind: str) -> Senses:
    return ((form_of(name), Sense("", kind)) for name, *_ in rows(path) if _is_word(name))


def _possessed(word: str, spelt: set[str], part_of_speech: str) -> Senses:
    if suffix := _SUFFIX.search(form_of(word)):
        sense = Sense("|".join(pieces_of(word, surface_cuts(word, (suffix.start(),)))), part_of_speech)
        yield from ((_SUFFIX.sub(r"|\1", spelling), sense) for spelling in sorted(spelt))


def rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text("utf-8").splitlines() if line.strip()]
