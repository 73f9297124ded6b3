"""The job that makes a release from one state of the project."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from tempfile import TemporaryFile
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from duckseg.candidates.segmented import Segmented
from duckseg.errors import UserError
from duckseg.formats.common.export import Export
from duckseg.formats.spreadsheet import csv_bytes
from duckseg.formats.writing import FORMATS, write
from duckseg.messages import Message
from webapp.corpus.learned import gold, weight_history
from webapp.corpus.quality import rulings
from webapp.corpus.quality.release import archives, contents, splits, statement
from webapp.corpus.quality.release.archives import Size
from webapp.corpus.quality.release.splits import SHARES, Entrant, Seat
from webapp.corpus.quality.release.statement import Census
from webapp.corpus.scoring import adaptations
from webapp.corpus.storage.jobs import Job
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team import guidelines
from webapp.corpus.text.documents import Header

_FORMATS = ("conllu", "tsv")
_STEP_SECONDS = 0.2


def make(space: Workspace, job: Job) -> Iterator[float]:
    """Writes the archive and stores it, yielding the share done."""
    if archives.is_made_by(space, job.id):
        return  # A crash came between keeping the release and recording that.
    with TemporaryFile(dir=space.db.store.folder) as file:
        with space.frozen() as frozen, ZipFile(file, "w") as archive:
            maker, last = _Maker(frozen, job.payload["name"], archive), time.monotonic()
            for _ in maker.steps(space):
                if time.monotonic() - last > _STEP_SECONDS:
                    yield maker.progress
                    last = time.monotonic()
        archives.keep(space, job, maker.census.time, maker.census.sizes, file)


class _Maker:
    def __init__(self, space: Workspace, name: str, archive: ZipFile) -> None:
        self.space, self.name, self.archive = space, name, archive
        self.census = Census(name, time.time())
        self.headers = gold.documents_with(space)
        self._visits = 0

    @property
    def progress(self) -> float:
        """Each document is read once to be counted, and once for each format."""
        return self._visits / (len(self.headers) * (1 + len(_FORMATS)) + 1)

    def steps(self, writable: Workspace) -> Iterator[None]:
        entrants: dict[int, Entrant] = {}
        sentences: dict[int, int] = {}
        for header, segmented in contents.completed(self.space, self.headers):
            size = self._count(header, segmented.with_own_tokens())
            if size.tokens:
                digest = self.space.db.value("SELECT digest FROM documents WHERE id = ?", header.id)
                own_ids = contents.own_sentence_ids(segmented)
                entrants[header.id] = Entrant(digest, header.name, size.tokens, own_ids)
                sentences[header.id] = size.sentences
            self._visits += 1
            yield
        if not entrants:
            raise UserError(
                Message("No sentence is complete yet, so there is nothing to release. Sweep completes them.")
            )
        seats = splits.seat(writable, entrants)
        for split in SHARES:
            if ids := {id for id, seat in seats.items() if seat.split == split}:
                tokens = sum(entrants[id].tokens for id in ids)
                self.census.sizes[split] = Size(len(ids), sum(sentences[id] for id in ids), tokens)
                for format in _FORMATS:
                    yield from self._write(split, format, {id: seats[id] for id in ids})
        for name, content in self._other_files().items():
            self.archive.writestr(self._member(name), content)

    def _count(self, header: Header, segmented: Segmented) -> Size:
        kept = [tokens for _, tokens in Export(gold_only=True).sentences(segmented)]
        hows = Counter(
            segmented.remarks[token]["Provenance"] if token in segmented.gold else "settled"
            for tokens in kept
            for token in tokens
        )
        self.census.provenance += hows
        self.census.categories += Counter({header.category: hows.total()})
        self.census.gold_left_out += len(segmented.gold.keys() & segmented.excluded)
        return Size(1, len(kept), hows.total())

    def _documents(self, seats: dict[int, Seat]) -> Iterator[Segmented]:
        headers = [header for header in self.headers if header.id in seats]
        for header, segmented in contents.completed(self.space, headers):
            yield contents.seated(contents.credited(self.space, header, segmented), seats[header.id])
            self._visits += 1

    def _write(self, split: str, format: str, seats: dict[int, Seat]) -> Iterator[None]:
        with self.archive.open(self._member(split + FORMATS[format].ending), "w", force_zip64=True) as file:
            for chunk in write(format, self._documents(seats), marked=True, gold_only=True):
                file.write(chunk.encode())
                yield

    def _member(self, name: str) -> ZipInfo:
        member = ZipInfo(f"{self.name}/{name}", time.localtime(self.census.time)[:6])
        member.compress_type, member.external_attr = ZIP_DEFLATED, 0o100644 << 16
        return member

    def _other_files(self) -> dict[str, str | bytes]:
        space = self.space
        model = {
            **weight_history.current(space),
            "reranker": adaptations.load(space).reranker.weights,
            **asdict(space.settings),
        }
        ruled = [
            (each.letters, "|".join(each.pieces), each.reason, each.example) for each in rulings.listed(space)
        ]
        return {
            "README.md": statement.text(space, self.census),
            "guidelines.md": guidelines.text(space),
            "rulings.csv": csv_bytes(("form", "cut", "reason", "example"), ruled),
            "weights.json": json.dumps(model, ensure_ascii=False, indent=1),
        }
