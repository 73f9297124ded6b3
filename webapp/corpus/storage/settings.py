"""A project's settings."""

from dataclasses import dataclass, field
from functools import cached_property

from duckseg.candidates.affixes import Affixes, AffixLists, affixes_for, shipped_lists
from duckseg.context.levels import LEVELS
from duckseg.messages import Message

METHODS = {
    "best": Message("A ranker that reads the sentence, and learns from every decision in this project."),
    "thorough": Message(
        "best, with a pretrained encoder that rereads the doubtful words of modern Hebrew in the background."
        " It needs the command duck encoder to have been run once."
    ),
    "duck": Message("DUCK alone: witnesses and prefix weights, moved by every decision."),
    "self-trained": Message("DUCK with weights learned from this project's text, with no labels."),
}
SPEAKER_LABELS = r"^.{1,60}:\s*$"


@dataclass(frozen=True)
class Settings:
    """What an owner can change for a project. It is stored as JSON."""

    method: str = "best"
    levels: list[str] = field(default_factory=lambda: list(LEVELS))
    affix_lists: AffixLists = field(default_factory=shipped_lists)
    suffixes: bool = True
    excluded_lines: list[str] = field(default_factory=list)
    """Regular expressions. A line in which one matches leaves the queue, the counts and the gold."""
    ignored_affixes: list[str] = field(default_factory=list)
    """Those that the project is not to learn from people's own cuts."""
    variety: str = ""
    """What a document is read as, unless it has a variety of its own. If empty, its words decide."""

    @cached_property
    def affixes(self) -> Affixes:
        """The affixes in force: the lists, without their suffixes if those are turned off."""
        affixes = affixes_for(self.affix_lists)
        return affixes if self.suffixes else affixes.without_suffixes()
