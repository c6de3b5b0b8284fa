"""Files are decoded by content, within limits, and no bytes cause anything but a refusal."""

import gc
import io
import struct
import subprocess
import sys
from functools import cache
from pathlib import Path

import av
import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.audio.synthetic import FORMATS, encode, vowel
from voicescreen.audio import MAX_BYTES, MAX_SECONDS, TASKS, measure
from voicescreen.audio.files import is_audio
from voicescreen.errors import InputError, TooLargeError

SAMPLES = vowel(seconds=1.6)


@cache
def file_of(kind):
    return encode(SAMPLES, kind=kind)


def assert_is_the_vowel(data):
    measures = measure(data)
    assert measures["pitch_median_hz"] == pytest.approx(130, rel=0.005)
    assert measures["hnr_db"] == pytest.approx(21, abs=2.5)


def code_of(data):
    with pytest.raises(InputError) as caught:
        measure(data)
    return caught.value.problems[0].code


def with_field(wav, offset, value):
    return wav[:offset] + struct.pack("<I", value) + wav[offset + 4 :]


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format(kind, tmp_path):
    assert_is_the_vowel(file_of(kind))
    (unnamed := tmp_path / "take").write_bytes(file_of(kind))
    assert is_audio(unnamed)


def test_amr_keeps_the_pauses_that_it_sends_as_markers():
    # PyAV cannot write AMR. This is `speech(pause=1, rate=8000)`, encoded by SoX.
    measures = measure(Path(__file__).with_name("speech.amr").read_bytes())
    assert measures["pause_length_s"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("container", "codec", "name"),
    [
        ("au", "pcm_s16be", "Sun AU"),
        ("wv", "wavpack", "WavPack"),
        ("ac3", "ac3", "AC-3"),
        ("w64", "pcm_s16le", "Wave64"),
        ("avi", "pcm_s16le", "avi"),
        ("matroska", "ac3", "AC-3"),
        ("wav", "adpcm_yamaha", "Yamaha"),
    ],
)
def test_a_format_that_is_not_read_is_named(container, codec, name):
    data = encode(vowel(seconds=1.6, rate=48_000), 48_000, container, codec=codec)
    for _ in range(2):  # FFmpeg's log leaves out a line that repeats the last
        with pytest.raises(InputError, match=f"(?i)({name}).*not read.*Convert") as caught:
            measure(data)
        assert "damaged" not in str(caught.value)


def test_decoding_leaves_no_thread_for_the_garbage_collector():
    files = [file_of(kind) for kind in FORMATS]
    measure(files[0])
    gc.collect()
    gc.disable()
    try:
        before = psutil.Process().num_threads()
        for data in files:
            measure(data)
        assert psutil.Process().num_threads() <= before + 2  # Praat's own may be ending
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("kind", "codec"),
    [
        ("wav", "pcm_s24le"),
        ("wav", "pcm_mulaw"),
        ("m4a", "alac"),
        ("caf", "alac"),
        ("aiff", "pcm_s32be"),
        ("asf", "wmav2"),
    ],
)
def test_other_codecs(kind, codec):
    assert_is_the_vowel(encode(SAMPLES, kind=kind, codec=codec))


@pytest.mark.parametrize("rate", [8000, 11_025, 96_000])
def test_any_rate(rate):
    assert_is_the_vowel(encode(vowel(seconds=1.6, rate=rate), rate))


@pytest.mark.parametrize("gains", [(0, 1), (1, -1), (0, 0, 0, 0, 0, 0, 0, 0, 1)])
def test_silent_and_inverted_channels(gains):
    assert_is_the_vowel(encode(np.outer(gains, SAMPLES)))


@pytest.mark.parametrize("size", [0, 0xFFFFFFFF])
def test_streamed_wav_without_sizes(size):
    wav = file_of("wav")
    assert_is_the_vowel(with_field(with_field(wav, 4, size), wav.index(b"data") + 4, size))


def test_what_browsers_stream():
    assert_is_the_vowel(encode(SAMPLES, kind="webm", options={"live": "1"}))
    assert_is_the_vowel(encode(SAMPLES, kind="m4a", options={"movflags": "empty_moov"}))


@pytest.mark.parametrize("kind", ["flac", "mp3"])
def test_file_cut_short(kind):
    assert_is_the_vowel(encode(vowel(seconds=2), kind=kind)[:-1001])


def with_picture(container, picture_codec, pixels, audio_codec):
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        video = output.add_stream(picture_codec, width=32, height=32, pix_fmt=pixels)
        audio = audio_codec and output.add_stream(audio_codec, 16_000, layout="mono")
        output.mux([*video.encode(av.VideoFrame(32, 32, pixels)), *video.encode(None)])
        if audio:
            frame = av.AudioFrame.from_ndarray(SAMPLES[None].astype("f"), "flt", "mono")
            frame.sample_rate = 16_000
            output.mux([*audio.encode(frame), *audio.encode(None)])
    return file.getvalue()


def test_cover_art_and_video_are_ignored():
    assert_is_the_vowel(with_picture("mp3", "png", "rgb24", "libmp3lame"))
    assert_is_the_vowel(with_picture("mp4", "mpeg4", "yuv420p", "aac"))
    assert code_of(with_picture("mp4", "mpeg4", "yuv420p", None)) == "unreadable_audio"


def test_an_upload_cannot_name_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "voice.wav").write_bytes(file_of("wav"))
    script = b"ffconcat version 1.0\nfile voice.wav\n"
    with av.open(io.BytesIO(script), options={"protocol_whitelist": "file"}) as unguarded:
        assert unguarded.streams.audio
    assert code_of(script) == "unsupported_format"
    playlist = b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nvoice.wav\n#EXT-X-ENDLIST\n"
    assert code_of(playlist) in ("unsupported_format", "unreadable_audio")


def test_unusable_files():
    assert code_of(b"") == "unreadable_audio"
    assert code_of(b"name,status\n" * 100) == "unreadable_audio"
    assert code_of(encode(np.append(SAMPLES, [np.nan] * 9), codec="pcm_f32le")) == (
        "unreadable_audio"
    )
    assert code_of(encode(SAMPLES, 4000)) == "low_sample_rate"


@pytest.mark.parametrize(
    "make",
    [
        lambda: bytes(MAX_BYTES + 1),
        lambda: encode(np.zeros(8000 * (MAX_SECONDS + 1)), 8000, "flac"),
        lambda: encode(np.zeros((17, 1000))),
        lambda: with_field(file_of("wav"), 24, 2**30),
    ],
    ids=["bytes", "seconds", "channels", "rate"],
)
def test_limits(make):
    with pytest.raises(TooLargeError):
        measure(make())


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    kind=st.sampled_from(list(FORMATS)),
    edits=st.lists(
        st.tuples(st.integers(0, 80) | st.integers(-900, 9000), st.binary(min_size=1, max_size=8)),
        min_size=1,
        max_size=6,
    ),
    length=st.none() | st.integers(0, 20_000),
)
def test_damaged_files_are_measured_or_refused(kind, edits, length):
    data = bytearray(file_of(kind))
    for offset, patch in edits:
        data[offset : offset + len(patch)] = patch
    try:
        measures = measure(bytes(data[:length]))
    except InputError as error:
        advice = str(error)
    else:
        assert all(
            entry.lowest <= measures[entry.name] <= entry.highest
            for entry in TASKS["vowel"].measures
        )
        return
    assert "ecord" in advice


def test_without_the_extra_it_says_how_to_install():
    program = (
        "import sys; sys.modules.update(av=None, parselmouth=None)\n"
        "from voicescreen.audio import measure; measure(b'')"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    last_line = result.stderr.splitlines()[-1]
    assert "NotInstalledError" in last_line
    assert 'pip install ".[audio]"' in last_line


def test_a_tag_in_a_legacy_encoding_is_no_obstacle():
    plain = encode(vowel())
    tag = b"LIST\x14\0\0\0INFOINAM\x08\0\0\0M\xfcller\0\0"
    assert measure(plain[:12] + tag + plain[12:]) == measure(plain)


def test_resamplers_that_are_done_with_do_not_pile_up():
    take = encode(vowel(seconds=0.1))
    gc.collect()
    for _ in range(20):
        with pytest.raises(InputError):
            measure(take)
    assert sum(type(each) is av.filter.Graph for each in gc.get_objects()) <= 2
