"""A release's data statement, in Markdown."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib.metadata import version

from webapp.corpus.quality import audits
from webapp.corpus.quality.release.archives import Size
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team import agreement

_ESCAPED = str.maketrans({sign: f"\\{sign}" for sign in "\\|*_`<[&"})
_FILES = """\
| File | Holds |
|---|---|
| `train`, `dev`, `test` `.conllu` | The gold. Trees are placeholders, unless imported |
| `train`, `dev`, `test` `.tsv` | The same: a token, its pieces, its status and its provenance |
| `weights.json` | The project's prefix weights, its reranker's numeric weights and its settings |
| `rulings.csv`, `guidelines.md` | What the annotators went by |

Splits are by document, and a document keeps its split and its sentence ids from release to release.
The weights may have learned from all three splits, so do not evaluate them on `dev` or `test`."""
_PROVENANCE = """\
Only complete sentences are released: none has a machine's cut, an unsure token or a dispute.
A gold token has `Provenance` (how it was decided), and `Annotator` (who agreed on it; `local` is the one
user of a DUCK with no accounts) or `ImportedBy`. A token marked `settled` was not put to anyone, because no
cut of it is conceivable: it has one candidate, and at most one Hebrew letter, or two that cannot be
affixes, as in על. Every other word was decided, even where the affix lists allow it no cut."""


@dataclass
class Census:
    """What a release holds."""

    name: str
    time: float
    sizes: dict[str, Size] = field(default_factory=dict)
    provenance: Counter[str] = field(default_factory=Counter)
    categories: Counter[str] = field(default_factory=Counter)
    gold_left_out: int = 0


def text(space: Workspace, census: Census) -> str:
    sizes = [(split, *size) for split, size in census.sizes.items()]
    total = ("all", *map(sum, zip(*census.sizes.values(), strict=True)))
    categories = [(name or "none", tokens) for name, tokens in census.categories.most_common()]
    day = date.fromtimestamp(census.time)
    paragraphs = [
        f"# {space.name} {census.name}".translate(_ESCAPED),
        f"Hebrew word segmentation, released on {day} with DUCK {version('duckseg')}.",
        _FILES,
        "## Sizes",
        _table(("Split", "Documents", "Sentences", "Tokens"), [*sizes, total]),
        _table(("Category", "Tokens"), categories),
        f"Gold tokens left out because their sentences were incomplete: {census.gold_left_out:,}.",
        "## Provenance",
        _PROVENANCE,
        _table(("Provenance", "Tokens"), census.provenance.most_common()),
        "## Scheme",
        *_scheme(space),
        "## Agreement",
        *_agreement(space),
        "## Audit",
        *_audit(space),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [
        [f"{cell:,}" if isinstance(cell, int) else str(cell).translate(_ESCAPED) for cell in row]
        for row in rows
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells))


def _scheme(space: Workspace) -> list[str]:
    lists = space.affixes.lists
    rows = [
        (f"Prefix, position {number}", ", ".join(each)) for number, each in enumerate(lists["prefixes"], 1)
    ]
    return [
        "Tokens are cut on the surface, so their pieces join back to them exactly, and an unwritten article "
        "is no piece. These lists gave the candidates; an annotator could also cut between any two letters.",
        _table(("Affix", "Entries"), [*rows, ("Suffix", ", ".join(lists["suffixes"]) or "not cut")]),
    ]


def _agreement(space: Workspace) -> list[str]:
    rows = [
        (
            " and ".join(pair.names),
            pair.documents,
            scope,
            each.tokens,
            _figure(each.observed),
            _figure(each.kappa),
        )
        for pair in agreement.report(space).pairs
        for scope, each in pair.figures.items()
    ]
    if not rows:
        return ["No document was annotated blind by two people, so agreement has not been measured."]
    return [
        "On documents that two people annotated blind, before adjudication. Kappa is Cohen's, on the "
        "boundary before each letter. The 95% intervals are bootstrapped by document.",
        _table(("Pair", "Documents", "Among", "Tokens", "Observed", "Kappa"), rows),
    ]


def _figure(estimate: agreement.Estimate) -> str:
    if estimate.value is None:
        return "undefined"
    return f"{estimate.value:.4f}" + (
        " ({:.4f} to {:.4f})".format(*estimate.interval) if estimate.interval else ""
    )


def _audit(space: Workspace) -> list[str]:
    finished = audits.finished(space)
    if not finished:
        return ["No audit was made, so the accuracy of this gold has not been measured."]
    audit, result = finished[0], finished[0].result
    figures = [
        f"- Accuracy of {what}: {estimate.point} (95% interval {estimate.interval})."
        for what, estimate in (("the gold", result.gold), ("the project, with machine cuts", result.corpus))
        if estimate
    ]
    return [
        f"A blind random sample, drawn on {date.fromtimestamp(audit.time)} from the project as it was then, "
        "was cut again, and every difference counts as an error. The intervals are Wilson's, at the "
        "effective size of the stratified sample.",
        "\n".join(figures),
        f"Auditors: {len(result.auditors)}. Tokens that their auditor had labelled before: {result.own:,}. "
        f"Finished audits, of which this is the latest: {len(finished)}.",
        _table(
            ("Stratum", "Tokens", "Sampled", "Wrong"),
            [(audits.STRATA[name], *tally) for name, tally in result.strata.items()],
        ),
    ]
