import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cohorts():
    folder = os.environ.get("VOICESCREEN_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public cohorts: set VOICESCREEN_DATA (see docs/methods.md)")
    return Path(folder).resolve()
