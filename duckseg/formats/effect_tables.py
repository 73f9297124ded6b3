"""The Effect screen's tables as CSV."""

from duckseg.evaluation.effect.accuracy import KINDS_OF_TOKEN, Accuracy
from duckseg.evaluation.effect.ladder import Ladder
from duckseg.evaluation.effect.recurrence import KINDS_OF_TYPE, PAPER
from duckseg.evaluation.effect.report import KINDS_OF_LABEL, Counts
from duckseg.evaluation.effect.shares import Share
from duckseg.formats.spreadsheet import csv_bytes

_SHARE = ("percent", "low", "high")


def _cells(share: Share) -> tuple[float, ...]:
    return share.count, share.total, *(round(100 * each, 2) for each in (share.rate, share.low, share.high))


def recurrence_csv(counts: Counts, source: str) -> bytes:
    rows = [
        (KINDS_OF_LABEL[kind], types, order, *_cells(share), source)
        for kind in counts.recurrence
        for types, rates in counts.rows(kind).items()
        for order, share in vars(rates).items()
    ]
    paper = (
        "",
        KINDS_OF_TYPE["all"],
        "observed",
        *_cells(PAPER),
        "Gabay, Ben-Eliahu and Elhadad, on Haaretz",
    )
    header = ("labels", "types", "tokens", "with two segmentations", "recurring", *_SHARE, "source")
    return csv_bytes(header, [*rows, paper])


def exceptions_csv(counts: Counts) -> bytes:
    rows = (
        (
            KINDS_OF_LABEL[kind],
            split.title,
            split.form,
            each.start,
            each.before,
            "|".join(each.pieces),
            each.after,
        )
        for kind, splits in counts.exceptions.items()
        for split in splits
        for reading in split.readings
        for each in reading
    )
    return csv_bytes(("labels", "document", "form", "offset", "before", "segmentation", "after"), rows)


def accuracy_csv(accuracy: Accuracy, source: str) -> bytes:
    rows = (
        (KINDS_OF_TOKEN[kind], level, *_cells(share), source)
        for kind, curve in accuracy.tokens.items()
        for level, share in curve.right.items()
    )
    return csv_bytes(("tokens", "levels up to", "right", "total", *_SHARE, "source"), rows)


def ladder_csv(ladder: Ladder) -> bytes:
    rows = []
    for step in ladder.steps:
        for index, pieces in enumerate(ladder.candidates):
            rule: tuple[object, ...] = ("", "", "")
            if term := step.terms.get(index):
                rule = (
                    "" if term.probability is None else round(term.probability, 4),
                    term.count,
                    ", ".join(f"{form} {count}" for form, count in term.witnesses.items()),
                )
            against = ", ".join(each.form for each in step.witnesses[index] if each.term < 0)
            rows.append((step.level, "|".join(pieces), round(step.probabilities[index], 4), *rule, against))
    header = ("level", "segmentation", "duck", "paper's rule", "witness count", "witnesses", "against")
    return csv_bytes(header, rows)
