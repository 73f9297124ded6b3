"""What is searched for, and which analyses answer to it."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations, zip_longest

import numpy as np

from duckseg.candidates.affixes import Affixes, Candidate
from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.text.document import Cuts, pieces_of
from duckseg.text.forms import POINTS, form_cuts, form_of, letter_offsets
from duckseg.util.arrays import Mask
from duckseg.util.final_letters import fold_finals
from webapp.corpus.search import patterns
from webapp.corpus.search.detached import as_prefixes
from webapp.corpus.search.dictionary import Dictionary, Sides, stem_keys
from webapp.corpus.search.patterns import ANY
from webapp.corpus.storage.packing import form_keys
from webapp.corpus.storage.workspace import Workspace

STATUSES = {
    "": Message("Any status"),
    "machine": Message("Machine"),
    "file": Message("From a file, unconfirmed"),
    "gold": Message("Gold"),
    "settled": Message("Settled: no cut is conceivable"),
    "unsure": Message("Marked unsure"),
    "disputed": Message("Disputed"),
}
READINGS = {
    "now": Message("Read this way"),
    "possible": Message("Could be read this way"),
    "other": Message("Could be, but are not"),
}
_MOST_WORDS = 10
_MOST_CHARACTERS = 200
_points_of = re.compile(f"[{POINTS}]").findall


@dataclass(frozen=True)
class Query:
    """A hit meets every field that is given."""

    form: str = ""
    stem: str = ""
    prefix: str = ""
    suffix: str = ""
    status: str = ""
    category: str = ""
    reading: str = "now"
    points: bool = False
    """Whether a hit must have the vowel points that the form or the stem was typed with."""
    exact: bool = False
    """Whether the stem is only as spelled, and the prefix is the whole chain."""
    entry: tuple[str, ...] = ()
    """Lines of frequency lists, such as `stems:בית`. A hit is counted under all of them."""

    def __post_init__(self) -> None:
        for name in ("form", "stem", "prefix", "suffix"):
            if len(text := getattr(self, name)) > _MOST_CHARACTERS:
                raise UserError(
                    Message(
                        "`{name}` has at most {most} characters, not {number:,}.",
                        name=name,
                        most=_MOST_CHARACTERS,
                        number=len(text),
                    )
                )
        if self.points and ANY in self.form + self.stem:
            raise UserError(Message("Vowel points cannot be matched in a form or a stem that has `*`."))

    @cached_property
    def phrases(self) -> list[tuple["Query", ...]]:
        """The runs of tokens that it may mean, each as a query for every token. The hit is the first."""
        found = []
        for forms, stems in zip(*map(patterns.ways_to_part, (self.form, self.stem)), strict=True):
            (form, stem), *rest = list(zip_longest(forms, stems, fillvalue="")) or [(self.form, self.stem)]
            if len(rest) >= _MOST_WORDS:
                raise UserError(Message("A phrase has at most {most} tokens.", most=_MOST_WORDS))
            following = (
                Query(*each, points=self.points and any(map(_points_of, each)), exact=self.exact)
                for each in rest
            )
            found.append((replace(self, form=form, stem=stem), *following))
        return list(dict.fromkeys(found))

    @property
    def names_a_cut(self) -> bool:
        """Whether it asks for a stem or an affix, and so depends on how tokens are cut."""
        return bool(self.stem or self.prefix or self.suffix)

    @cached_property
    def _stems(self) -> tuple[str, str]:
        """The stem, and its spelling before a suffix: מדינה is מדינת in מדינתו."""
        stem = form_of(self.stem)
        turns = len(stem) > 2 and stem.endswith("ה") and not self.exact
        return stem, stem[:-1] + "ת" if turns else stem

    @cached_property
    def _affixes(self) -> tuple[str, str]:
        """They may be typed as grammars write them, or with their cuts: ב־, ־ו, ו|ב."""
        prefix, suffix = (re.sub("[-־|+ ]", "", form_of(each)) or each for each in (self.prefix, self.suffix))
        return fold_finals(prefix), fold_finals(suffix)

    def _has_suffix(self, suffix: str) -> bool:
        wanted = self._affixes[1]
        return bool(suffix or not wanted) if wanted in ("", ANY) else fold_finals(suffix) == wanted

    def _has_prefix(self, pieces: tuple[str, ...]) -> bool:
        wanted = self._affixes[0]
        if wanted in ("", ANY):
            return bool(pieces or not wanted)
        runs = [(0, len(pieces))] if self.exact else combinations(range(len(pieces) + 1), 2)
        return any(fold_finals("".join(pieces[start:end])) == wanted for start, end in runs)

    def fitting(self, space: Workspace, dictionary: Dictionary) -> Mask:
        """Which analyses answer to the query for one token."""
        columns = dictionary.columns
        fits = np.ones(len(dictionary.form), bool)
        if ANY in self.form:
            fits &= patterns.with_form(space, dictionary, form_of(self.form))
        elif self.form:
            fits &= (columns.keys == form_keys([form_of(self.form)]))[dictionary.form]
        if ANY in self.stem:
            fits &= patterns.with_stem(space, dictionary, form_of(self.stem))
        elif self.stem:
            plain, turned = stem_keys(list(self._stems))
            of_stem = columns.stems == plain
            for analysis in np.flatnonzero(columns.stems == turned).tolist():
                of_stem[analysis] |= bool(dictionary.sides[columns.sides[analysis]].suffix)
            fits &= of_stem
        if self.prefix or self.suffix:
            has_prefix, has_suffix = cache(self._has_prefix), cache(self._has_suffix)
            taken = [has_prefix(prefixes) and has_suffix(suffix) for prefixes, suffix in dictionary.sides]
            fits &= np.array(taken)[columns.sides]
        return fits

    def fits(self, affixes: Affixes, word: str, cuts: Cuts, precedes_host: bool = False) -> bool:
        """Whether a hit that is cut this way has the stem and the affixes that are asked for."""
        analysis = analysis_of(affixes, word, cuts, precedes_host)
        return any(first._allows(analysis) for first, *_ in self.phrases)

    def _allows(self, analysis: Candidate) -> bool:
        prefixes, stem, suffix = analysis
        stems = self._stems if suffix and ANY not in self.stem else self._stems[:1]
        return (
            (not self.stem or any(patterns.matches(each, stem) for each in stems))
            and self._has_prefix(prefixes)
            and self._has_suffix(suffix)
        )

    def fits_correction(self, affixes: Affixes, correct: str, sides: Sides) -> bool:
        """Whether a typo's correct form, or a word of it, answers. It keeps the token's affixes if it can."""
        for form in map(form_of, {correct, *correct.split()}):
            if not self.form or patterns.matches(form_of(self.form), form):
                analyses = affixes.candidates(form)
                alike = [each for each in analyses if (each.prefixes, each.suffix) == sides]
                if any(map(self._allows, alike or analyses)):
                    return True
        return False

    def has_points(self, affixes: Affixes, word: str) -> bool:
        """Whether the word is pointed, with at least the points that were typed. It may have more."""
        stems = (
            pieces_of(word, cuts)[len(analysis_of(affixes, word, cuts).prefixes)]
            for cuts in affixes.options(word)
            if self.fits(affixes, word, cuts)
        )
        return (
            any(_points_by_letter(word))
            and (not self.form or _covers(word, self.form))
            and (not self.stem or any(_covers(stem, self.stem) for stem in stems))
        )


def analysis_of(affixes: Affixes, word: str, cuts: Cuts, precedes_host: bool = False) -> Candidate:
    """The prefixes, stem and suffix of a word that is cut this way.

    `precedes_host` says that the next token could take this one's letters as its prefixes.
    """
    analysis = affixes.analyse(form_of(word), form_cuts(word, cuts))
    return as_prefixes(affixes, analysis) if precedes_host else analysis


def _points_by_letter(word: str) -> list[set[str]]:
    letters = pieces_of(word, tuple(letter_offsets(word)[1:]))
    return [set(_points_of(unicodedata.normalize("NFD", letter))) for letter in letters]


def _covers(word: str, typed: str) -> bool:
    return all(map(set.issuperset, _points_by_letter(word), _points_by_letter(typed)))
