"""The figures of docs/audio.md, from every real recording.

Usage: VOICESCREEN_DATA=DIR python -m benchmarks.robustness [PART...]
The parts are gate, voices, pauses, length, talk, vowel, reading, elsewhere and floors.
"""

import os
import sys
import tempfile
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import logit

import voicescreen
from tests.audio import real
from tests.audio.alterations import (
    ALTERATIONS,
    by_telephone,
    fan,
    in_a_room,
    in_noise,
    interrupted,
    overdriven,
    turning_away,
    without_pauses,
)
from tests.audio.synthetic import encode
from voicescreen.audio import TASKS, hear
from voicescreen.audio.sound.noise import noise_floor_db
from voicescreen.audio.tasks.reading import gate as reading_gate
from voicescreen.common.parallel import run_parallel
from voicescreen_training.cohort import Columns, read_cohort
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.training import train

DATA = Path(os.environ["VOICESCREEN_DATA"])
VOWELS, READINGS = real.manifest(DATA / "vowels"), real.manifest(DATA / "reading")
ACCENTS = real.manifest(DATA / "sounds/accents")
READERS = real.sounds(DATA, "librispeech")


def unaltered(data):
    return data


def _altered_candidates(path, alter, task):
    return real.candidates(alter(path.read_bytes()), task)


def measured(paths, task, alter=unaltered):
    jobs = [(path, alter, task) for path in paths]
    return np.array(run_parallel(_altered_candidates, jobs, "Measuring"))


def paths_of(rows, status=None):
    return [row["path"] for row in rows if status in (None, row.get("status"))]


@cache
def clean(task):
    return measured(paths_of(VOWELS if task == "vowel" else READINGS), task)


def gate():
    def whole(paths):
        return [path.read_bytes() for path in paths]

    def cut(paths, lengths, apart):
        return [clip for p in paths for n in lengths for clip in real.clips(p, n, apart * n)]

    for name, files in {
        "Vowels, patients": lambda: whole(paths_of(VOWELS, "1")),
        "Vowels, controls": lambda: whole(paths_of(VOWELS, "0")),
        "Vowels, VOICED": lambda: whole(real.sounds(DATA, "voiced")),
        "Readings, patients": lambda: whole(paths_of(READINGS, "1")),
        "Readings, controls": lambda: whole(paths_of(READINGS, "0")),
        "Readings, their first 30 s": lambda: [
            encode(real.samples_of(path)[: 30 * real.RATE]) for path in paths_of(READINGS)
        ],
        "Readings, other half": lambda: whole(paths_of(real.half(READINGS, 1))),
        "Accents, half that set the limits": lambda: whole(paths_of(real.half(ACCENTS, 0))),
        "Accents, other half": lambda: whole(paths_of(real.half(ACCENTS, 1))),
        "Readings without pauses": lambda: map(without_pauses, whole(paths_of(READINGS)[::2])),
        "Readings 5 dB over a fan": lambda: map(
            in_noise(5, fan(9)), whole(paths_of(READINGS)[::2])
        ),
        "LibriSpeech": lambda: whole(READERS),
        "Clips of speech": lambda: cut([*paths_of(READINGS), *READERS], (3, 6, 12), 3),
        "Clips of music": lambda: cut(real.sounds(DATA, "other"), (3, 5, 12, 20), 0.5),
        "Vowels clipped ×10, AAC": lambda: map(overdriven(10), whole(paths_of(VOWELS)[::3])),
        "Vowels clipped ×30, AAC": lambda: map(overdriven(30), whole(paths_of(VOWELS)[::3])),
    }.items():
        outcomes = run_parallel(real.outcome, [(data,) for data in files()], name)
        print(name, len(outcomes), dict(Counter(outcomes).most_common()), sep=" | ", flush=True)


def _conversation(pair, turns):
    return real.outcome(real.conversation(*pair, turns))


def voices():
    for name, rows in (("Italian, one clinic", READINGS), ("Accents, strangers", ACCENTS)):
        for same_sex, turns in ((True, (3, 8)), (False, (3, 8)), (True, (12, 20))):
            jobs = [(pair, turns) for pair in real.pairs(real.half(rows, 1), 50, same_sex)]
            outcomes = Counter(run_parallel(_conversation, jobs, name))
            print(name, f"same sex {same_sex}", turns, dict(outcomes), sep=" | ", flush=True)


def pauses():
    for which in (0, 1):
        counts = np.sum(run_parallel(real.pauses_against, real.aligned(DATA, which), "Pauses"), 0)
        print(f"Half {which} | pauses, with a word, gaps, found |", *counts)


def _cut_short(path, lengths):
    """The candidates of a reading's first so many seconds of speaking, and then of all of it."""
    reading_gate.SHORTEST_SECONDS, samples = 0, real.samples_of(path)
    if real.outcome(data := encode(samples)) != "reading":
        return np.full((len(lengths) + 1, 3), np.nan)
    timeline = hear(data).timeline
    edges = np.array([timeline.start, *np.ravel(timeline.pauses), timeline.end])
    spoken = np.cumulative_sum(np.diff(edges) * (np.arange(len(edges) - 1) % 2 == 0))
    ends = np.interp(lengths, [0, *spoken], edges)
    # A cut that leaves out next to nothing tells nothing, so it is made too short to be scored.
    cuts = [encode(samples[: round(real.RATE * (e if e + 5 < timeline.end else 1))]) for e in ends]
    return [real.candidates(each, "reading") for each in (*cuts, data)]


def length():
    lengths, threshold = (8, 10, 12, 14, 20), logit(voicescreen.load("reading").spec.threshold)

    def report(name, one, other):
        both = np.isfinite(one - other)
        changed = np.mean(((one >= threshold) != (other >= threshold))[both])
        error = np.sqrt(np.mean((one - other)[both] ** 2))
        print(name, both.sum(), f"{error:.2f} log-odds", f"{changed:.0%} of calls", sep=" | ")

    for which in (0, 1):
        rows = real.half(READINGS, which)
        found = run_parallel(_cut_short, [(path, lengths) for path in paths_of(rows)], "Cutting")
        *cut, whole = np.transpose([real.reading_scores(each) for each in found])
        for seconds, scores in zip(lengths, cut, strict=True):
            report(f"Half {which}, {seconds} s of speaking", scores, whole)
        for name, keys in (("same", ("speaker", "text")), ("any", ("speaker",))):
            twice = [
                (whole[i], whole[j])
                for i, j in combinations(range(len(rows)), 2)
                if all(rows[i][key] == rows[j][key] for key in keys)
            ]
            report(f"Half {which}, another take of {name} text", *np.transpose(twice))


def _after_talk(vowel, reader, seconds, gap):
    talk = real.samples_of(reader)[: seconds * real.RATE]
    return real.candidates(real.after_talk(talk, gap, real.samples_of(vowel)), "vowel")


def talk():
    before = clean("vowel")
    for gap in (0, 0.2, 1):
        jobs = [
            (path, READERS[n % len(READERS)], (2, 5, 14)[n % 3], gap)
            for n, path in enumerate(paths_of(VOWELS))
        ]
        after = np.array(run_parallel(_after_talk, jobs, "Measuring"))
        change = (np.abs(after - before) / np.nanstd(before, axis=0)).mean(axis=1)
        print(
            f"Talk, then {gap} s | {np.isfinite(change).sum()} of {np.isfinite(before[:, 0]).sum()}"
            f" found | {(change < 0.25).sum()} within 0.25 standard deviations"
        )


def vowel():
    before = clean("vowel")
    print("Change in standard deviations, mean (95th percentile):", *TASKS["vowel"].candidates)
    for name, alter in ALTERATIONS.items():
        after = measured(paths_of(VOWELS), "vowel", alter)
        change = np.abs(after - before) / np.nanstd(before, axis=0)
        cells = zip(np.nanmean(change, 0), np.nanquantile(change, 0.95, 0), strict=True)
        passed = np.isfinite(change[:, 0]).sum()
        print(name, passed, *(f"{mean:.3f} ({top:.2f})" for mean, top in cells), sep=" | ")


def reading():
    scores, rows = real.reading_scores(clean("reading")), real.half(READINGS, 1)
    ill = np.array([row["status"] == "1" for row in READINGS])
    gap = np.nanmean(scores[ill]) - np.nanmean(scores[~ill])
    before = scores[[READINGS.index(row) for row in rows]]
    threshold = logit(voicescreen.load("reading").spec.threshold)
    voices = [each for each in map(real.samples_of, READERS[:9]) if len(each) > 12 * real.RATE]
    talkers = sum(each[: 12 * real.RATE] / each.std() for each in voices)
    noises = {"White noise": "white", "Pink noise": "pink", "Many talkers": talkers}
    noises["One talker"] = np.concatenate([each / each.std() for each in voices])
    noises["Hum"] = sum(np.sin(np.arange(160) * k * np.pi / 80) / k**2 for k in range(1, 20))
    rooms = ((0.3, 0), (0.6, 10), (0.6, 5), (1.0, 10), (1.0, 0))
    alterations = (
        ALTERATIONS
        | {"Telephone": by_telephone, "Turning away": turning_away, "Interrupted": interrupted}
        | {
            f"{name}, {db} dB below": in_noise(db, noise)
            for name, noise in noises.items()
            for db in ((30, 25, 20) if "talker" in name else (30, 20, 15))
        }
        | {f"Echo of {seconds} s, {db} dB below": in_a_room(seconds, db) for seconds, db in rooms}
        | {f"Clipped ×{gain}, AAC": overdriven(gain) for gain in (4, 10, 30)}
    )
    print(f"Gap between the classes: {gap:.2f} log-odds. Scored | same call | mean shift / gap")
    for name, alter in alterations.items():
        after = real.reading_scores(measured(paths_of(rows), "reading", alter))
        scored = np.isfinite(after - before)
        same = ((after >= threshold) == (before >= threshold))[scored].sum()
        shift = f"{np.mean((after - before)[scored]) / gap:+.2f}" if scored.any() else ""
        print(name, scored.sum(), same, shift, sep=" | ", flush=True)


def elsewhere():
    values = measured(paths_of(ACCENTS), "reading")
    native = np.array([row["first_language"] == "english" for row in ACCENTS])
    for model in map(voicescreen.load, ("reading", "reading-en")):
        risks = model.to_sklearn().predict_proba(np.nan_to_num(values))[:, 1]
        for name, rows in (("first", native), ("second", ~native)):
            referred = (risks >= model.spec.threshold)[rows & np.isfinite(values[:, 0])]
            print(
                f"{model.name}, English as a {name} language: {referred.sum()} of {len(referred)}"
            )
    names = TASKS["reading"].candidates
    table = pl.DataFrame(READINGS, schema=["speaker", "status", "text", "recorded_hz"]).hstack(
        pl.DataFrame(clean("reading"), schema=names, orient="row")
    )
    for part in ({"recorded_hz": "16000"}, {"text": "phrases"}):
        with tempfile.TemporaryDirectory() as folder:
            table.filter(**part).drop_nans().write_csv(file := Path(folder, "part.csv"))
            cohort = read_cohort(file, Columns("speaker", "status", features=names))
        print(part, "speaker AUC", train(cohort, Recipe()).spec.evidence.speaker.auc)


def _levelled(path):
    samples = real.samples_of(path)
    return 0.03 * samples / samples.std()


def _at_floor(path, floor_db):
    """With white noise added up to this floor: the candidates, and the floor that is then found."""
    samples = _levelled(path)
    noise = np.random.default_rng(0).normal(size=len(samples))
    wanted, own, unit = 10 ** (np.array([floor_db, *map(noise_floor_db, (samples, noise))]) / 10)
    samples = samples + noise * np.sqrt(max(wanted - own, 0) / unit)
    return [*map(float, real.candidates(encode(samples), "reading")), noise_floor_db(samples)]


def floors():
    """The fit, once every reading is equally loud, and as noisy as the noisiest twentieth."""
    found = [noise_floor_db(_levelled(path)) for path in paths_of(READINGS)]
    jobs, rows = [(path, np.quantile(found, 0.95)) for path in paths_of(READINGS)], READINGS
    names = TASKS["reading"].candidates
    table = pl.DataFrame(rows, schema=["speaker", "status"]).hstack(
        pl.DataFrame(run_parallel(_at_floor, jobs, "Adding noise"), [*names, "floor"], orient="row")
    )
    with tempfile.TemporaryDirectory() as folder:
        table.drop_nans().write_csv(file := Path(folder, "equal.csv"))
        cohort = read_cohort(file, Columns("speaker", "status", covariates=["floor"]))
    evidence = train(cohort, Recipe()).spec.evidence
    print(len(cohort.speakers), "of", len(rows), "scored. Speaker AUC", evidence.speaker.auc)
    print(
        "Floors", np.quantile(cohort.covariates["floor"], [0.05, 0.5, 0.95]), evidence.covariates[0]
    )


PARTS = {
    part.__name__: part
    for part in (gate, voices, pauses, length, talk, vowel, reading, elsewhere, floors)
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
