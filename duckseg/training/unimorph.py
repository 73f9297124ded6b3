"""What UniMorph's tags say of a form."""

import re
from typing import NamedTuple


class Inflection(NamedTuple):
    is_verb: bool
    """Any other form is a noun. So is a verbal noun, `V.MSDR`."""
    is_past: bool
    has_article: bool
    possessor: str
    """The person and number of its pronoun suffix, such as `3S`, if it has one."""

    @classmethod
    def of(cls, features: str) -> "Inflection":
        """From the likes of `N;SG;PSSD;PSS3S;FEM`."""
        tags, possessor = features.split(";"), re.search(r"\bPSS(\d[SP])", features)
        return cls(tags[0] == "V", "PST" in tags, "DEF" in tags, possessor[1] if possessor else "")
