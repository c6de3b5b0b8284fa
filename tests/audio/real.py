"""The public recordings, and what the product makes of a file."""

import csv
from pathlib import Path

import numpy as np

import voicescreen
from tests.audio.alterations import read
from tests.audio.synthetic import encode
from voicescreen.audio import TASKS, hear
from voicescreen.errors import InputError

RATE = 16_000


def manifest(folder: Path) -> list[dict]:
    """The rows of a cohort's `recordings.csv`, with whole paths."""
    with (folder / "recordings.csv").open(newline="") as file:
        return [row | {"path": folder / row["path"]} for row in csv.DictReader(file)]


def sounds(cohorts: Path, kind: str) -> list[Path]:
    return sorted(path for path in (cohorts / "sounds" / kind).iterdir() if path.suffix != ".csv")


def samples_of(path: Path) -> np.ndarray:
    return read(path.read_bytes(), RATE)[0]


def clips(path: Path, seconds: float, every: float) -> list[bytes]:
    samples, length = samples_of(path), round(seconds * RATE)
    starts = range(0, max(len(samples) - length, 1), round(every * RATE))
    return [encode(samples[start : start + length]) for start in starts]


def after_talk(talk: np.ndarray, gap: float, vowel: np.ndarray) -> bytes:
    """An examiner's words, as loud as the vowel, and then the vowel."""
    joined = np.concatenate([talk / talk.std() * vowel.std(), np.zeros(round(gap * RATE)), vowel])
    return encode(0.9 * joined / np.abs(joined).max())


def outcome(data: bytes) -> str:
    """The task that a file passes as, or else the code of its refusal."""
    try:
        return hear(data).task
    except InputError as error:
        return error.problems[0].code


def candidates(data: bytes, task: str) -> np.ndarray:
    """A task's candidate measures of a file, or NaN if it is refused."""
    names = TASKS[task].candidates
    try:
        measures = hear(data, task).measures
    except InputError:
        return np.full(len(names), np.nan)
    return np.array([measures[name] for name in names])


def reading_scores(values) -> np.ndarray:
    """The `reading` model's log-odds for rows of `candidates`, or NaN where one was refused."""
    values, model = np.array(values), voicescreen.load("reading")
    assert model.features == list(TASKS["reading"].candidates)
    scores = model.to_sklearn().decision_function(np.nan_to_num(values))
    return np.where(np.isnan(values[:, 0]), np.nan, scores)
