"""A further task is one new folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl

import voicescreen
from tests.audio.synthetic import encode, vowel

DECLARATION = """
from voicescreen.audio.task import Prompt, Task
from voicescreen.measure_entry import Measure

TASK = Task(
    "squeak", "a squeak", "squeak once", 3, "squeak/1",
    (Measure("squeak_hz", "squeak", "How high it is.", "Hz", "pitch", 0, 1000),),
    ("squeak_hz",), Prompt("Squeak", "Squeak once.", "Now", 2),
)
"""
ANALYSIS = """
from voicescreen.audio.heard import Heard, Timeline

def hear(sound):
    top = sound.hertz.max()
    found = {"squeak_hz": top}, Timeline(0, 1, [], [(0, top)])
    return Heard(1, lambda gate: found) if top > 450 else None
"""


def test_a_folder_alone_makes_a_task_that_is_heard_and_measured(tmp_path):
    package = shutil.copytree(Path(voicescreen.__file__).parent, tmp_path / "voicescreen")
    (folder := package / "audio/tasks/squeak").mkdir()
    (folder / "__init__.py").write_text(DECLARATION)
    (folder / "analysis.py").write_text(ANALYSIS)
    squeak = vowel(pitch=500, seconds=0.5)
    (tmp_path / "take.wav").write_bytes(encode([*squeak, *[0] * 20_000]))
    table = subprocess.check_output(
        [sys.executable, "-m", "voicescreen", "measure", "take.wav", "--task", "squeak"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    [(_, extractor, hertz, *_)] = pl.read_csv(table).rows()
    assert (extractor, round(hertz, -2)) == ("squeak/1", 500)
