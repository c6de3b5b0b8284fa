"""Turn the bytes of an audio file into samples, whatever the file is called."""

import io
from collections.abc import Iterator
from itertools import chain, groupby

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from voicescreen.audio.limits import (
    MAX_BYTES,
    MAX_CHANNELS,
    MAX_RATE_HZ,
    MAX_SECONDS,
    MIN_RATE_HZ,
)
from voicescreen.audio.refusals import refusal
from voicescreen.errors import InputError, TooLargeError

RATE = 16_000
"""Samples a second, in everything that `decode` returns."""

_CODECS = (
    "aac", "adpcm_ima_wav", "adpcm_ms", "alac", "amrnb", "amrwb", "flac", "gsm_ms", "libopus",
    "mp3", "mp3float", "opus", "vorbis", "pcm_alaw", "pcm_mulaw", "pcm_u8", "pcm_s16le",
    "pcm_s16be", "pcm_s24le", "pcm_s24be", "pcm_s32le", "pcm_f32le", "pcm_f32be", "pcm_f64le",
)  # fmt: skip

# Playlists and concatenation scripts name other files, so their formats are absent, and no
# protocol is allowed. The list of codecs keeps FFmpeg from decoding pictures while it probes.
_ALLOWED = {
    "format_whitelist": "wav,flac,mp3,mov,ogg,matroska",
    "protocol_whitelist": "none",
    "codec_whitelist": ",".join(_CODECS),
}

# A file that was cut short, or that ends in a tag, has a broken packet at the edge.
_TOLERATED_BAD_PACKETS = 2


def decode(data: bytes) -> NDArray[np.float32]:
    """Decode a file's first audio stream to samples at `RATE`, shaped (channels, time)."""
    if len(data) > MAX_BYTES:
        raise TooLargeError(
            f"The file is larger than {MAX_BYTES // 2**20} MiB. Send only the vowel: "
            "about 5 seconds are enough."
        )
    try:
        with av.open(
            io.BytesIO(data), "r", container_options=dict(_ALLOWED), metadata_errors="ignore"
        ) as container:
            samples = _resample(_within_limits(_frames(container)))
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # Damaged files surface as FFmpeg's errors and as many of Python's own.
        raise refusal("unreadable_audio") from error
    if not np.isfinite(samples).all():
        raise refusal("unreadable_audio")
    return samples


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    streams = [
        stream
        for stream in container.streams.audio
        if stream.codec_context is not None and stream.codec_context.name in _CODECS
    ]
    if not streams:
        raise refusal("unreadable_audio")
    bad_packets = 0
    for packet in container.demux(streams[0]):
        try:
            yield from streams[0].decode(packet)
        except av.InvalidDataError:
            bad_packets += 1
            if bad_packets > _TOLERATED_BAD_PACKETS:
                raise


def _within_limits(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Judge the decoded frames themselves, because a header can be absent or wrong."""
    seconds = 0.0
    for frame in frames:
        if frame.sample_rate > MAX_RATE_HZ or frame.layout.nb_channels > MAX_CHANNELS:
            raise TooLargeError(
                f"The recording has more than {MAX_CHANNELS} channels or a sample rate above "
                f"{MAX_RATE_HZ:,} Hz. Record in mono at 44,100 or 48,000 Hz."
            )
        if frame.sample_rate < MIN_RATE_HZ:
            raise refusal("low_sample_rate")
        seconds += frame.samples / frame.sample_rate
        if round(seconds, 6) > MAX_SECONDS:
            raise TooLargeError(
                f"The recording is longer than {MAX_SECONDS} seconds. Send only the vowel: "
                "about 5 seconds are enough."
            )
        yield frame


def _resample(frames: Iterator[av.AudioFrame]) -> NDArray[np.float32]:
    parts = []
    # A resampler takes one kind of frame, and a joined MP3 or Ogg file can change its rate.
    for _, alike in groupby(frames, lambda frame: frame.sample_rate):
        # Further threads would gain nothing, and would live until the garbage collector ran.
        resampler = av.AudioResampler("flt", rate=RATE, threads=1)
        for frame in chain(alike, [None]):
            for part in resampler.resample(frame):
                parts.append(part.to_ndarray().reshape(part.samples, -1))
    if not parts:
        raise refusal("too_short")
    return np.concatenate(parts, dtype=np.float32).T
