"""A project's settings."""

from dataclasses import dataclass, field
from functools import cached_property

import regex

from duckseg.candidates.affixes import Affixes, AffixLists, affixes_for, shipped_lists
from duckseg.context.levels import LEVELS
from duckseg.errors import UserError

METHODS = {
    "best": "A calibrated ranker over DUCK's evidence, the sentence and this project's gold.",
    "duck": "DUCK alone: witnesses and prefix weights, moved by every decision.",
    "self-trained": "DUCK with weights learned from this project's text, with no labels.",
}
SPEAKER_LABELS = r"^.{1,60}:\s*$"
_TRIAL_LINES = ("שורה ארוכה ורגילה " * 100 + ", כך: כן.", "מילים, word 12. " * 100 + ": א")


@dataclass(frozen=True)
class Settings:
    method: str = "best"
    levels: list[str] = field(default_factory=lambda: list(LEVELS))
    affix_lists: AffixLists = field(default_factory=shipped_lists)
    suffixes: bool = True
    excluded_lines: list[str] = field(default_factory=list)
    """Regular expressions. A line in which one matches leaves the queue, the counts and the gold."""

    @cached_property
    def affixes(self) -> Affixes:
        affixes = affixes_for(self.affix_lists)
        return affixes if self.suffixes else affixes.without_suffixes()


def checked_pattern(pattern: str) -> str:
    try:
        for line in _TRIAL_LINES:
            regex.search(pattern, line, timeout=0.25)
    except TimeoutError:
        raise UserError(f"The pattern {pattern} takes too long on ordinary lines. Simplify it.") from None
    except (regex.error, RecursionError) as error:
        raise UserError(f"The pattern {pattern} is not a regular expression: {error}.") from None
    if regex.search(pattern, "") and regex.search(pattern, "שורה רגילה"):
        raise UserError(f"The pattern {pattern} matches every line.")
    return pattern
