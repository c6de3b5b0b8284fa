"""The steady noise that lies under a recording."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voicescreen.audio.sound.decode import RATE
from voicescreen.common.arrays import Floats

_WINDOW = 2048  # long enough to see between a voice's harmonics
_MOST_WINDOWS = 100
_BAND_HZ = (100, 3400)
_QUIET_SHARE = 0.1


def noise_floor_db(samples: Floats) -> float:
    """The power of the white noise that would fill the band as its quiet moments do.

    Taken frequency by frequency, so that a held vowel, which has no pause, has a floor too.
    """
    sounding = samples[samples != 0]  # digital silence is padding, not the room
    windows = sliding_window_view(np.pad(sounding, (0, max(_WINDOW - len(sounding), 0))), _WINDOW)
    taper = np.blackman(_WINDOW)
    spectra = np.fft.rfft(windows[:: max(len(windows) // _MOST_WINDOWS, _WINDOW // 2)] * taper)
    low, high = (hertz * _WINDOW // RATE for hertz in _BAND_HZ)
    quiet = np.quantile(np.abs(spectra[:, low:high]) ** 2, _QUIET_SHARE, axis=0)
    # Noise power is exponentially distributed, so its mean follows from any quantile.
    mean = np.median(quiet) / -np.log1p(-_QUIET_SHARE)
    return float(10 * np.log10(2 * (high - low) * mean / (_WINDOW * taper @ taper) + 1e-20))
