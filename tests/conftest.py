import os
from pathlib import Path

import pytest
from hypothesis import settings

import voicescreen
from tests.servers import serving

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cohorts():
    folder = os.environ.get("VOICESCREEN_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public cohorts: set VOICESCREEN_DATA (see docs/methods.md)")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def server():
    """A real service with default settings, shared by the tests that change nothing in it."""
    with serving() as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    return server.client


@pytest.fixture(scope="session")
def model():
    return voicescreen.load("oxford")


@pytest.fixture
def example(model):
    return dict(model.spec.examples["patient-like"])
