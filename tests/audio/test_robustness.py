"""The model's candidate measures describe the voice, not the file.

The real recordings are sampled to keep the suite quick. benchmarks/robustness.py covers all.
"""

import csv

import numpy as np
import pytest

from tests.audio.alterations import ALTERATIONS, candidates
from tests.audio.synthetic import encode, vowel


def recordings(cohorts):
    with (cohorts / "vowels" / "recordings.csv").open(newline="") as manifest:
        return [cohorts / "vowels" / row["path"] for row in csv.DictReader(manifest)]


@pytest.mark.parametrize("name", ALTERATIONS)
def test_synthetic_vowel_keeps_its_measures(name):
    data = encode(vowel(jitter=1, tremor=15, loudness_tremor=6, seconds=2.5))
    assert candidates(ALTERATIONS[name](data)) == pytest.approx(candidates(data), abs=0.5)


def test_what_follows_the_steady_part_does_not_matter():
    samples = vowel(seconds=8, loudness_tremor=6)
    assert candidates(encode(samples[:80_000])) == pytest.approx(
        candidates(encode(samples)), abs=0.2
    )


def test_real_recordings_pass_the_gate(cohorts):
    rows = np.array([candidates(path.read_bytes()) for path in recordings(cohorts)[::9]])
    assert np.isfinite(rows).all(axis=1).mean() >= 0.95


def test_real_recordings_move_far_less_than_they_differ(cohorts):
    files = [path.read_bytes() for path in recordings(cohorts)[::36]]
    before = np.array([candidates(data) for data in files])
    for name, alter in ALTERATIONS.items():
        after = np.array([candidates(alter(data)) for data in files])
        assert np.median(np.abs(after - before) / before.std(axis=0)) < 0.05, name
