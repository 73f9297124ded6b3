"""Witnesses found by comparing strings, to hold the engine's hashed counts against."""

from collections import Counter

from duckseg.candidates.affixes import affixes_for
from duckseg.util.final_letters import fold_finals

_TEXT = "בצל הבצל ומהבצל מהבצל שמהבצל צל הצל בצלו גן מהגן ומהגן וכשמהגן דרך דרכו בדרכם סקופ סקופו"
WORDS = _TEXT.split()


def _host_and_base(form, candidate):
    return {("host", fold_finals(candidate.host)), ("base", fold_finals(form.removesuffix(candidate.suffix)))}


def plain_witnesses(word, context):
    """For each candidate of the word, the other words of the context that share its host or stem, counted."""
    candidates = affixes_for().candidates
    return [
        Counter(
            other
            for other in context
            if other != word
            and any(_host_and_base(word, own) & _host_and_base(other, each) for each in candidates(other))
        )
        for own in candidates(word)
    ]
