"""Slow changes of pitch and loudness: drift, tremor and flutter."""

from dataclasses import dataclass

import numpy as np
import parselmouth
from numpy.typing import NDArray

from voicescreen.audio.sound.band import level_db
from voicescreen.audio.tasks.vowel.steady import SteadyPart
from voicescreen.common.arrays import Floats

_STEP_SECONDS = 0.0025
_SPIKE_FRAMES = 4
_DRIFT_HZ = (0.5, 3.0)
_TREMOR_HZ = (3.0, 8.0)
_FLUTTER_HZ = (8.0, 15.0)
_SPREAD_HZ = (0.5, 15.0)
_PERCENT_PER_DB = 100 * np.log(10) / 20


@dataclass(frozen=True, slots=True)
class Contours:
    """The steady part, frame by frame. `cents` is relative to the usual pitch, 0 if unvoiced."""

    times: Floats
    voiced: NDArray[np.bool_]
    cents: Floats
    level_db: Floats


def track_contours(sound: parselmouth.Sound, part: SteadyPart) -> Contours:
    """Follow pitch by Praat's autocorrelation method (Boersma, 1993), and loudness with it."""
    track = sound.to_pitch_ac(time_step=_STEP_SECONDS, silence_threshold=0.005, **part.pitch_range)
    hertz = track.selected_array["frequency"]
    cents = 1200 * np.log2(np.where(hertz > 0, hertz / part.pitch_hz, 1))
    return Contours(track.xs(), hertz > 0, cents, level_db(sound.values[0], track.xs()))


def modulation_measures(contours: Contours) -> dict[str, float]:
    """Typical root-mean-square change in each band, in dB above 1 cent or above 1%."""
    frames = np.arange(len(contours.voiced))
    voiced = contours.voiced
    cents = _without_spikes(np.interp(frames, frames[voiced], contours.cents[voiced]))
    percent = contours.level_db * _PERCENT_PER_DB
    return {
        "pitch_spread_db": _band_db(cents, voiced, _SPREAD_HZ),
        "pitch_drift_db": _band_db(cents, voiced, _DRIFT_HZ),
        "pitch_tremor_db": _band_db(cents, voiced, _TREMOR_HZ),
        "pitch_flutter_db": _band_db(cents, voiced, _FLUTTER_HZ),
        "loudness_drift_db": _band_db(percent, voiced, _DRIFT_HZ),
        "loudness_tremor_db": _band_db(percent, voiced, _TREMOR_HZ),
    }


def _without_spikes(contour: Floats) -> Floats:
    """A running median, which drops slips of the tracker that last 10 ms or less."""
    padded = np.pad(contour, _SPIKE_FRAMES, "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * _SPIKE_FRAMES + 1)
    smooth: Floats = np.median(windows, axis=1)
    return smooth


def _band_db(contour: Floats, voiced: NDArray[np.bool_], band_hz: tuple[float, float]) -> float:
    """The mean, in dB, of the contour's running power within a band.

    Averaging after the logarithm keeps one crack of the voice from outweighing the rest.
    """
    count = len(contour)
    frames = np.arange(count)
    level = contour - np.polyval(np.polyfit(frames, contour, 1), frames)
    # Mirrored, the contour joins up with itself, so its ends make no step.
    spectrum = np.fft.rfft(np.concatenate([level, level[::-1]]))
    hertz = np.fft.rfftfreq(2 * count, _STEP_SECONDS)
    # Edges 1 Hz wide let power pass gradually between bands, and neighbouring bands sum to one.
    share = np.clip(np.minimum(hertz - band_hz[0], band_hz[1] - hertz) + 0.5, 0, 1)
    analytic = 2 * np.fft.ifft(spectrum * np.sqrt(share), 2 * count)[:count]
    window = np.hanning(round(0.5 / _STEP_SECONDS) + 1)
    power = np.convolve(np.abs(analytic) ** 2 / 2, window, "same")
    power /= np.convolve(np.ones(count), window, "same")
    # The ends count less, so that moving them by a frame changes next to nothing.
    taper = np.minimum(np.minimum(frames + 1, count - frames) * _STEP_SECONDS / 0.2, 1)
    return float(np.average(10 * np.log10(power + 1e-6), weights=taper * voiced))
