"""The Effect and Learning charts. Each is SVG that stands alone, and that the page restyles for its theme."""

from math import ceil, floor
from textwrap import wrap
from typing import NamedTuple

from flask import render_template
from markupsafe import Markup

from duckseg.evaluation.effect.ablation import NO_CONTEXT
from duckseg.evaluation.effect.accuracy import KINDS_OF_TOKEN, Curve
from duckseg.evaluation.effect.ladder import Ladder
from duckseg.evaluation.effect.recurrence import KINDS_OF_TYPE, PAPER, Recurrence
from duckseg.messages import Message
from webapp.corpus.scoring.learning_report import CurvePoint
from webapp.views.language import translated
from webapp.views.terms import term

_STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
_MOST_STEPS = 6
_CAPTION_CHARACTERS = 125
_MOST_LINES = 4


class Axis(NamedTuple):
    ticks: list[float]

    @classmethod
    def spanning(cls, low: float, high: float) -> "Axis":
        """An axis with round ticks that covers the two values."""
        step = next((each for each in _STEPS if (high - low) / each <= _MOST_STEPS), _STEPS[-1])
        first = floor(low / step)
        return cls([round(n * step, 3) for n in range(first, max(ceil(high / step), first + 1) + 1)])

    def at(self, value: float, start: float, end: float) -> float:
        """Where a value lies between the coordinates of the axis's two ends."""
        return round(start + (end - start) * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)


class Line(NamedTuple):
    """One series of a chart. `intervals` is empty if it has no error bars."""

    name: str
    values: list[float]
    intervals: list[tuple[float, float]]


def level_label(level: str) -> str:
    """What a chart calls the step that adds this level."""
    return Message("No context") if level == NO_CONTEXT else f"+ {term(level)}"


def recurrence_chart(recurrence: Recurrence, caption: str = "") -> Markup:
    groups = {Message("The paper, on Haaretz"): {"observed": PAPER}} | {
        KINDS_OF_TYPE[kind]: vars(recurrence.types[kind])
        for kind in ("all", "ambiguous")
        if recurrence.types[kind].observed.total
    }
    highest = max(max(share.high, share.rate) for bars in groups.values() for share in bars.values())
    title = Message("Recurring types with two segmentations in one document")
    return _chart("bars", title, caption, groups=groups, axis=Axis.spanning(0, highest))


def accuracy_chart(curve: Curve, kind: str, caption: str = "") -> Markup:
    shares = curve.right.values()
    line = Line(
        KINDS_OF_TOKEN[kind], [each.rate for each in shares], [(each.low, each.high) for each in shares]
    )
    axis = Axis.spanning(min(each.low for each in shares), max(each.high for each in shares))
    title = Message("Right as the context widens: {tokens}", tokens=translated(line.name).lower())
    return _chart("lines", title, caption, levels=list(curve.right), lines=[line], axis=axis)


def ladder_chart(ladder: Ladder, caption: str = "") -> Markup:
    lines = [
        Line("|".join(ladder.candidates[index]), [step.probabilities[index] for step in ladder.steps], [])
        for index in ladder.contenders
    ]
    return _chart(
        "lines",
        Message("DUCK's probabilities as the context widens"),
        caption,
        levels=[step.level for step in ladder.steps],
        lines=sorted(lines, key=lambda line: -max(line.values))[:_MOST_LINES],
        axis=Axis.spanning(0, 1),
    )


def learning_chart(curve: list[CurvePoint], baseline: str) -> Markup:
    """The learning curve, beside that of the model before learning, which `baseline` names."""
    lines = [
        Line(Message("This project"), [point.right for point in curve], []),
        Line(baseline, [point.right_without_learning for point in curve], []),
    ]
    shares = [share for line in lines for share in line.values]
    return _chart(
        "lines",
        Message("How often the first suggestion was right, by the number of decisions made"),
        "",
        levels=[f"{point.decisions:,}" for point in curve],
        level_label=str,
        numeric=True,
        lines=lines,
        axis=Axis.spanning(min(*shares, 0.9), 1),
    )


def _chart(shape: str, title: str, caption: str, **data: object) -> Markup:
    lines = wrap(translated(caption), _CAPTION_CHARACTERS)
    common = {"title": title, "caption": lines, "level_label": level_label}
    return Markup(render_template(f"effect/{shape}.svg", **common | data))
