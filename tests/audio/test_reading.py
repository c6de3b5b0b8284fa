"""Speech with known pauses, pitch and pace is measured correctly."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.audio import real
from tests.audio.synthetic import CONSONANT_SECONDS, SYLLABLE_SECONDS, encode, speech, vowel
from voicescreen.audio import MAX_SECONDS, TASKS, hear, measure

RATE = 16_000


@pytest.fixture(autouse=True, scope="module")
def without_the_segmentation_model():
    """It changes no measure, and can take a made-up voice that leaps about for two people."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOICESCREEN_SEGMENTATION", "no-such-folder")
        yield


@settings(max_examples=12)
@given(
    pause=st.floats(0.3, 1.6),
    syllables=st.integers(6, 12),
    pitch=st.floats(95, 240),
    pitch_range=st.floats(0.8, 6),
)
def test_known_pauses_pitch_range_and_pace_are_recovered(pause, syllables, pitch, pitch_range):
    phrases = 12
    measures = measure(
        encode(
            speech(
                phrases=phrases,
                syllables=syllables,
                pause=pause,
                pitch=pitch,
                pitch_range=pitch_range,
            )
        )
    )
    speaking = phrases * (syllables * SYLLABLE_SECONDS - CONSONANT_SECONDS)
    seconds = speaking + (phrases - 1) * pause
    assert measures["pause_length_s"] == pytest.approx(pause, abs=0.03)
    assert measures["pause_share_pct"] == pytest.approx(100 * (1 - speaking / seconds), abs=1.5)
    assert measures["pitch_range_st"] == pytest.approx(pitch_range, rel=0.1, abs=0.15)
    assert measures["speaking_pitch_hz"] == pytest.approx(pitch, rel=0.03)
    assert 2 ** measures["pause_length_log2"] == pytest.approx(measures["pause_length_s"])
    assert 2 ** measures["pitch_range_log2"] == pytest.approx(measures["pitch_range_st"])
    expected = {
        "pauses_per_minute": 60 * (phrases - 1) / seconds,
        "reading_rate_syl_s": phrases * syllables / seconds,
        "articulation_rate_syl_s": phrases * syllables / speaking,
        "voiced_stretches_per_s": phrases * syllables / speaking,
        "voiced_stretch_s": SYLLABLE_SECONDS - CONSONANT_SECONDS,
    }
    assert {name: measures[name] for name in expected} == pytest.approx(expected, rel=0.1)


def test_a_wholly_monotone_reader_who_seldom_pauses_is_still_measured():
    measures = measure(encode(speech(phrases=4, syllables=20, pause=0.6, pitch_range=0)))
    assert list(measures) == [entry.name for entry in TASKS["reading"].measures]
    assert measures["pitch_range_st"] < 0.3
    assert measures["pause_share_pct"] == pytest.approx(10, abs=1)


def test_a_soft_word_is_no_pause():
    words, syllable = speech(pause=0.8), round(SYLLABLE_SECONDS * RATE)
    soft = words.copy()
    for start, _ in hear(encode(words)).timeline.pauses:
        soft[round(start * RATE) - syllable : round(start * RATE)] *= 10 ** (-21 / 20)
    assert measure(encode(soft))["pause_length_s"] == pytest.approx(0.8, abs=0.06)


def test_real_pauses_hold_no_words_and_long_gaps_are_found(cohorts):
    counts = [real.pauses_against(*each) for each in real.aligned(cohorts, 1)]
    pauses, with_a_word, gaps, found = np.sum(counts, axis=0)
    assert (pauses > 150, gaps > 50) == (True, True)
    assert with_a_word <= 0.05 * pauses
    assert found >= 0.95 * gaps


def test_the_timeline_shows_what_the_measures_were_made_from():
    heard = hear(encode(np.pad(speech(pause=0.6), (2 * RATE, 0))))
    timeline, phrase = heard.timeline, 7 * SYLLABLE_SECONDS - CONSONANT_SECONDS
    starts = 2.25 + phrase + np.arange(9) * (phrase + 0.6)
    assert timeline.start == pytest.approx(2.25, abs=0.03)
    assert np.array(timeline.pauses) == pytest.approx(np.c_[starts, starts + 0.6], abs=0.03)
    times, hertz = np.transpose(timeline.pitch)
    assert not any(((times > start) & (times < end)).any() for start, end in timeline.pauses)
    pitch_range = np.ptp(np.quantile(12 * np.log2(hertz), (0.25, 0.75)))
    assert pitch_range == pytest.approx(heard.measures["pitch_range_st"], abs=0.02)


def test_what_comes_before_and_after_the_reading_is_no_pause():
    words, quiet = speech(), np.zeros(4 * RATE)
    remark = speech(phrases=1, pitch=220)
    surrounded = np.concatenate([quiet, 0.5 * vowel(seconds=0.3), quiet, words, quiet, remark])
    assert measure(encode(surrounded)) == pytest.approx(measure(encode(words)), rel=0.03)


def test_an_interruption_counts_as_one_long_pause_however_long_it_lasts():
    brief, long = (np.concatenate([speech(), np.zeros(s * RATE), speech()]) for s in (3, 30))
    assert measure(encode(long)) == pytest.approx(measure(encode(brief)), rel=0.02)


def test_a_reader_who_turns_away_is_not_taken_to_pause():
    words = speech(phrases=12)
    turned = words * np.where(np.arange(len(words)) > len(words) / 2, 0.15, 1)
    shares = [measure(encode(each))["pause_share_pct"] for each in (words, turned)]
    assert shares[1] == pytest.approx(shares[0], abs=2)


def test_a_breath_does_not_end_a_pause():
    words = speech(pause=1)
    breathing = words.copy()
    for phrase in range(1, 8):
        start = round((0.25 + phrase * (7 * SYLLABLE_SECONDS - CONSONANT_SECONDS + 1) - 0.7) * RATE)
        breathing[start : start + 5000] += np.random.default_rng(phrase).normal(0, 0.04, 5000)
    assert measure(encode(breathing))["pause_length_s"] == pytest.approx(1, abs=0.03)


def test_five_minutes_are_measured():
    longest = np.resize(speech(), MAX_SECONDS * RATE)
    assert measure(encode(longest))["pause_length_s"] == pytest.approx(0.5, abs=0.03)
