"""Second opinions on the selected tokens, as scoring needs them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.text.document import Cuts
from duckseg.text.forms import form_cuts, letter_offsets
from duckseg.util.arrays import Ints, Mask
from webapp.corpus.learned import gold
from webapp.corpus.scoring.witnesses import Selection
from webapp.corpus.storage import log
from webapp.corpus.storage.database import Database
from webapp.corpus.text import second_opinions

_NO_CANDIDATE = (-1,)


class FileOpinion(NamedTuple):
    """The cuts that files of one name give the tokens at some places, counted in their forms' letters."""

    name: str
    is_own: bool
    places: list[int]
    cuts: list[Cuts]

    def choices(self, batch: Batch) -> Ints:
        """For each of its places, which candidate it chose, or -1."""
        patterns = batch.vocabulary.patterns
        options = (patterns[form].cuts for form in batch.form[self.places].tolist())
        pairs = zip(options, self.cuts, strict=True)
        return np.array([own.index(cuts) if cuts in own else -1 for own, cuts in pairs], np.int64)

    def candidates(self, batch: Batch) -> Ints:
        """Its choices among all the batch's candidates."""
        choices = self.choices(batch)
        found: Ints = (batch.first[self.places] + choices)[choices >= 0]
        return found


def gather(db: Database, selections: Sequence[Selection]) -> list[FileOpinion]:
    """On the tokens that need a choice."""
    found, first = dict[tuple[str, bool], FileOpinion](), 0
    for copy, tokens in selections:
        opinions = second_opinions.load(db, copy, tokens)
        verdicts = gold.verdicts(db, copy, tokens) if opinions else {}
        asked = np.flatnonzero(copy.table.needs_choice[tokens]) if opinions else tokens[:0]
        rows = list(
            zip((first + asked).tolist(), tokens[asked].tolist(), copy.words(tokens[asked]), strict=True)
        )
        # A new version's entries are copies, so only their actions say when they were made.
        actions = log.actions_of(db, {verdict.entry for verdict in verdicts.values()})
        for name, is_own, logged, cuts in opinions:
            # A file may hold the gold that was there before it or came with it, and earns no trust by that.
            copied = {
                token
                for token, verdict in verdicts.items()
                if verdict.state == "gold"
                and (verdict.how == "imported" or actions.get(verdict.entry, 0) <= logged)
            }
            opinion = found.setdefault((name, is_own), FileOpinion(name, is_own, [], []))
            for place, token, word in rows:
                if token in cuts and token not in copied:
                    opinion.places.append(place)
                    opinion.cuts.append(_in_letters(word, cuts[token]))
        first += len(tokens)
    return [each for each in found.values() if each.places]


def _in_letters(word: str, cuts: Cuts) -> Cuts:
    """A file may part a letter from its vowel point, which no candidate does."""
    in_letters = form_cuts(word, cuts)
    return in_letters if in_letters is cuts or set(cuts) <= set(letter_offsets(word)[1:]) else _NO_CANDIDATE


def offered(files: Sequence[FileOpinion], forms: list[str], form: Ints) -> dict[str, set[Cuts]]:
    """By form, the cuts that the files give it. `form` is each place's index in `forms`."""
    found = defaultdict(set)
    for each in files:
        for number, cuts in set(zip(form[each.places].tolist(), each.cuts, strict=True)):
            if cuts and cuts != _NO_CANDIDATE:
                found[forms[number]].add(cuts)
    return found


def differ(files: Sequence[FileOpinion], batch: Batch, choices: Ints) -> Mask:
    """For each place, whether any of the files has other cuts than the chosen candidate."""
    found = np.zeros(len(batch), bool)
    for each in files:
        found[each.places] |= each.choices(batch) != choices[each.places]
    return found
