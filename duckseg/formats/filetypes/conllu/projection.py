"""Turns a token's words into cuts, also where they do not join back to it, as in the Hebrew Treebank.

That treebank has `ה_` for an unwritten article, and a full pronoun for a suffix: ביתם is בית_ _של_ _הם.
"""

from duckseg.text.document import Cuts, cuts_of
from duckseg.text.forms import form_of, letter_offsets
from duckseg.util.final_letters import fold_finals

_SUFFIXES = {
    "אני": ("ני", "י"),
    "אנחנו": ("נו",),
    "אנו": ("נו",),
    "אתה": ("ך",),
    "את": ("ך",),
    "אתם": ("כם",),
    "אתן": ("כן",),
    "הוא": ("הו", "ו"),
    "היא": ("ה",),
    "הם": ("הם", "ם"),
    "הן": ("הן", "ן"),
}
_UNWRITTEN = {"ה_", "_של_", "_את_"}


def project(token: str, words: list[str]) -> Cuts | None:
    """The cuts on the token's surface, or None if the words do not show where they go."""
    if "".join(words) == token:
        return cuts_of(words)
    form = form_of(token)
    written = [form_of(word) for word in words if word not in _UNWRITTEN]
    cuts = _in_form(form, written) if written else None
    if cuts is None:
        return None
    offsets = letter_offsets(token)
    is_inside = all(0 < cut < len(offsets) for cut in cuts) and list(cuts) == sorted(set(cuts))
    return tuple(offsets[cut] for cut in cuts) if is_inside else None


def _in_form(form: str, words: list[str]) -> Cuts | None:
    bare = [word.strip("_") for word in words]
    if "".join(bare) == form:
        return cuts_of(bare)
    if len(bare) < 2 or bare[-1] not in _SUFFIXES:
        return None
    *prefixes, stem, pronoun = bare
    if stem == "את" and prefixes and "".join(prefixes) == form:  # לראותו את _הוא
        stem = prefixes.pop()
    if not form.startswith("".join(prefixes)):
        return None
    host = form[len("".join(prefixes)) :]
    fitting = [suffix for suffix in _SUFFIXES[pronoun] if host.endswith(suffix) and host != suffix]
    if not fitting:
        return None
    # The longer suffix wins, unless its first letter is the stem's own: גובהו is גובה|ו, but להם is ל|הם.
    suffix = fitting[-1] if stem != host and fold_finals(stem).startswith(host[:-1]) else fitting[0]
    return cuts_of([*prefixes, host[: -len(suffix)], suffix])
