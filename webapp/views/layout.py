"""What every page shares: the navigation, and filters for numbers and affixes."""

import re
from datetime import datetime
from math import ceil, floor

from flask import Flask
from markupsafe import Markup, escape

from duckseg.messages import Message
from duckseg.pipeline import RANKED
from webapp.corpus.learned.weight_history import affix_label
from webapp.corpus.library.listing import figures_lag
from webapp.corpus.team import roles
from webapp.views.access import can, has_accounts, need_of
from webapp.views.context import db, person, space
from webapp.views.language import language, translated
from webapp.views.terms import term

SCREENS = {
    Message("Work"): "work.index",
    Message("Documents"): "documents.index",
    Message("Read"): "read.resume",
    Message("Review"): "review.index",
    Message("Sweep"): "read.resume_sweep",
    Message("Search"): "search.index",
}
MORE_SCREENS = {
    Message("Quality"): "lint.index",
    Message("Learning"): "weights.index",
    Message("Effect"): "effect.index",
    Message("Settings"): "settings.index",
}
"""Those that are no part of annotating share one menu."""
QUALITY_TABS = {
    Message("Lint"): "lint.index",
    Message("Rulings"): "rulings.index",
    Message("Agreement"): "agreement.index",
    Message("Adjudication"): "adjudication.index",
    Message("Audit"): "audit.index",
    Message("Releases"): "releases.index",
}
WORK_TABS = {
    Message("My work"): "work.index",
    Message("Practice"): "practice.index",
    Message("Assignments"): "work.overview",
    Message("People"): "people.index",
}
EFFECT_TABS = {
    Message("Counts"): "effect.index",
    Message("Playground"): "effect.play",
    Message("Context ladder"): "effect.ladder",
    Message("Accuracy by level"): "effect.accuracy",
}
_FOR_TEAMS = {*WORK_TABS.values(), "agreement.index", "adjudication.index"}


def install(app: Flask) -> None:
    """Gives the templates their globals and filters."""
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    app.jinja_env.globals.update(
        screens=lambda: offered(SCREENS),
        more_screens=lambda: offered(MORE_SCREENS),
        quality_tabs=lambda: offered(QUALITY_TABS),
        effect_tabs=EFFECT_TABS,
        work_tabs=lambda: offered(WORK_TABS),
        project_names=lambda: list(roles.roles_of(db(), person())),
        figures_lag=lambda document=None: figures_lag(space(), document),
        weights_decide=lambda: space().settings.method not in RANKED,
        person=lambda: person() if can("account") else None,
    )
    # Unsent actions must not go to another data folder that is later served on the same port.
    app.jinja_env.globals["store_id"] = app.config["STORE"].tag
    app.jinja_env.filters.update(
        thousands=thousands,
        percent=percent,
        outwards=outwards,
        affix=affix_label,
        when=when,
        weight=weight,
        signed=signed,
        mark_breaks=mark_breaks,
        isolate_names=isolate_names,
        term=term,
        who=who,
    )


def offered(links: dict[Message, str]) -> dict[Message, str]:
    """The links that this person can use."""
    return {
        name: endpoint
        for name, endpoint in links.items()
        if can(need_of(endpoint)) and (endpoint not in _FOR_TEAMS or has_accounts())
    }


def who(name: str) -> str:
    """A person's name. With no accounts, the one person is stored as "you"."""
    return str(translated(Message("you"))) if name == "you" and not has_accounts() else name


def thousands(number: float) -> str:
    return f"{round(number):,}"


def percent(share: float) -> str:
    """A share in whole percent, never rounded to 0% or 100%."""
    if 0 < share < 0.005 or 0.995 <= share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def outwards(ends: tuple[float, float]) -> tuple[int, int]:
    """A range rounded outwards to whole numbers."""
    return floor(ends[0]), ceil(ends[1])


def weight(value: float) -> str:
    """A weight to three decimals, with a true minus sign."""
    return f"{value:z.3f}".replace("-", "−")


def signed(value: float) -> str:
    """A difference to one decimal, with its sign."""
    return f"{value:+z.1f}".replace("-", "−")


def isolate_names(message: str) -> Markup:
    """Isolates the direction of the name before a message's colon.

    A Hebrew file name would otherwise drag its ending to the wrong side.
    """
    if language() != "en":
        return escape(translated(message))
    name, colon, cause = message.partition(": ")
    return Markup("<bdi>{}</bdi>: {}").format(name, cause) if colon else escape(message)


def mark_breaks(text: str) -> str:
    """The text on one line, with ¶ at its line breaks."""
    return re.sub(r"\s*[\r\n]\s*", " ¶ ", text)


def when(timestamp: float) -> str:
    """A time to the minute, in the server's time zone."""
    return datetime.fromtimestamp(timestamp).strftime("%Y-%m-%d %H:%M")
