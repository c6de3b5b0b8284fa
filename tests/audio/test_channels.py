"""One voice, whole: from every channel and track, with no silence lost, and counted once."""

import io

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.audio.alterations import as_aac, as_opus, fan, padded
from tests.audio.real import RATE, outcome
from tests.audio.synthetic import encode, speech, vowel
from voicescreen.audio import hear, measure
from voicescreen.audio.takes import without_repeats
from voicescreen.errors import TooLargeError

READER = speech(pause=0.8, pitch=120)
EXAMINER = np.resize(speech(syllables=11, pause=0.45, pitch=210, seed=1), len(READER))


def tracks(*sounds):
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as output:
        streams = [output.add_stream("aac", RATE, layout="mono") for _ in sounds]
        for stream, samples in zip(streams, sounds, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None].astype("f"), "flt", "mono")
            frame.sample_rate, frame.pts = RATE, 0
            output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def channels(*sounds):
    return encode(np.array(sounds))


def assert_is_the_reader(data):
    measures = measure(data)
    assert measures["speaking_pitch_hz"] == pytest.approx(120, rel=0.03)
    assert measures["pause_length_s"] == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("holder", [tracks, channels])
def test_the_voice_is_found_beside_silence_a_louder_fan_or_its_own_echo(holder):
    echo = np.roll(READER, 200) * -0.3
    for other in (0 * READER, 3 * np.resize(fan(9), len(READER)), echo):
        assert_is_the_reader(holder(other, READER))


@pytest.mark.parametrize("holder", [tracks, channels])
def test_two_voices_stop_it_even_if_one_would_be_refused(holder):
    too_brief = READER * (np.arange(len(READER)) < 6 * RATE)
    for reader in (READER, too_brief):
        assert outcome(holder(EXAMINER, 0.3 * reader)) == "several_voices"


def test_two_people_who_each_bleed_into_the_others_microphone_are_not_scored():
    assert outcome(channels(EXAMINER + 0.1 * READER, READER + 0.1 * EXAMINER)) == "several_voices"


def test_a_vowel_that_fills_two_channels_is_one_voice():
    held, hiss = vowel(), np.random.default_rng(0).normal(0, 0.005, (2, 3 * RATE))
    assert outcome(encode(np.array([held, 0.5 * held]) + hiss)) == "vowel"


def test_a_file_that_turns_from_mono_to_stereo_is_read_whole():
    first, second = np.array_split(READER, 2)
    data = encode(first, kind="mp3") + encode(np.array([second, second]), kind="mp3")
    assert_is_the_reader(data)
    assert hear(data).quality.duration_s == pytest.approx(len(READER) / RATE, abs=0.3)


def retimed(data, change):
    """`change` maps a packet's time to its new one, or to None to leave it out."""
    file = io.BytesIO()
    with av.open(io.BytesIO(data)) as source, av.open(file, "w", format="webm") as output:
        stream = output.add_stream_from_template(source.streams.audio[0])
        for packet in source.demux():
            if packet.size and (time := change(float(packet.pts * packet.time_base))) is not None:
                packet.pts = packet.dts = round(time / packet.time_base)
                packet.stream = stream
                output.mux(packet)
    return file.getvalue()


@settings(max_examples=4)
@given(kept=st.floats(0.06, 0.3))
def test_silence_that_the_codec_left_out_is_restored(kept):
    whole = encode(READER, kind="webm")
    pauses = hear(whole).timeline.pauses

    def unless_silent(time):
        return None if any(a + kept < time < b - kept for a, b in pauses) else time

    gapped = retimed(whole, unless_silent)
    assert len(gapped) < len(whole)
    assert np.array(hear(gapped).timeline.pauses) == pytest.approx(np.array(pauses), abs=0.03)


def test_timestamps_that_jitter_add_nothing_and_one_that_leaps_is_refused():
    whole = encode(vowel(), kind="webm")
    jittered = retimed(whole, lambda time: time + 0.008 * (round(time * 50) % 3 == 1))
    assert measure(jittered) == measure(whole)
    with pytest.raises(TooLargeError, match="5 minutes"):
        measure(retimed(whole, lambda time: time + 1e6 * (time > 1)))


@pytest.mark.parametrize("make", [speech, vowel])
def test_one_take_in_several_formats_counts_once_for_its_own_speaker(make):
    take = encode(make(seed=1))
    files = [take, as_aac(take), as_opus(take), padded(take), encode(make(seed=2)), take]
    found = without_repeats([*map(hear, files)], "abcdef", [*"AAAAA", "B"])
    repeats = [str(each) for each in found if isinstance(each, ValueError)]
    assert repeats == ["This is the same take as a, so it is not counted again."] * 3
    assert [hasattr(each, "task") for each in found[-2:]] == [True, True]
