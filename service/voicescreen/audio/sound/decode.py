"""Turn the bytes of an audio file into samples, whatever the file is called."""

import gc
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any, cast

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
    "wmav1", "wmav2", "wmapro", "wmalossless", "wmavoice",
    *(f"pcm_{size}{end}" for size in ("s16", "s24", "s32", "f32", "f64") for end in ("le", "be")),
)  # fmt: skip

# Playlists and concatenation scripts name other files, so their formats are absent, and no
# protocol is allowed. The list of codecs keeps FFmpeg from decoding pictures while it probes.
_ALLOWED = {
    "format_whitelist": ",".join(each.demuxer for each in FORMATS),
    "protocol_whitelist": "none",
    "codec_whitelist": ",".join(_CODECS),
    "max_probe_packets": "1",  # or it searches a WAV file for other formats, which takes 15 ms
    "max_size": str(2**17),  # of a WAV file's packets, each of which costs some calls
}

# A file that was cut short, or that ends in a tag, has a broken packet at the edge.
_TOLERATED_BAD_PACKETS = 2
# In a pause, these send a marker for every 20 ms, which FFmpeg does not decode.
_MARK_PAUSES = ("amrnb", "amrwb")
# Timestamps jitter, and a few milliseconds of silence would break up a vowel.
_SHORTEST_GAP_SECONDS = 0.05
_LONG_FRAME = 2**16
_SHORTEN = "Send a part of it: half a minute is enough."


@dataclass(frozen=True, slots=True)
class Channel:
    samples: NDArray[np.float32]
    """At `RATE`."""
    recorded_hz: int
    codec: str


def decode(data: bytes) -> list[Channel]:
    """Every channel of every audio track."""
    if len(data) > MAX_BYTES:
        raise TooLargeError(f"The file is larger than {MAX_BYTES // 2**20} MiB. {_SHORTEN}")
    if data.startswith(b"RIFX"):  # FFmpeg would read its samples in the wrong order, as noise
        raise refusal(refusals.unsupported("big-endian WAV"))
    gc.collect(1)  # the last file's resampler sits in a cycle, with FFmpeg's buffers
    channels: list[Channel] = []
    try:
        with _open(data) as container:
            first, *others = _audio_streams(container)
            channels += _channels_of(container, first)
            for index in [stream.index for stream in others]:
                with _open(data) as again:  # not every format can be rewound
                    channels += _channels_of(again, cast(av.AudioStream, again.streams[index]))
                _check_format(len(channels), RATE)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # Damaged files surface as FFmpeg's errors and as many of Python's own.
        raise refusal(_why_unreadable(data)) from error
    if not channels or not all(np.isfinite(each.samples).all() for each in channels):
        raise refusal(refusals.UNREADABLE)
    return channels


def _open(data: bytes) -> InputContainer:
    return av.open(
        io.BytesIO(data), "r", container_options=dict(_ALLOWED), metadata_errors="ignore"
    )


def _why_unreadable(data: bytes) -> refusals.Reason:
    """FFmpeg names a format that it recognises, but may not open, in its log alone."""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)  # or a second file of the same format would go unnamed
    with av.logging.Capture() as log, suppress(Exception):
        _open(data).close()
    av.logging.set_level(level)
    for _, name, message in log:
        if message.startswith("Format not on whitelist"):
            return refusals.unsupported(av.ContainerFormat(name.split(",")[0], "r").long_name)
    return refusals.UNREADABLE if not data or SIGNATURE.match(data) else refusals.NOT_AUDIO


def _audio_streams(container: InputContainer) -> list[av.AudioStream]:
    known = [stream for stream in container.streams.audio if stream.codec_context is not None]
    streams = [stream for stream in known if stream.codec_context.name in _CODECS]
    if not streams:
        others = (refusals.unsupported(each.codec_context.codec.long_name) for each in known)
        raise refusal(next(others, refusals.UNREADABLE))
    _check_format(len(streams), RATE)
    return streams


def _channels_of(container: InputContainer, stream: av.AudioStream) -> list[Channel]:
    parts = list(_resampled(_with_gaps(_frames(container, stream))))
    if not parts:
        return []
    # Where a joined file turns from mono to stereo, the mono part belongs to both channels.
    count = max(map(len, parts))
    whole = np.hstack([np.resize(part, (count, part.shape[1])) for part in parts])
    codec = stream.codec_context
    return [Channel(samples, codec.rate, codec.codec.canonical_name) for samples in whole]


def _frames(container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    bad_packets = 0
    for packet in container.demux(stream):
        try:
            yield from stream.decode(packet)
        except (av.InvalidDataError, av.PatchWelcomeError):
            bad_packets += not (stream.codec_context.name in _MARK_PAUSES and packet.size < 10)
            if bad_packets > _TOLERATED_BAD_PACKETS:
                raise


def _with_gaps(frames: Iterator[av.AudioFrame]) -> Iterator[tuple[float, av.AudioFrame]]:
    """Each frame, with the seconds of silence that its timestamp says were left out before it.

    The limits are judged here, on what was decoded, because a header can be absent or wrong.
    """
    seconds, origin = 0.0, None
    for frame in frames:
        _check_format(frame.layout.nb_channels, frame.sample_rate)
        gap = 0.0
        if frame.time is not None:
            origin = frame.time - seconds if origin is None else origin
            gap = frame.time - origin - seconds
            if gap < -1:  # a joined file starts its clock again
                origin += gap
            gap *= gap > _SHORTEST_GAP_SECONDS
        seconds += gap + frame.samples / frame.sample_rate
        if round(seconds) > MAX_SECONDS:  # an encoder adds a moment of its own
            raise TooLargeError(f"The recording is over {MAX_SECONDS // 60} minutes. {_SHORTEN}")
        yield gap, frame


def _check_format(channels: int, rate: int) -> None:
    if rate > MAX_RATE_HZ or channels > MAX_CHANNELS:
        raise TooLargeError(
            f"The recording has more than {MAX_CHANNELS} channels or a sample rate above "
            f"{MAX_RATE_HZ:,} Hz. Record in mono at 44,100 or 48,000 Hz."
        )
    if rate < MIN_RATE_HZ:
        finding = f"It is {rate:,} Hz, and must be at least {MIN_RATE_HZ:,} Hz."
        raise refusal(refusals.LOW_SAMPLE_RATE.because(finding))


def _resampled(frames: Iterator[tuple[float, av.AudioFrame]]) -> Iterator[NDArray[np.float32]]:
    """Parts shaped (channels, time)."""
    # A resampler takes one kind of frame, and a joined file can change its rate or its channels.
    for _, alike in groupby(frames, lambda each: (each[1].sample_rate, each[1].layout.name)):
        # Further threads would gain nothing, and would live until the garbage collector ran.
        resampler = av.AudioResampler("flt", rate=RATE, threads=1)
        parts: list[NDArray[Any]] = []
        for gap, frame in chain(_in_longer_frames(alike), [(0, None)]):
            if frame and gap:
                shape = round(gap * RATE), frame.layout.nb_channels
                parts.append(np.zeros(shape, np.float32))
            for part in resampler.resample(frame):
                parts.append(part.to_ndarray().reshape(part.samples, -1))
        if parts:
            yield np.concatenate(parts, dtype=np.float32).T


def _in_longer_frames(
    frames: Iterator[tuple[float, av.AudioFrame]],
) -> Iterator[tuple[float, av.AudioFrame | None]]:
    """A phone's frames last 20 ms, and resampling them one by one takes five times as long."""
    waiting, gap_before = av.AudioFifo(), 0.0
    for gap, frame in frames:
        if waiting.samples > (0 if gap else _LONG_FRAME):
            yield gap_before, waiting.read()
        gap_before = gap_before if waiting.samples else gap
        frame.pts = None  # or the queue would insist on a clock without gaps
        waiting.write(frame)
    if waiting.samples:
        yield gap_before, waiting.read()
