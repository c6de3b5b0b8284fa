"""Real sound: what passes the gate, and whether the measures describe the voice or the file.

The recordings are sampled to keep the suite quick. benchmarks/robustness.py covers all.
"""

import numpy as np
import pytest

from tests.audio import real
from tests.audio.alterations import (
    ALTERATIONS,
    by_telephone,
    in_a_room,
    in_noise,
    overdriven,
    without_pauses,
)
from tests.audio.synthetic import encode, vowel

ROOMS = {
    "telephone": by_telephone,
    "noise": in_noise(25),
    "loud noise": in_noise(15),
    "echo": in_a_room(0.3, 5),
    "strong echo": in_a_room(1, 0),
}


def of_vowel(data):
    return real.candidates(data, "vowel")


def files(folder, every):
    return [row["path"].read_bytes() for row in real.manifest(folder)[::every]]


def share(task, recordings):
    return np.mean([real.outcome(data) == task for data in recordings])


@pytest.mark.parametrize("name", ALTERATIONS)
def test_synthetic_vowel_keeps_its_measures(name):
    data = encode(vowel(jitter=1, tremor=15, loudness_tremor=6, seconds=2.5))
    assert of_vowel(ALTERATIONS[name](data)) == pytest.approx(of_vowel(data), abs=0.5)


def test_what_follows_the_steady_part_does_not_matter():
    samples = vowel(seconds=8, loudness_tremor=6)
    assert of_vowel(encode(samples[:80_000])) == pytest.approx(of_vowel(encode(samples)), abs=0.2)


def test_speech_is_no_vowel_and_music_is_neither(cohorts):
    speech = [row["path"] for row in real.manifest(cohorts / "reading")[::5]]
    speech += real.sounds(cohorts, "librispeech")[::3]
    assert share("vowel", (clip for path in speech for clip in real.clips(path, 4, 12))) <= 0.01
    music = [
        real.outcome(clip)
        for path in real.sounds(cohorts, "other")
        for seconds in (4, 12, 30)
        for clip in real.clips(path, seconds, seconds)
    ]
    assert (music.count("reading"), music.count("vowel") <= 0.1 * len(music)) == (0, True)


def test_a_real_examiners_talk_does_not_take_the_vowels_place(cohorts):
    vowels = [real.samples_of(row["path"]) for row in real.manifest(cohorts / "vowels")[::18]]
    readers = [real.samples_of(path) for path in real.sounds(cohorts, "librispeech")[:10]]
    before = np.array([of_vowel(encode(each)) for each in vowels])
    after = [
        of_vowel(real.after_talk(talk, 0.2, each))
        for talk, each in zip(readers, vowels, strict=True)
    ]
    change = (np.abs(after - before) / np.nanstd(before, axis=0)).mean(axis=1)
    assert (change < 0.25).sum() >= 9


def test_real_clipping_is_refused_after_aac(cohorts):
    recordings = files(cohorts / "vowels", 30) + files(cohorts / "reading", 60)
    assert {real.outcome(overdriven(30)(data)) for data in recordings} == {"clipped"}


def test_a_real_reading_in_a_hall_is_refused_for_its_echo(cohorts):
    halls = map(in_a_room(1, 0), files(cohorts / "reading", 40))
    assert [real.outcome(data) for data in halls] == ["too_much_echo"] * 3


def test_real_readings_with_their_pauses_cut_out_are_refused_for_that(cohorts):
    trimmed = map(without_pauses, files(cohorts / "reading", 40))
    assert [real.outcome(data) for data in trimmed] == ["no_pauses"] * 3


def test_real_vowels_move_far_less_than_they_differ(cohorts):
    recordings = files(cohorts / "vowels", 36)
    before = np.array([of_vowel(data) for data in recordings])
    for name, alter in ALTERATIONS.items():
        after = np.array([of_vowel(alter(data)) for data in recordings])
        assert np.nanmedian(np.abs(after - before) / np.nanstd(before, axis=0)) < 0.05, name


def test_equipment_and_rooms_barely_move_a_real_reading_or_it_is_refused(cohorts):
    rows = [row for row in real.manifest(cohorts / "reading") if row["text"] == "phrases"][::5]
    recordings = [row["path"].read_bytes() for row in rows]

    def scores(alter):
        return real.reading_scores([real.candidates(alter(each), "reading") for each in recordings])

    before, ill = scores(bytes), np.array([row["status"] == "1" for row in rows])
    gap = before[ill].mean() - before[~ill].mean()
    for name, alter in (ALTERATIONS | ROOMS).items():
        shifts = scores(alter) - before
        scored = shifts[np.isfinite(shifts)]
        assert len(scored) >= 0.8 * len(rows) or name in ("loud noise", "strong echo"), name
        assert abs(scored.sum()) <= len(scored) * gap / 5, name


def test_distant_talk_does_not_fill_a_patients_pauses(cohorts):
    voices = [real.samples_of(each) for each in real.sounds(cohorts, "librispeech")[:9]]
    voices = [each[: 12 * real.RATE] / each.std() for each in voices if len(each) > 12 * real.RATE]
    rows = [row for row in real.manifest(cohorts / "reading") if row["status"] == "1"][::6]
    before, one_talker, six_talkers = (
        real.reading_scores(
            [real.candidates(alter(e["path"].read_bytes()), "reading") for e in rows]
        )
        for alter in (bytes, in_noise(30, np.concatenate(voices)), in_noise(20, sum(voices[:6])))
    )
    assert np.isfinite(one_talker - before).sum() >= 3
    for after in (one_talker, six_talkers):
        scored = (after - before)[np.isfinite(after - before)]
        assert abs(scored.sum()) <= len(scored) * 0.55  # a fifth of the gap between the classes
