"""Vowels with known properties are measured correctly."""

import re

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

from tests.audio.synthetic import encode, vowel
from voicescreen.audio import TASKS, measure
from voicescreen.audio.sound.channels import Signal
from voicescreen.audio.sound.decode import RATE, decode
from voicescreen.audio.sound.frames import Sound
from voicescreen.audio.sound.speakers import Speakers
from voicescreen.audio.tasks.vowel.steady import find_steady_part
from voicescreen.catalogue import OXFORD
from voicescreen.common.text import name_key


def measured(**properties):
    return measure(encode(vowel(**{"seconds": 2.5} | properties)))


def from_db(value):
    return 10 ** (value / 20)


def test_measures_follow_the_catalogue_and_repeat():
    measures = measured()
    assert list(measures) == [entry.name for entry in TASKS["vowel"].measures]
    assert all(type(value) is float for value in measures.values())
    assert set(TASKS["vowel"].candidates) <= set(measures)
    assert measured() == measures


def test_no_name_can_be_taken_for_an_oxford_measure_or_another_tasks():
    oxford = {name_key(name) for entry in OXFORD for name in (entry.name, *entry.spellings)}
    ours = [name_key(entry.name) for task in TASKS.values() for entry in task.measures]
    assert oxford.isdisjoint(ours)
    assert len(set(ours)) == len(ours)


@pytest.mark.parametrize("pitch", [65, 110, 220, 480])
def test_pitch(pitch):
    assert measured(pitch=pitch)["pitch_median_hz"] == pytest.approx(pitch, rel=0.005)


@pytest.mark.parametrize("jitter", [0.3, 1, 2])
def test_jitter(jitter):
    measures = measured(jitter=jitter, shimmer=0, noise=-50)
    assert measures["jitter_local_pct"] == pytest.approx(jitter, rel=0.1)


@pytest.mark.parametrize("shimmer", [2, 8])
def test_shimmer(shimmer):
    measures = measured(jitter=0, shimmer=shimmer, noise=-50)
    assert measures["shimmer_local_pct"] == pytest.approx(shimmer, rel=0.1)


def test_noise_sets_hnr_and_lowers_the_cepstral_peak():
    rows = [measured(jitter=0, shimmer=0, noise=-hnr) for hnr in (10, 20, 30)]
    assert [row["hnr_db"] for row in rows] == pytest.approx([10, 20, 30], abs=0.5)
    assert rows[0]["cpps_db"] < rows[1]["cpps_db"] < rows[2]["cpps_db"]


@pytest.mark.parametrize(
    ("hertz", "band", "other"),
    [
        (2, "pitch_drift_db", "pitch_tremor_db"),
        (4, "pitch_tremor_db", "pitch_flutter_db"),
        (6.5, "pitch_tremor_db", "pitch_drift_db"),
        (11, "pitch_flutter_db", "pitch_tremor_db"),
    ],
)
def test_pitch_modulation_lands_in_its_own_band(hertz, band, other):
    measures = measured(tremor=40, tremor_hz=hertz, drift=0, seconds=4)
    assert from_db(measures[band]) == pytest.approx(40, rel=0.1)
    assert from_db(measures["pitch_spread_db"]) == pytest.approx(40, rel=0.1)
    assert from_db(measures[other]) < 8


@pytest.mark.parametrize(("hertz", "band"), [(2, "loudness_drift_db"), (5, "loudness_tremor_db")])
def test_loudness_modulation(hertz, band):
    measures = measured(loudness_tremor=10, tremor_hz=hertz, tremor=0)
    assert from_db(measures[band]) == pytest.approx(10, rel=0.1)


@pytest.mark.parametrize(("pitch", "cycles"), [(142, 2), (160, 2), (217, 3)])
def test_a_voice_whose_cycles_alternate_is_not_tracked_an_octave_low(pitch, cycles):
    time = np.arange(3 * RATE) / RATE
    turns = 2 * np.pi * pitch * time + 1.5 * np.sin(2 * np.pi * 1.3 * time)
    voice = sum(np.sin(k * turns + k**2) / k for k in range(1, 12))
    rough = 0.2 * voice * (1 + 0.2 * np.sin(turns / cycles))
    assert measure(encode(rough))["pitch_median_hz"] == pytest.approx(pitch, rel=0.01)


def test_real_rough_vowels_have_the_pitch_that_other_trackers_find(cohorts):
    for name, pitch in (("IT00_2", 142), ("IT03_1", 217), ("IT31_1", 155)):
        measures = measure((cohorts / f"vowels/italian/{name}.flac").read_bytes())
        assert measures["pitch_median_hz"] == pytest.approx(pitch, rel=0.02)


def test_classic_measures_agree_with_the_voice_report():
    data = encode(vowel(jitter=1, shimmer=5, noise=-18))
    signal = Signal(*decode(data))
    samples = signal.limited
    part = find_steady_part(Sound.of(signal.recorded, samples, Speakers(samples)))
    sound = parselmouth.Sound(samples[part.span], RATE)
    pitch = sound.to_pitch_cc(**part.pitch_range)
    pulses = call([sound, pitch], "To PointProcess (cc)")
    report = call([sound, pitch, pulses], "Voice report", 0, 0, 50, 600, 1.3, 1.6, 0.03, 0.45)
    measures = measure(data)
    for name, heading in {
        "pitch_median_hz": "Median pitch",
        "jitter_local_pct": "Jitter (local)",
        "jitter_ppq5_pct": "Jitter (ppq5)",
        "shimmer_local_pct": "Shimmer (local)",
        "shimmer_apq11_pct": "Shimmer (apq11)",
        "hnr_db": "Mean harmonics-to-noise ratio",
    }.items():
        printed = re.search(re.escape(heading) + r": ([\d.]+)", report)[1]
        assert measures[name] == pytest.approx(float(printed), abs=0.001), name


def test_period_doubling_is_not_taken_for_a_change_of_pitch():
    samples = vowel(pitch=200, jitter=0.3, tremor=0, drift=5)
    time = np.arange(len(samples)) / RATE
    rough = samples * (1 + 0.5 * np.sin(2 * np.pi * 100 * time) * (np.abs(time - 1.5) < 0.4))
    plain = parselmouth.Sound(rough, RATE).to_pitch().selected_array["frequency"]
    assert np.mean(np.abs(plain - 100) < 5) > 0.1
    measures = measure(encode(rough))
    assert measures["pitch_median_hz"] == pytest.approx(200, rel=0.01)
    assert from_db(measures["pitch_spread_db"]) < 10
