"""Print the figures in docs/audio.md: speed, the gate and robustness on every real recording.

Usage: VOICESCREEN_DATA=DIR python -m tests.audio.survey
"""

import csv
import os
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np

from benchmarks.audio_baseline import classic_measures
from tests.audio.alterations import ALTERATIONS
from tests.audio.synthetic import encode, vowel
from voicescreen.audio import measure
from voicescreen.catalogue.vowel import VOWEL_CANDIDATES
from voicescreen.errors import InputError


def candidates(data: bytes) -> np.ndarray:
    """The model's candidate measures of a file, or NaN if it is refused."""
    try:
        measures = measure(data)
    except InputError:
        return np.full(len(VOWEL_CANDIDATES), np.nan)
    return np.array([measures[name] for name in VOWEL_CANDIDATES])


def print_speed() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "vowel.wav")
        path.write_bytes(encode(vowel(seconds=10, rate=44_100), 44_100))
        for name, job in {
            "measure": lambda: measure(path.read_bytes()),
            "plain script": lambda: classic_measures(path),
            "plain script without CPPS": lambda: classic_measures(path, cpps=False),
        }.items():
            seconds = timeit.repeat(job, timer=time.process_time, repeat=5, number=1)
            print(f"{name}: {np.median(seconds):.3f} s of CPU")


def print_cohort_figures(folder: Path) -> None:
    with (folder / "recordings.csv").open(newline="") as manifest:
        rows = list(csv.DictReader(manifest))
    files = [(folder / row["path"]).read_bytes() for row in rows]
    before = np.array([candidates(data) for data in files])
    status = np.array([row["status"] for row in rows])
    for label in np.unique(status):
        passed = np.isfinite(before[status == label, 0])
        print(f"status {label}: {passed.sum()} of {len(passed)} pass the gate")
    spread = np.nanstd(before, axis=0)
    print("change in standard deviations, mean (95th percentile):", *VOWEL_CANDIDATES)
    for name, alter in ALTERATIONS.items():
        change = np.abs([candidates(alter(data)) for data in files] - before) / spread
        cells = zip(np.nanmean(change, 0), np.nanquantile(change, 0.95, 0), strict=True)
        passed = np.isfinite(change[:, 0]).sum()
        print(
            name, f"{passed} pass", *(f"{mean:.3f} ({top:.2f})" for mean, top in cells), sep=" | "
        )


if __name__ == "__main__":
    print_speed()
    print_cohort_figures(Path(os.environ["VOICESCREEN_DATA"], "vowels"))
