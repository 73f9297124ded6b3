"""Puts the lexicons' senses, the Bible's pointings and the treebanks' counts into one table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from duckseg.candidates.affixes import affixes_for
from duckseg.context.language import frequencies
from duckseg.errors import UserError
from duckseg.formats.reading import Problem, read_paths
from duckseg.meanings.table import FINITE_VERB, TREEBANKS, Entry, Sense, Table
from duckseg.text.document import pieces_of
from duckseg.text.forms import form_cuts, form_of, has_hebrew
from duckseg.training.meanings import lexicons

TRAIN = {
    "wiki": "gold/wiki-train.tsv",
    "knesset": "gold/knesset-train.tsv",
    "bible": "older/gold/bible-train.tsv",
    "mishnaic": "older/gold/mishnaic-train.tsv",
}
DEV = {
    "wiki": "gold/wiki-dev.conllu",
    "knesset": "gold/knesset-dev.conllu",
    "bible": "older/gold/bible-dev.tsv",
}
_MOST_FROM_BIBLE = 2
_INFLECTED_SHARE = 0.2
"""A policy."""
_HIDDEN_ARTICLE = re.compile("[בכל]\u05b7")
Counts = dict[str, Counter[str]]
"""By a form with `|` at its cuts."""


def build(data: Path, with_dev: bool = True) -> Table:
    counts: Counts = defaultdict(Counter)
    pointings: Counts = defaultdict(Counter)
    for treebank, name in (*TRAIN.items(), *(DEV.items() if with_dev else ())):
        for (cut, written), count in Counter(_gold(data / name)).items():
            counts[cut][treebank] += count
            if name == TRAIN["bible"] and (pointed := lexicons.plain_points(written)) != cut:
                pointings[cut][pointed] += count
    senses = _senses(data / "lexicons", counts, pointings)
    finite = lexicons.finite_verbs(data / "lexicons" / "unimorph-pointed.tsv")
    return Table.of(
        {
            cut: Entry(
                tuple(_mark_finite(sense, finite) for sense in _merged(senses[cut], pointings[cut])),
                tuple(pointed for pointed, _ in pointings[cut].most_common(_MOST_FROM_BIBLE)),
                tuple(counts[cut][treebank] for treebank in TREEBANKS),
            )
            for cut in {*counts, *senses}
        }
    )


def _gold(path: Path) -> Iterator[tuple[str, str]]:
    """Each Hebrew token with `|` at its cuts: its form, and as it is written."""
    for document in read_paths([path], gold=True):
        if isinstance(document, Problem):
            raise UserError(str(document))
        for (start, end), cuts in document.gold.items():
            if has_hebrew(word := document.text[start:end]) and "|" not in word:
                yield (
                    "|".join(pieces_of(form_of(word), form_cuts(word, cuts))),
                    "|".join(pieces_of(word, cuts)),
                )


def _senses(folder: Path, counts: Counts, pointings: Counts) -> dict[str, list[Sense]]:
    found = defaultdict(list)
    for cut, sense in chain(
        lexicons.wiktionary(folder / "wiktionary-forms.tsv"),
        lexicons.unimorph(folder / "unimorph-pointed.tsv", folder / "unimorph.tsv"),
        (each for each in lexicons.names(folder / "first-names.txt", "name") if not _is_inflected(each[0])),
    ):
        if "|" in cut or not (
            _has_suffix(cut, sense, counts, pointings) or _has_article(cut, sense, pointings)
        ):
            found[cut].append(sense)
    for cut, sense in lexicons.names(folder / "last-names.txt", "surname"):
        # Very many common words are someone's surname too.
        if cut not in found and cut not in counts:
            found[cut].append(sense)
    return found


def _is_inflected(name: str) -> bool:
    """The list has oddities such as זמן and מתאמי. A real name seldom takes the article or a plural's ם."""
    frequency = frequencies().get
    relatives = frequency(f"ה{name}", 0) + frequency(f"{name}ם", 0) * name.endswith("י")
    return relatives > _INFLECTED_SHARE * frequency(name, 0)


def _has_suffix(form: str, sense: Sense, counts: Counts, pointings: Counts) -> bool:
    """Wiktionary has pages for עליו and אחיו, which must not seem to speak for leaving them whole."""
    suffixed = [
        f"{stem}|{suffix}"
        for prefixes, stem, suffix in affixes_for().candidates(form)
        if suffix and not prefixes
    ]

    def times(cut: str) -> int:
        if sense.part_of_speech in ("preposition", "pronoun"):
            return counts.get(cut, Counter()).total()
        in_bible = pointings.get(cut, Counter()).items()
        return sum(count for pointed, count in in_bible if pointed.replace("|", "") == sense.pointed)

    return sense.part_of_speech != "verb" and max(map(times, suffixed), default=0) > times(form)


def _has_article(form: str, sense: Sense, pointings: Counts) -> bool:
    """Likewise for בַּמָּקוֹם, which shares a page with the preposition: the Bible has it cut, and never whole."""
    if sense.part_of_speech or not _HIDDEN_ARTICLE.match(sense.pointed):
        return False
    cut = {pointed.replace("|", "") for pointed in pointings.get(f"{form[0]}|{form[1:]}", ())}
    return sense.pointed in cut and sense.pointed not in pointings.get(form, ())


def _mark_finite(sense: Sense, finite: set[str]) -> Sense:
    is_finite = sense.part_of_speech == "verb" and sense.pointed in finite
    return Sense(sense.pointed, FINITE_VERB) if is_finite else sense


def _merged(senses: list[Sense], in_bible: Counter[str]) -> tuple[Sense, ...]:
    """Without those that a fuller one repeats. Pointings that are common in the Bible come first."""
    full = [sense for sense in senses if all(sense)]
    repeated = {
        *(Sense(each.pointed, "") for each in full),
        *(Sense("", each.part_of_speech) for each in full),
    }
    kept = dict.fromkeys(sense for sense in senses if sense not in repeated)
    return tuple(sorted(kept, key=lambda sense: (not sense.pointed, -in_bible[sense.pointed])))
