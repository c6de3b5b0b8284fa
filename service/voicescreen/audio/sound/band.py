"""Bring every recording to one band and one level."""

import numpy as np
from numpy.typing import NDArray

from voicescreen.audio.sound.decode import RATE
from voicescreen.common.arrays import Floats

# The gain rises between the first two frequencies and falls between the last two. Mains hum and
# rumble lie below the band, and a telephone carries nothing above it.
_EDGES_HZ = (60, 100, 3400, 3800)


def at_one_level(samples: Floats) -> Floats:
    """Scale to a root mean square of 0.1."""
    return samples * (0.1 / float(samples.std()))


def level_db(samples: Floats, times: Floats) -> Floats:
    """Power in dB relative to full scale, in a 50 ms Hann window around each time (in seconds)."""
    half = RATE // 40
    window = np.hanning(2 * half + 1)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples**2, half), len(window))
    centres = np.clip((times * RATE).astype(int), 0, len(samples) - 1)
    power = np.array([frames[centre] @ window for centre in centres])
    return np.asarray(10 * np.log10(power / window.sum() + 1e-20))


def centred(samples: NDArray[np.float32]) -> Floats:
    return np.asarray(samples.astype(np.float64) - samples.mean(dtype=np.float64))


def limit_band(samples: Floats) -> Floats:
    # The padding keeps the end from ringing into the start, and makes the length quick to factor.
    size = (len(samples) // 8192 + 2) * 8192
    ramp = np.interp(np.fft.rfftfreq(size, 1 / RATE), _EDGES_HZ, (0, 1, 1, 0))
    gain = ramp**2 * (3 - 2 * ramp)
    return np.fft.irfft(np.fft.rfft(samples, size) * gain, size)[: len(samples)]
