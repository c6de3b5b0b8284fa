"""Bad recordings are refused for the right reason, and imperfect ones pass."""

import numpy as np
import pytest

from tests.audio.synthetic import encode, vowel
from voicescreen.audio import measure
from voicescreen.errors import InputError

RATE = 16_000
TIME = np.arange(2 * RATE) / RATE
HISS = np.random.default_rng(0).normal(size=len(TIME))
OTHER_VOWELS = (
    ((270, 90), (2290, 150), (3010, 200)),
    ((730, 90), (1090, 110), (2440, 200)),
    ((300, 90), (870, 110), (2240, 200)),
    ((530, 90), (1840, 150), (2480, 200)),
)


def speech():
    """Syllables that change vowel and pitch, with no pause between them."""
    return np.concatenate([
        vowel(pitch=110 + 9 * (turn % 5), seconds=0.18, formants=OTHER_VOWELS[turn % 4], seed=turn)
        for turn in range(16)
    ])  # fmt: skip


def sine(hertz):
    return 0.3 * np.sin(2 * np.pi * hertz * TIME)


def buzz(hertz):
    return 0.6 * (hertz * TIME % 1 - 0.5)


BAD = {
    "silence": (lambda: 0 * TIME, "silence"),
    "dither": (lambda: 2e-5 * HISS, "silence"),
    "constant offset": (lambda: 0 * TIME + 0.4, "silence"),
    "white noise": (lambda: 0.1 * HISS, "no_voice"),
    "rumble": (lambda: np.convolve(HISS, np.hanning(40), "same") / 50, "no_voice"),
    "10 ms": (lambda: vowel()[RATE : RATE + 160], "too_short"),
    "10 ms amid silence": (lambda: np.pad(vowel()[RATE : RATE + 160], RATE), "no_voice"),
    "brief vowel": (lambda: np.pad(vowel(seconds=0.7), RATE), "too_little_voicing"),
    "staccato": (lambda: np.tile(np.pad(vowel(seconds=0.15), 1700), 8), "not_a_held_vowel"),
    "speech": (speech, "not_a_held_vowel"),
    "sine": (lambda: sine(220), "machine_tone"),
    "sine in noise": (lambda: sine(150) + 0.05 * HISS, "machine_tone"),
    "siren": (lambda: 0.3 * np.sin(2 * np.pi * 300 * TIME + 10 * sine(4)), "machine_tone"),
    "square": (lambda: 0.3 * np.sign(sine(123)), "machine_tone"),
    "buzz": (lambda: buzz(100), "machine_tone"),
    "buzz in noise": (lambda: buzz(120) + 0.05 * HISS, "machine_tone"),
    "clipping turned down": (lambda: np.clip(vowel(seconds=2), -0.04, 0.04), "clipped"),
}


def refusal_of(data):
    with pytest.raises(InputError, match=r"(?i)record again") as caught:
        measure(data)
    return caught.value.problems[0].code


@pytest.mark.parametrize("name", BAD)
def test_bad_recordings_are_refused_with_advice(name):
    make, code = BAD[name]
    assert refusal_of(encode(make())) == code


@pytest.mark.parametrize(
    ("rate", "kind", "gain"),
    [(8000, "wav", 20), (44_100, "wav", 200), (44_100, "m4a", 50), (48_000, "webm", 20)],
)
def test_heavy_clipping_is_refused(rate, kind, gain):
    samples = np.clip(gain * vowel(seconds=2, rate=rate), -1, 1)
    assert refusal_of(encode(samples, rate, kind)) == "clipped"


def in_a_humming_room():
    samples = np.pad(vowel(seconds=2), 2 * RATE)
    return samples + np.tile(0.02 * buzz(100) + 0.001 * HISS, 3)


IMPERFECT = {
    "peak at full scale": lambda: 2 * vowel(seconds=2),
    "light clipping": lambda: np.clip(3 * vowel(seconds=2), -1, 1),
    "faint": lambda: 0.005 * vowel(seconds=2),
    "hoarse": lambda: vowel(seconds=2, jitter=3, shimmer=15, noise=-8),
    "severe tremor": lambda: vowel(seconds=2, tremor=120, loudness_tremor=30),
    "with a catch": lambda: np.tile(np.pad(vowel(seconds=1.2), 800), 2),
    "after some words": lambda: np.concatenate([speech()[:RATE], np.pad(vowel(), RATE // 2)]),
    "after a loud click": lambda: np.concatenate([np.pad([1.0], RATE // 2), 0.03 * vowel()]),
    "in a humming room": in_a_humming_room,
}


@pytest.mark.parametrize("name", IMPERFECT)
def test_imperfect_recordings_pass(name):
    assert measure(encode(IMPERFECT[name]()))["pitch_median_hz"] == pytest.approx(130, rel=0.02)
