"""Prefixes that are a token of their own, since a dash or a quotation mark parts them from their host.

The ב of ב-1990 has no stem. The same letter in סעיף ב is one, so the next token decides.
"""

from functools import lru_cache
from string import ascii_lowercase, digits

import numpy as np

from duckseg.candidates.affixes import Affixes, Candidate
from duckseg.text.document import cuts_of
from duckseg.util.arrays import Ints, Mask
from webapp.corpus.search.dictionary import Dictionary, head_of
from webapp.corpus.storage.packing import form_keys

_HOST_OPENERS = np.array([head_of(each) for each in "-־–\"'„([" + digits + ascii_lowercase])


def starts_host(known: Dictionary, analyses: Ints) -> Mask:
    """Whether a token with each analysis makes prefixes of the letters before it."""
    return np.isin(known.columns.heads[known.form[analyses]].astype("S1"), _HOST_OPENERS)


def as_prefixes(affixes: Affixes, analysis: Candidate) -> Candidate:
    """The analysis with no stem, if all its pieces can be a chain of prefixes."""
    pieces = (*analysis.prefixes, analysis.stem)
    return Candidate(pieces, "", "") if pieces in affixes.sequences and not analysis.suffix else analysis


@lru_cache(2)
def with_detached(known: Dictionary, affixes: Affixes) -> tuple[Dictionary, Ints]:
    """The dictionary with stemless analyses added, and for each older analysis its stemless one, or 0."""
    chains = sorted(filter(None, affixes.sequences))
    forms = known.forms_with(form_keys(["".join(chain) for chain in chains])).tolist()
    stemless = np.zeros(len(known.form), np.int32)
    added: list[tuple[int, Candidate]] = []
    for chain, form in zip(chains, forms, strict=True):
        if form and cuts_of(chain) in (options := affixes.pattern("".join(chain)).cuts):
            stemless[known.first[form] + options.index(cuts_of(chain))] = len(known.form) + len(added)
            added.append((form, Candidate(chain, "", "")))
    return known.with_analyses([form for form, _ in added], [each for _, each in added]), stemless
