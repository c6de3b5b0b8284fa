"""Changes to a recording that leave the voice as it was. Each maps a file's bytes to new bytes."""

import io
from collections.abc import Callable

import av
import numpy as np
from scipy import signal

from tests.audio.synthetic import encode

Alteration = Callable[[bytes], bytes]
_RATE = 16_000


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


def by_telephone(data: bytes) -> bytes:
    """300 to 3,400 Hz, in 8-bit mu-law at 8 kHz."""
    samples, rate = read(data, 8000)
    band = signal.sosfilt(signal.butter(6, (300, 3400), "band", fs=rate, output="sos"), samples)
    return encode(_within_scale(band), rate, codec="pcm_mulaw")


def in_noise(below_db: float, noise: str | np.ndarray = "white") -> Alteration:
    """White or pink noise, or these samples at 16 kHz, this far below the voice while it sounds."""

    def alter(data: bytes) -> bytes:
        samples, _ = read(data, _RATE)
        added = np.random.default_rng(len(samples)).normal(size=len(samples))
        if not isinstance(noise, str):
            added = np.resize(noise, len(samples))
        elif noise == "pink":
            hertz = np.maximum(np.fft.rfftfreq(len(added), 1 / _RATE), 50)
            added = np.fft.irfft(np.fft.rfft(added) / np.sqrt(hertz), len(added))
        power = np.mean(samples[: len(samples) // 320 * 320].reshape(-1, 320) ** 2, axis=1)
        voice = np.sqrt(power[power > np.quantile(power, 0.95) / 300].mean())
        added = added / added.std() * voice * 10 ** (-below_db / 20)
        return encode(_within_scale(samples + added))

    return alter


def in_a_room(seconds: float, below_db: float) -> Alteration:
    """An echo that takes `seconds` to fall by 60 dB, with this much less energy than the voice."""

    def alter(data: bytes) -> bytes:
        samples, _ = read(data, _RATE)
        time = np.arange(round(seconds * _RATE)) / _RATE
        tail = np.random.default_rng(len(samples)).normal(size=len(time))
        tail *= 10 ** (-3 * time / seconds) * (time > 0.005)
        response = tail / np.linalg.norm(tail) * 10 ** (-below_db / 20) + (time == 0)
        return encode(_within_scale(signal.fftconvolve(samples, response)))

    return alter


def overdriven(gain: float, kind: str = "m4a") -> Alteration:
    """Clipped at the microphone, by a gain beyond what takes its peak to full scale."""

    def alter(data: bytes) -> bytes:
        samples, rate = read(data, 44_100)
        return encode(0.9 * np.clip(gain * samples / np.abs(samples).max(), -1, 1), rate, kind)

    return alter


def turning_away(data: bytes) -> bytes:
    """The second half 12 dB softer."""
    samples, rate = read(data)
    samples[len(samples) // 2 :] /= 4
    return encode(samples, rate)


def interrupted(data: bytes) -> bytes:
    """With ten seconds of silence in the middle."""
    samples, rate = read(data)
    return encode(np.insert(samples, len(samples) // 2, np.zeros(10 * rate)), rate)


def without_pauses(data: bytes) -> bytes:
    """As a recorder that skips silence leaves it: no 20 ms is 20 dB under the loud ones."""
    samples, _ = read(data, _RATE)
    frames = samples[: len(samples) // 320 * 320].reshape(-1, 320)
    power = np.mean(frames**2, axis=1)
    return encode(frames[power > np.quantile(power, 0.95) / 100].ravel())


def fan(seconds: float) -> np.ndarray:
    """A rush of air over a motor's hum, at 16 kHz."""
    time = np.arange(round(seconds * _RATE)) / _RATE
    air = signal.lfilter([1], [1, -0.95], np.random.default_rng(0).normal(size=len(time)))
    motor = sum(np.sin(2 * np.pi * 120 * k * time) / k for k in range(1, 5))
    return 0.05 * (air / air.std() + 0.7 * motor)


def _within_scale(samples: np.ndarray) -> np.ndarray:
    return 0.9 * samples / np.abs(samples).max()


ALTERATIONS: dict[str, Alteration] = {
    "Gain −20 dB": quieter,
    "Resampled to 22,050 Hz": resampled,
    "Padded with silence": padded,
    "AAC, 64 kbit/s": as_aac,
    "Opus, 32 kbit/s": as_opus,
}
