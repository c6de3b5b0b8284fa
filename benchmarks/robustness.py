"""The gate, and how far alterations move the measures and the call, on every real recording.

Usage: VOICESCREEN_DATA=DIR python -m benchmarks.robustness
"""

import os
from pathlib import Path

import numpy as np
import polars as pl

import voicescreen
from tests.audio.alterations import ALTERATIONS, candidates
from voicescreen.catalogue.vowel import VOWEL_CANDIDATES
from voicescreen.parallel import run_parallel


def before_and_after(path):
    data = path.read_bytes()
    return [candidates(data), *(candidates(alter(data)) for alter in ALTERATIONS.values())]


def calls(values):
    frame = pl.DataFrame(values, schema=VOWEL_CANDIDATES, orient="row")
    return voicescreen.load("vowel").screen_table(frame)["call"]


if __name__ == "__main__":
    folder = Path(os.environ["VOICESCREEN_DATA"], "vowels")
    manifest = pl.read_csv(folder / "recordings.csv")
    files = [(folder / path,) for path in manifest["path"]]
    before, *altered = np.swapaxes(run_parallel(before_and_after, files, "Measuring"), 0, 1)
    for status in (0, 1):
        passed = np.isfinite(before[manifest["status"] == status, 0])
        print(f"status {status}: {passed.sum()} of {len(passed)} pass the gate")
    print("alteration | same call | change in standard deviations, mean (95th percentile):")
    print(*VOWEL_CANDIDATES)
    for name, after in zip(ALTERATIONS, altered, strict=True):
        change = np.abs(after - before) / np.nanstd(before, axis=0)
        cells = zip(np.nanmean(change, 0), np.nanquantile(change, 0.95, 0), strict=True)
        kept = f"{(calls(before) == calls(after)).sum()} of {len(before)}"
        print(name, kept, *(f"{mean:.3f} ({top:.2f})" for mean, top in cells), sep=" | ")
