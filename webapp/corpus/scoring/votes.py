"""Votes: how a document's gold cuts each of its words. They count at once, before any learning."""

from collections import Counter, defaultdict

import numpy as np

from duckseg.methods.best.features import spelling_of
from duckseg.text.document import Cuts
from duckseg.text.forms import form_cuts
from duckseg.util.arrays import Ints
from webapp.corpus.learned import gold
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.packing import parse_cuts
from webapp.corpus.text.copies import Copy

Votes = Counter[Cuts]
"""Gold tokens by their cuts, counted in the form's letters."""
_FEW_TOKENS = 200


def by_form(db: Database, copy: Copy, forms: Ints) -> dict[int, Votes]:
    """Given the keys of some tokens' forms. It may have other forms too."""
    sql, where = (
        "SELECT form, cuts, tokens FROM document_votes WHERE document = ? AND annotator = ?",
        (
            copy.id,
            copy.annotator,
        ),
    )
    if len(forms) <= _FEW_TOKENS:
        rows = db.rows(f"{sql} AND form IN (SELECT value FROM json_each(?))", *where, to_json(forms.tolist()))
    else:
        rows = db.rows(sql, *where)
    found: dict[int, Votes] = defaultdict(Votes)
    for form, cuts, tokens in rows:
        found[form][parse_cuts(cuts)] = tokens
    return dict(found)


def by_spelling(db: Database, copy: Copy, forms: list[int]) -> dict[object, Votes]:
    """By `spelling_of`, for pointed text: לְ|בֶן says nothing of לָבָן."""
    verdicts = gold.verdicts(db, copy, copy.table.occurrences(forms))
    found: dict[object, Votes] = defaultdict(Votes)
    for word, verdict in zip(copy.words(np.array(list(verdicts), np.int64)), verdicts.values(), strict=True):
        if verdict.cuts is not None:
            found[spelling_of(word)][form_cuts(word, verdict.cuts)] += 1
    return found
