"""The figures of an evaluation, as they go into JSON."""

from typing import TypedDict

SURE = 0.99


class Share(TypedDict):
    right: int
    total: int
    percent: float | None


class Band(Share):
    """The answers whose probability lies from `low` to `high`, and how many were expected to be right."""

    low: float
    high: float
    expected_percent: float | None


class Calibration(TypedDict):
    """How well the answers' probabilities match how often they are right."""

    sure: Share
    """Of the answers with a probability of at least `SURE`."""
    sure_coverage_percent: float | None
    error_percent: float | None
    """The expected calibration error over `bands`."""
    bands: list[Band]


class WordScore(TypedDict):
    """Counts of pieces, matched by their spans in the raw text."""

    right: int
    predicted: int
    gold: int
    f1: float | None


class Report(TypedDict, total=False):
    """What `duck evaluate --json` prints. A measure that the labels do not allow is left out."""

    method: str
    levels: list[str]
    documents: int
    context_documents: int
    varieties: dict[str, int]
    """How many of the documents were read as each."""
    tokens: dict[str, Share]
    prefixes: dict[str, Share]
    among_candidates: Share
    words: WordScore
    calibration: Calibration
    links: dict[str, Share]
    warning: str
