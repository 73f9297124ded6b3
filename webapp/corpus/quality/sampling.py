"""Draws an audit's sample. It reads every document, so it is a job."""

import time
from collections.abc import Iterator

import numpy as np

from duckseg.errors import UserError
from duckseg.messages import Message
from duckseg.util.arrays import Ints, firsts
from webapp.corpus.learned import gold
from webapp.corpus.quality import audits
from webapp.corpus.quality.audits import CERTAIN, GOLD_STRATA, STRATA
from webapp.corpus.quality.estimates import allocate
from webapp.corpus.review.rescoring import copies_in_batches
from webapp.corpus.scoring.scored import score_all
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.jobs import Job
from webapp.corpus.storage.packing import cuts_text
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, second_opinions
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import Header

_NAMES = [*STRATA, *CERTAIN]
_OUTSIDE = len(_NAMES)


def draw(space: Workspace, job: Job) -> Iterator[float]:
    """The job that draws a stratified sample and stores it as a new audit. It yields the share done."""
    if audits.under_way(space):
        return  # A crash came between drawing the sample and recording that.
    with space.frozen() as frozen:
        headers = [header for header in documents.live(frozen) if not header.blind]
        counted: dict[Header, Ints] = {}
        for batch in copies_in_batches(frozen, headers, only_shared=True):
            counted |= {copy.header: np.bincount(_strata(frozen, copy), minlength=_OUTSIDE) for copy in batch}
            yield 0.8 * len(counted) / len(headers)
        counts = np.array([row[:_OUTSIDE] for row in counted.values()], np.int64).reshape(-1, _OUTSIDE)
        sizes = {
            name: size
            for name, size in zip(_NAMES, counts.sum(axis=0).tolist(), strict=True)
            if size and (job.payload["machine"] or audits.is_gold(name))
        }
        headers = list(counted)
        random = np.random.default_rng(job.payload["seed"])
        picks: dict[Header, list[tuple[str, int]]] = {}
        for stratum, share in share_out(sizes, job.payload["size"]).items():
            first = firsts(counts[:, _NAMES.index(stratum)])
            for drawn in random.choice(sizes[stratum], share, replace=False).tolist():
                index = int(np.searchsorted(first, drawn, "right")) - 1
                picks.setdefault(headers[index], []).append((stratum, drawn - int(first[index])))
        items = list(_items(frozen, picks))
    if not items:
        raise UserError(Message("There is nothing to audit yet."))
    with space.db.write():
        audit = space.db.insert("audits", project=space.project, time=time.time(), sizes=to_json(sizes))
        # A document may have been erased since the sample was drawn.
        space.db.run_many(
            "INSERT INTO audit_items (audit, position, document, start, end, stratum, cuts)"
            " SELECT ?1, ?2, id, ?4, ?5, ?6, ?7 FROM documents WHERE id = ?3",
            [
                (audit, position, *items[index])
                for position, index in enumerate(random.permutation(len(items)))
            ],
        )


def _strata(space: Workspace, copy: Copy) -> Ints:
    """For each token, the index of its stratum."""
    table = copy.table
    strata = np.where(table.needs_choice, _NAMES.index("machine"), _NAMES.index("settled"))
    strata[list(second_opinions.exported(space.db, copy, np.arange(len(copy))))] = _NAMES.index("file")
    for token, verdict in gold.verdicts(space.db, copy).items():
        if verdict.state == "gold":
            strata[token] = _NAMES.index(verdict.how)
    short = table.tokens.ends - table.tokens.starts == 1
    is_gold = strata[short] < len(GOLD_STRATA)
    strata[short] = np.where(is_gold, _NAMES.index("short gold"), _NAMES.index("short"))
    strata[table.excluded] = _OUTSIDE
    return strata


def share_out(sizes: dict[str, int], sample: int) -> dict[str, int]:
    """How many tokens to draw from each stratum. Gold has a figure of its own, so it gets half at least."""
    of_gold = {name: size for name, size in sizes.items() if name in GOLD_STRATA}
    rest = {name: size for name, size in sizes.items() if name in STRATA and name not in GOLD_STRATA}
    in_proportion = sample * sum(of_gold.values()) // max(1, sum((of_gold | rest).values()))
    shares = allocate(of_gold, max(sample // 2, sample - sum(rest.values()), in_proportion - 10 * len(rest)))
    return shares | allocate(rest, sample - sum(shares.values()))


def _items(
    space: Workspace, picks: dict[Header, list[tuple[str, int]]]
) -> Iterator[tuple[int, int, int, str, str]]:
    """`picks` names tokens by stratum and rank within it. Each gets the label that it has now."""
    selections, names = [], []
    for header, picked in picks.items():
        copy = copy_of(space, header)
        strata = _strata(space, copy)
        tokens = [np.flatnonzero(strata == _NAMES.index(stratum))[rank] for stratum, rank in picked]
        selections.append((copy, np.array(tokens)))
        names += [stratum for stratum, _ in picked]
    for scored in score_all(space, selections):
        for place, stratum in enumerate(names):
            verdict = scored.verdicts.get(place)
            cuts = verdict.cuts if verdict and verdict.cuts is not None else scored.from_file.get(place)
            label = scored.options(place)[scored.best[place]] if cuts is None else cuts
            yield scored.copy(place).id, *scored.span(place), stratum, cuts_text(label)
