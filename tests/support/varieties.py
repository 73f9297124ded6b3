"""The sample corpus's texts in older styles, and a project that ignores varieties."""

from dataclasses import replace

from duckseg.languages import HEBREW
from webapp.corpus.library import projects

POINTED, BIBLICAL, RABBINIC = (
    (HEBREW / f"sample/סגנון עתיק/{name}.txt").read_text("utf-8")
    for name in ("הרועה והבאר", "המלך והכורם", "השוכר את הצל")
)


def all_modern(space):
    """Reads every text as modern, so that the older affixes are there to be learnt."""
    return projects.configure(space, replace(space.settings, variety="modern"))
