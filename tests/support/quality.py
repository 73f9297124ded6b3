"""Short ways to make gold, lint it, audit it and release it in tests."""

from io import BytesIO
from zipfile import ZipFile

import numpy as np

from duckseg.text.document import pieces_of
from webapp.corpus.quality import rejections
from webapp.corpus.quality.lint import Lint
from webapp.corpus.quality.release import archives
from webapp.corpus.review import decisions
from webapp.corpus.review.decisions import Choice
from webapp.corpus.scoring.scored import score
from webapp.corpus.storage import jobs
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker


def sweep(space, document, sentences=None):
    """Confirms the model's cuts in the sentences with these numbers: by default, all."""
    space = space.reopened()
    copy = open_copy(space, document)
    every = copy.table.tokens.sentences()
    tokens = np.concatenate(every if sentences is None else [every[number] for number in sentences])
    scored = score(space, copy, tokens)
    choices = [
        Choice(document, scored.span(place), pieces_of(scored.word(place), scored.ranked([place])[0][0]))
        for place in range(len(scored))
    ]
    decisions.decide(space, choices, "sweep")


def findings(space, kind=""):
    rejections.request_check(space)
    Worker(space.db).finish()
    return Lint(space.reopened()).among(kind, "")


def release(space, name):
    """The archive's bytes."""
    job = archives.start(space, name)
    Worker(space.db).finish()
    assert jobs.get(space, job).state == "done", jobs.get(space, job).result
    return b"".join(archives.content(space, archives.find(space, name)))


def unzipped(archive):
    with ZipFile(BytesIO(archive)) as files:
        return {name.partition("/")[2]: files.read(name).decode("utf-8-sig") for name in files.namelist()}
