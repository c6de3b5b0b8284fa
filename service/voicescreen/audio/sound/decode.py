"""Turn the bytes of an audio file into samples, whatever the file is called."""

import gc
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby

import av
import av.logging
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from voicescreen.audio import refusals
from voicescreen.audio.formats import FORMATS, SIGNATURE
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
    "aac", "adpcm_ima_qt", "adpcm_ima_wav", "adpcm_ms", "alac", "amrnb", "amrwb", "flac", "gsm_ms",
    "libopus", "mp3", "mp3float", "opus", "vorbis", "pcm_alaw", "pcm_mulaw", "pcm_s8", "pcm_u8",
    *(f"pcm_{size}{end}" for size in ("s16", "s24", "s32", "f32", "f64") for end in ("le", "be")),
)  # fmt: skip

# Playlists and concatenation scripts name other files, so their formats are absent, and no
# protocol is allowed. The list of codecs keeps FFmpeg from decoding pictures while it probes.
_ALLOWED = {
    "format_whitelist": ",".join(each.demuxer for each in FORMATS),
    "protocol_whitelist": "none",
    "codec_whitelist": ",".join(_CODECS),
}

# A file that was cut short, or that ends in a tag, has a broken packet at the edge.
_TOLERATED_BAD_PACKETS = 2
# In a pause, these send a marker for every 20 ms, which FFmpeg does not decode.
_SKIP_PAUSES = ("amrnb", "amrwb")
_SHORTEN = "Send a part of it: half a minute is enough."


@dataclass(frozen=True, slots=True)
class Decoded:
    samples: NDArray[np.float32]
    """At `RATE`, shaped (channels, time)."""
    recorded_hz: int
    codec: str


def decode(data: bytes) -> Decoded:
    """Decode a file's first audio stream."""
    if len(data) > MAX_BYTES:
        raise TooLargeError(f"The file is larger than {MAX_BYTES // 2**20} MiB. {_SHORTEN}")
    if data.startswith(b"RIFX"):  # FFmpeg would read its samples in the wrong order, as noise
        raise refusal(refusals.unsupported("big-endian WAV"))
    gc.collect(1)  # the last file's resampler sits in a cycle, with FFmpeg's buffers
    try:
        with _open(data) as container:
            stream = _audio_stream(container)
            samples = _resample(_within_limits(_frames(container, stream)))
            codec = stream.codec_context
            decoded = Decoded(samples, codec.rate, codec.codec.canonical_name)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # Damaged files surface as FFmpeg's errors and as many of Python's own.
        raise refusal(_why_unreadable(data)) from error
    if not np.isfinite(samples).all():
        raise refusal(refusals.UNREADABLE)
    return decoded


def _open(data: bytes) -> InputContainer:
    return av.open(
        io.BytesIO(data), "r", container_options=dict(_ALLOWED), metadata_errors="ignore"
    )


def _why_unreadable(data: bytes) -> refusals.Reason:
    """FFmpeg names a format that it recognises, but may not open, in its log alone."""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.ERROR)
    with av.logging.Capture() as log, suppress(Exception):
        _open(data).close()
    av.logging.set_level(level)
    for _, name, message in log:
        if message.startswith("Format not on whitelist"):
            return refusals.unsupported(av.ContainerFormat(name.split(",")[0], "r").long_name)
    return refusals.UNREADABLE if not data or SIGNATURE.match(data) else refusals.NOT_AUDIO


def _audio_stream(container: InputContainer) -> av.AudioStream:
    known = [stream for stream in container.streams.audio if stream.codec_context is not None]
    streams = [stream for stream in known if stream.codec_context.name in _CODECS]
    if not streams:
        others = (refusals.unsupported(each.codec_context.codec.long_name) for each in known)
        raise refusal(next(others, refusals.UNREADABLE))
    return streams[0]


def _frames(container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    bad_packets = 0
    for packet in container.demux(stream):
        try:
            yield from stream.decode(packet)
        except (av.InvalidDataError, av.PatchWelcomeError):
            if stream.codec_context.name in _SKIP_PAUSES and packet.size < 10:
                yield _silence_for(stream.codec_context)
                continue
            bad_packets += 1
            if bad_packets > _TOLERATED_BAD_PACKETS:
                raise


def _silence_for(codec: av.AudioCodecContext) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.zeros((1, codec.rate // 50), np.float32), "fltp", "mono")
    frame.sample_rate = codec.rate
    return frame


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
            raise refusal(refusals.LOW_SAMPLE_RATE)
        seconds += frame.samples / frame.sample_rate
        if round(seconds) > MAX_SECONDS:  # an encoder adds a moment of its own
            raise TooLargeError(f"The recording is over {MAX_SECONDS // 60} minutes. {_SHORTEN}")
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
        raise refusal(refusals.UNREADABLE)
    return np.concatenate(parts, dtype=np.float32).T
