"""Bad recordings are refused for the right reason, and imperfect ones pass."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.audio.alterations import fan, in_noise, overdriven
from tests.audio.real import after_talk, outcome
from tests.audio.synthetic import encode, speech, vowel
from voicescreen.audio import hear, measure
from voicescreen.errors import InputError

RATE = 16_000
TIME = np.arange(2 * RATE) / RATE
HISS = np.random.default_rng(0).normal(size=len(TIME))


def sine(hertz):
    return 0.3 * np.sin(2 * np.pi * hertz * TIME)


def buzz(hertz):
    return 0.6 * (hertz * TIME % 1 - 0.5)


def tune():
    """Plucked notes that ring on, with rests between the bars."""
    time = TIME[: RATE // 3]
    notes = [
        sum(np.sin(2 * np.pi * k * hertz * time) * np.exp(-(4 + k) * time) / k for k in range(1, 9))
        for hertz in (196, 220, 247, 294, 262, 220)
    ]
    return 0.3 * np.tile(np.pad(np.concatenate(notes), 3000), 6)


BAD = {
    "silence": (lambda: 0 * TIME, "silence"),
    "dither": (lambda: 2e-5 * HISS, "silence"),
    "constant offset": (lambda: 0 * TIME + 0.4, "silence"),
    "white noise": (lambda: 0.1 * HISS, "no_voice"),
    "rumble": (lambda: np.convolve(HISS, np.hanning(40), "same") / 50, "no_voice"),
    "10 ms": (lambda: vowel()[RATE : RATE + 160], "too_short"),
    "10 ms amid silence": (lambda: np.pad(vowel()[RATE : RATE + 160], RATE), "no_voice"),
    "brief vowel": (lambda: np.pad(vowel(seconds=0.7), RATE), "too_little_voicing"),
    "staccato": (lambda: np.tile(np.pad(vowel(seconds=0.15), 1700), 40), "not_a_held_vowel"),
    "a few words": (lambda: speech(phrases=4), "too_little_speech"),
    "a few words amid silence": (lambda: np.pad(speech(phrases=4), 5 * RATE), "too_little_speech"),
    "a fan": (lambda: fan(9), "too_noisy"),
    "a tune": (tune, "not_a_held_vowel"),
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


@pytest.mark.parametrize(
    ("alter", "code"),
    [
        (in_noise(15), "too_noisy"),
        (in_noise(12, "pink"), "too_noisy"),
        (in_noise(10, sine(100)), "too_noisy"),
        (in_noise(15, speech(phrases=1, syllables=50, pitch=210)), "several_voices"),
        (in_noise(3, fan(9)), "too_noisy"),
        (overdriven(30), "clipped"),
    ],
)
def test_a_reading_that_cannot_be_measured_is_refused_with_advice(alter, code):
    assert refusal_of(alter(encode(speech(phrases=14, pause=0.8)))) == code


@pytest.mark.parametrize("name", ["a few words", "a fan", "10 ms", "clipping turned down", "buzz"])
def test_a_refusal_gives_its_figure_and_its_limit(name):
    with pytest.raises(InputError) as caught:
        measure(encode(BAD[name][0]()))
    [problem] = caught.value.problems
    value, least, most = map(problem.context.get, ("value", "at_least", "at_most"))
    assert value < least if most is None else value > most
    assert f" is {value:g}" in problem.message
    assert (f"at least {least:g}" if most is None else f"at most {most:g}") in problem.message


def test_the_quality_has_each_figure_on_the_right_side_of_its_limit():
    samples = speech()
    quality = hear(in_noise(30)(encode(samples))).quality
    assert quality.duration_s == pytest.approx(len(samples) / RATE, abs=0.001)
    checks = {each.name: each for each in quality.checks}
    assert {"speaking_s", "other_voices_pct", "over_background_db", "flat_top_pct"} <= {*checks}
    assert checks["over_background_db"].value == pytest.approx(34, abs=4)
    for each in checks.values():
        assert each.value >= each.at_least if each.at_most is None else each.value <= each.at_most


@pytest.mark.parametrize("gap", [0, 0.2, 1])
@pytest.mark.parametrize("phrases", [1, 8])
def test_the_vowel_is_found_after_the_examiners_talk(gap, phrases):
    held, talk = vowel(tremor=20), speech(phrases=phrases, pitch=190)[: -RATE // 4]
    alone, found = measure(encode(held)), measure(after_talk(talk, gap, held))
    assert found["pitch_median_hz"] == pytest.approx(130, rel=0.01)
    assert found["pitch_spread_db"] == pytest.approx(alone["pitch_spread_db"], abs=0.5)


def test_a_brief_vowel_is_found_after_long_talk_and_the_talk_is_never_screened():
    data = after_talk(speech(phrases=16, pitch=190), 0.5, vowel(seconds=1.6))
    assert outcome(data) == "vowel"
    with pytest.raises(InputError, match="a held vowel as well as speech"):
        measure(data, "reading")


def test_neither_a_hesitation_nor_hum_in_a_pause_makes_a_reading_a_vowel():
    words = speech()
    assert outcome(encode(np.concatenate([words, 0.5 * vowel(seconds=1.7), words]))) == "reading"
    paused = np.concatenate([words, np.zeros(4 * RATE), words])
    assert outcome(encode(paused + np.resize(0.02 * buzz(100), len(paused)))) == "reading"


@pytest.mark.parametrize(("make", "other"), [(vowel, "reading"), (speech, "vowel")])
def test_the_task_that_was_asked_for_is_not_forced_on_a_file(make, other):
    with pytest.raises(InputError, match="was asked for") as caught:
        measure(encode(make()), other)
    assert caught.value.problems[0].code == "wrong_task"


def in_a_humming_room():
    samples = np.pad(vowel(seconds=2), 2 * RATE)
    return samples + np.tile(0.02 * buzz(100) + 0.001 * HISS, 3)


def nearly_a_sine():
    phase = 2 * np.pi * 130 * TIME + 2 * np.sin(2 * np.pi * 1.3 * TIME)
    return 0.3 * (np.sin(phase) + 0.1 * np.sin(2 * phase)) + 0.001 * HISS


IMPERFECT = {
    "peak at full scale": lambda: 2 * vowel(seconds=2),
    "light clipping": lambda: np.clip(3 * vowel(seconds=2), -1, 1),
    "nearly a sine wave": nearly_a_sine,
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


PIECES = (speech(phrases=6), vowel(), tune(), buzz(100), 0.1 * HISS, 0 * TIME)


@pytest.mark.filterwarnings("error")
@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from(PIECES), st.floats(0.01, 1), st.sampled_from([0.01, 0.2, 1, 9])),
        min_size=1,
        max_size=5,
    )
)
def test_any_splice_of_sounds_is_measured_or_refused_for_what_it_holds(pieces):
    parts = [gain * samples[: round(share * len(samples))] for samples, share, gain in pieces]
    assert outcome(encode(np.concatenate(parts).clip(-1, 1))) != "unreadable_audio"
