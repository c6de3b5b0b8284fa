"""The public recordings, and what the product makes of a file."""

import csv
import json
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


def half(rows: list[dict], which: int) -> list[dict]:
    """Every second speaker. The gate's limits were set on half 0, and are reported on half 1."""
    speakers = set(sorted({row["speaker"] for row in rows})[which::2])
    return [row for row in rows if row["speaker"] in speakers]


def sounds(cohorts: Path, kind: str) -> list[Path]:
    return sorted(
        path
        for path in (cohorts / "sounds" / kind).iterdir()
        if path.suffix not in (".csv", ".json")
    )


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


def pairs(rows: list[dict], count: int, same_sex: bool) -> list[tuple[Path, Path]]:
    """Of different people, who are both patients or both not, and so share a recording set-up."""
    able = [
        (one["path"], other["path"])
        for one in rows
        for other in rows
        if one["speaker"] != other["speaker"]
        and one.get("status") == other.get("status")
        and (one["sex"] == other["sex"]) == same_sex
    ]
    return [able[n] for n in np.random.default_rng(0).choice(len(able), count, replace=False)]


def conversation(one: Path, other: Path, turns: tuple[float, float] = (3, 8)) -> bytes:
    """Two readers, equally loud, who take turns of so many seconds for about 36 seconds."""
    left = [samples / samples.std() for samples in map(samples_of, (one, other))]
    random, said = np.random.default_rng(len(left[0])), []
    while sum(map(len, said)) < 36 * RATE and len(left[0]) > RATE:
        length = round(random.uniform(*turns) * RATE)
        said.append(left[0][:length])
        left = [left[1], left[0][length:]]
    joined = np.concatenate(said)
    return encode(0.9 * joined / np.abs(joined).max())


def aligned(cohorts: Path, which: int) -> list[tuple[Path, list]]:
    """The readers of one half whose words have times, with each word's start and end."""
    folder = cohorts / "sounds/accents"
    words = json.loads((folder / "words.json").read_text())
    paths = [row["path"] for row in half(manifest(folder), which)]
    return [(path, words[path.stem]) for path in paths if path.stem in words]


def pauses_against(path: Path, words: list) -> tuple[int, int, int, int]:
    """Pauses, those that hold a whole word, gaps of 0.5 s, and those that pauses mostly fill."""
    try:
        pauses = np.array(hear(path.read_bytes()).timeline.pauses)
    except InputError:
        return 0, 0, 0, 0
    (starts, ends), (first, last) = pauses.T[:, :, None], np.transpose(words)
    gaps = first[1:] - last[:-1]
    filled = (np.minimum(ends, first[1:]) - np.maximum(starts, last[:-1])).clip(0).sum(axis=0)
    long = gaps.round(3) >= 0.5
    with_a_word = ((first >= starts) & (last <= ends)).any(axis=1)
    return len(pauses), with_a_word.sum(), long.sum(), (filled > gaps / 2)[long].sum()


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
