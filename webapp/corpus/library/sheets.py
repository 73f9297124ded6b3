"""A project as a spreadsheet, and the rows that someone changed in one. `sheet_decisions` applies them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import IO, NamedTuple

import msgspec

from duckseg.errors import NotFound, TooLarge, UserError
from duckseg.formats.common import bars
from duckseg.formats.common.export import Export, LeftOut, one_line
from duckseg.formats.common.names import readable
from duckseg.formats.sheets.places import Place
from duckseg.messages import Message, message_of
from duckseg.text.document import Cuts, pieces_of
from duckseg.text.forms import form_of, has_hebrew
from webapp.corpus.library import exporting, uploads
from webapp.corpus.review.decisions import MOST_TOKENS, cuts_for
from webapp.corpus.storage import jobs
from webapp.corpus.storage.jobs import Job
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, versions
from webapp.corpus.text.copies import copy_of
from webapp.corpus.text.documents import Header

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MOST_ROWS = 100_000
"""Of an export."""
_NO_PLACE = Message("DUCK cannot tell which token this is: the row was added or damaged.")
_MOST_LISTED = 500
_SLACK = 100
"""Characters by which pieces may outgrow their token, with spaces or points. An error quotes them."""
_ROWS_IN_A_STEP = 2_000


class Edit(NamedTuple):
    """A row whose pieces were changed, or whose status was set to gold."""

    row: str
    document: int
    """The version that it was exported from."""
    place: Place
    cuts: Cuts


class Skipped(NamedTuple):
    """A row that cannot become a decision, and why."""

    row: str
    token: str
    reason: str


@dataclass
class Changes:
    """All that an edited file says."""

    file: str
    rows: int = 0
    edits: list[Edit] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def export(
    space: Workspace,
    gold_only: bool = False,
    headers: Sequence[Header] | None = None,
    left_out: LeftOut | None = None,
    machine_cuts: bool = False,
) -> bytes:
    """The .xlsx of the documents, by default all."""
    from duckseg.formats.sheets.writing import workbook  # Slow to import.

    with space.db.snapshot():
        headers, size = documents.live(space) if headers is None else headers, 0
        for header in headers:
            size += len(copy_of(space, header))
            if size > MOST_ROWS:
                raise TooLarge(
                    Message(
                        "A spreadsheet holds at most {most:,} tokens. Export a category or a document,"
                        " download a search, or choose TSV.",
                        most=MOST_ROWS,
                    )
                )
        found = exporting.segmented(space, headers, "nothing" if gold_only else "cuts")
        found = (replace(each, file_cuts={}) if machine_cuts else each for each in found)
        keyed = ((exporting.version_key(space, each), each) for each in found)
        return workbook(keyed, Export(True, gold_only, left_out or LeftOut()))


def submit(space: Workspace, name: str, file: IO[bytes]) -> int:
    """Queues the reading of an edited file, and returns the job's id. It decides nothing."""
    return uploads.submit(space, "sheet", [(name, file)], {})


def run(space: Workspace, job: Job) -> Iterator[float]:
    """The job that reads an edited file."""
    changes = Changes(readable(job.payload["files"][0][0]))
    for _ in read(space, uploads.content(space.db, job), changes):
        yield 0
    job.result = {"changes": asdict(changes)}


def submitted(space: Workspace, job: int) -> tuple[Job, Changes | None]:
    """This person's upload, and what it says once it has been read. A colleague's may be blind work."""
    found = jobs.get(space, job)
    if found.kind != "sheet" or found.payload["person"] != space.person:
        raise NotFound(Message("You have no sheet {job} in this project.", job=job))
    if not (stored := found.result.get("changes")):
        return found, None
    edits, skipped = msgspec.convert(stored["edits"], list[Edit]), list(map(Skipped._make, stored["skipped"]))
    return found, Changes(**stored | {"edits": edits, "skipped": skipped})


def read(space: Workspace, data: bytes, changes: Changes) -> Iterator[None]:
    """Fills in `changes` from the file, and yields now and then."""
    from duckseg.formats.sheets import reading

    @lru_cache(None)
    def stored(key: str) -> tuple[int, str] | None:
        return versions.with_key(space, key)

    def text_of(key: str) -> str | None:
        return found[1] if (found := stored(key)) else None

    skipped = 0
    for row in reading.read(changes.file, data, text_of, changes.notes):
        changes.rows += 1
        try:
            if row.place is None:
                if has_hebrew(row.pieces + (row.token or "")):
                    raise UserError(_NO_PLACE)
            elif not (found := stored(row.place.version)):
                raise UserError(Message("Its text is not in this project, or is in the bin."))
            elif (cuts := _new_cuts(found[1], row.place, row.token, row.pieces, row.status)) is not None:
                changes.edits.append(Edit(row.label, found[0], row.place, cuts))
        except UserError as error:
            skipped += 1
            if skipped <= _MOST_LISTED:
                changes.skipped.append(Skipped(row.label, (row.token or row.pieces)[:80], message_of(error)))
        if len(changes.edits) > MOST_TOKENS:
            raise TooLarge(
                Message(
                    "{name}: more than {most:,} rows were changed; upload it in parts.",
                    name=changes.file,
                    most=MOST_TOKENS,
                )
            )
        if changes.rows % _ROWS_IN_A_STEP == 0:
            yield
    if skipped > _MOST_LISTED:
        changes.notes.append(
            Message("Further rows that could not be read: {rows:,}.", rows=skipped - _MOST_LISTED)
        )


def _new_cuts(text: str, place: Place, token: str | None, pieces: str, status: str | None) -> Cuts | None:
    """The cuts that the row decides on. None if it is as it was exported."""
    (start, end), cuts = place.span, place.cuts
    if start < 0 or end > len(text) or not all(a < b for a, b in pairwise((0, *cuts, end - start))):
        raise UserError(_NO_PLACE)
    word = text[start:end]
    shown = bars.joined(pieces_of(word, cuts))
    # A spreadsheet that opens a CSV or TSV rewrites numbers, dates and quotes by itself.
    is_rewritten = not (cuts or has_hebrew(word + pieces) or "|" in pieces.strip("|"))
    if token is not None and has_hebrew(word + token) and form_of(_plain(token)) != form_of(_plain(word)):
        raise UserError(
            Message("The text has “{word}” at this place. A sheet cannot change the text.", word=word)
        )
    if _plain(pieces) != _plain(shown) and not is_rewritten:
        if not pieces:
            raise UserError(Message("Its pieces are empty. For no cut, write the whole token."))
        cuts = cuts_for(word, [piece.strip() for piece in bars.split(pieces[: 2 * len(word) + _SLACK])])
    status = (status or place.status).lower()
    # A TSV export gives an unsure or disputed token the status of its cuts.
    is_as_in_tsv = place.status in ("unsure", "disputed") and status in ("machine", "file")
    if status not in ("gold", place.status) and not is_as_in_tsv:
        raise UserError(
            Message(
                "Its status was changed to {status!r:.40}. Only gold means anything there.", status=status
            )
        )
    return cuts if cuts != place.cuts or status == "gold" != place.status else None


def _plain(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking text for a formula."""
    return one_line(cell).removeprefix("'")
