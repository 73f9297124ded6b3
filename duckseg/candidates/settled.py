"""Which tokens need no person to look at them."""

import re
from functools import lru_cache

from duckseg.text.forms import LETTERS, form_of

_letters_of = re.compile(f"[{LETTERS}]").findall
_goes_on = re.compile(rf"[{LETTERS}].*?\w").search
_PREFIX_LETTERS, _SUFFIX_LETTERS = "ובלכמשהד", "והיךםן"


@lru_cache(100_000)
def may_hide_a_cut(word: str) -> bool:
    """Whether some scheme could cut it, whatever the affix lists say: דלא has one candidate, and is ד|לא.

    That leaves out tokens with no Hebrew, single letters, and two that no period uses as affixes, as in על.
    With one candidate, those are *settled*.
    """
    form = form_of(word)
    letters = _letters_of(form)
    if letters and letters[0] in _PREFIX_LETTERS and _goes_on(form):
        return True
    return len(letters) > 2 or (len(letters) == 2 and letters[1] in _SUFFIX_LETTERS)
