"""Run a command in the project's locked environment, setting it up first. Needs only Python.

Usage: python run.py voicescreen serve
       python run.py pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".uv"
PROGRAMS = TOOLS / ("Scripts" if os.name == "nt" else "bin")
UV = PROGRAMS / ("uv.exe" if os.name == "nt" else "uv")
UV_RELEASE = "uv==0.14.0"
PYTHONS = ">=3.11,<3.15"  # those with a Praat wheel; uv finds or fetches one

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if not UV.exists():
        venv.create(TOOLS, with_pip=True)
        if subprocess.call([PROGRAMS / "python", "-m", "pip", "install", "--quiet", UV_RELEASE]):
            sys.exit("Could not install uv. Check the network, and run this again.")
    os.environ.setdefault("UV_PYTHON", PYTHONS)
    command = [str(UV), "run", "--project", str(ROOT), "--frozen", "--all-extras", *sys.argv[1:]]
    if os.name == "nt":  # where exec would return to the shell at once
        sys.exit(subprocess.call(command))
    os.execv(UV, command)
