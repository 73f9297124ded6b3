import os
from pathlib import Path

import pytest
from hypothesis import settings

from duckseg.pipeline import METHODS
from tests.support import encoder
from tests.support.server import Server
from tests.support.team import Team
from webapp.corpus.library.projects import open_project
from webapp.corpus.storage.database import Store
from webapp.views.app import create_app

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real gold and raw text that lies beside the checkout."""
    if not SHARED.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"CI needs {SHARED}")
        pytest.skip("needs the ../shared folder of test data")
    return SHARED


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "data")


@pytest.fixture
def space(store):
    """The default project of an empty store."""
    return open_project(store.db)


@pytest.fixture
def client(store):
    """Flask's test client on that store. No worker runs: call `Worker(store.db).finish()`."""
    return create_app(store).test_client()


@pytest.fixture
def server(store):
    """Waitress and its worker on that store."""
    with Server(store.folder) as running:
        yield running


@pytest.fixture
def team(space):
    """An owner, an adjudicator and two annotators in the default project."""
    return Team.of(space)


@pytest.fixture(scope="session")
def _built_encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    return folder, encoder.build(folder)


@pytest.fixture
def tiny_encoder(_built_encoder, monkeypatch):
    """In this process, `thorough` runs on a tiny random encoder. Gives its adapter."""
    encoder.stand_in(monkeypatch, *_built_encoder)
    return _built_encoder[1]


@pytest.fixture
def no_encoder(monkeypatch, tmp_path):
    """As on a machine where `duck encoder` has not been run."""
    monkeypatch.setenv("DUCK_ENCODER", str(tmp_path / "no-encoder"))


@pytest.fixture(params=METHODS)
def any_method(request):
    if request.param == "thorough":
        request.getfixturevalue("tiny_encoder")
    return request.param
