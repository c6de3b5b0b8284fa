"""Other programs that some tests need."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def program(name):
    places = [os.environ["PATH"], str(ROOT / ".uv/bin"), "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join(places)) or pytest.skip(f"needs {name} on PATH")
