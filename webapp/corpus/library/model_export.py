"""A project's model as a file, for the command, the page and the API."""

from webapp.corpus.scoring import learning, learning_report
from webapp.corpus.scoring.scorers import project_model
from webapp.corpus.storage.workspace import Workspace


def model_bytes(space: Workspace) -> bytes:
    """The model file's content. It first learns from any decisions that the worker has not reached."""
    if learning_report.is_behind(space):
        learning.learn(space)
    with space.db.snapshot():
        model = project_model(space.reopened())
    return model.to_bytes()
