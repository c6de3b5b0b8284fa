"""Changes to a recording that leave the voice as it was. Each maps a file's bytes to new bytes."""

import io
from collections.abc import Callable

import av
import numpy as np

from tests.audio.synthetic import encode
from voicescreen.audio import measure
from voicescreen.catalogue.vowel import VOWEL_CANDIDATES
from voicescreen.errors import InputError


def candidates(data: bytes) -> np.ndarray:
    """The model's candidate measures of a file, or NaN if it is refused."""
    try:
        measures = measure(data)
    except InputError:
        return np.full(len(VOWEL_CANDIDATES), np.nan)
    return np.array([measures[name] for name in VOWEL_CANDIDATES])


def read(data: bytes, rate: int | None = None) -> tuple[np.ndarray, int]:
    """Mono samples and their rate, which is the file's own unless `rate` is given."""
    with av.open(io.BytesIO(data)) as container:
        rate = rate or container.streams.audio[0].rate
        resampler = av.AudioResampler("flt", "mono", rate)
        frames = [*container.decode(audio=0), None]
        parts = [part.to_ndarray()[0] for frame in frames for part in resampler.resample(frame)]
    return np.concatenate(parts), rate


def quieter(data: bytes) -> bytes:
    """20 dB down, rounded to 16 bits again."""
    samples, rate = read(data)
    return encode(samples * 0.1, rate)


def resampled(data: bytes) -> bytes:
    """At 22,050 Hz, which no cohort uses."""
    return encode(*read(data, 22_050))


def padded(data: bytes) -> bytes:
    """Between two silences, whose lengths shift every analysis frame."""
    samples, rate = read(data)
    return encode(np.pad(samples, (round(0.7137 * rate), round(1.2 * rate))), rate)


def as_aac(data: bytes) -> bytes:
    """As a phone's voice memo: AAC at 64 kbit/s and 44,100 Hz."""
    return encode(*read(data, 44_100), "m4a", bit_rate=64_000)


def as_opus(data: bytes) -> bytes:
    """As a voice message: Opus at 32 kbit/s."""
    return encode(*read(data, 48_000), "webm", bit_rate=32_000)


ALTERATIONS: dict[str, Callable[[bytes], bytes]] = {
    "gain": quieter,
    "rate": resampled,
    "padding": padded,
    "aac": as_aac,
    "opus": as_opus,
}
